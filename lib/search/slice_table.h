/* Makes a slice's waveform table. The device fits the members that have a recipe; the host fits the
 * others, and the roots. */
#ifndef CS_LIB_SEARCH_SLICE_TABLE_H
#define CS_LIB_SEARCH_SLICE_TABLE_H

#include "kernels/search.h"
#include "lib/search/searcher.h"

/* Starts as {.pool = {.device = device}, .job = job}. */
typedef struct {
    cs_pool pool;
    const cs_search_job *job;
    cs_tabulation tabulation;
    int8_t *resolutions; /* of each of the plan's members; 0 until it is measured */

    /* Of the slice that was last laid out, on the host: */
    const cs_slice *slice;
    cs_table_entry *entries;
    cs_recipe *recipes;
    cs_piece *fitted;
    int32_t root_count, edge_count;
    int64_t fitted_count, piece_count; /* those that the host fits come first */
} cs_table_maker;

/* The most device memory that a slice's table can take, with its making. */
size_t cs_slice_table_bytes(const cs_search_job *job, const cs_slice *slice);

cs_status cs_slice_table_lay_out(cs_table_maker *maker, const cs_slice *slice);

/* Makes the table that was last laid out, but for its groups. Its arrays grow in `pool`. */
cs_status cs_slice_table_make(cs_table_maker *maker, cs_pool *pool, cs_template_table *table);

#endif
