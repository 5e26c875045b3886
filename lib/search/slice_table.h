/* The host's part in building a slice: it lays out the waveform table, and fits the roots and the
 * members that have no recipe. It never calls a device, so it can run beside the search. */
#ifndef CS_LIB_SEARCH_SLICE_TABLE_H
#define CS_LIB_SEARCH_SLICE_TABLE_H

#include "kernels/search.h"
#include "lib/search/searcher.h"

/* Starts as {.job = job}, and is reused from slice to slice. */
typedef struct {
    cs_pool pool;
    const cs_search_job *job;
    int8_t *resolutions; /* of each of the plan's members; 0 until it is measured */

    const cs_slice *slice; /* NULL unless all that follows is made */
    cs_table_entry *entries;
    cs_recipe *recipes;
    cs_piece *fitted;
    cs_member_range *groups;
    int32_t *by_row, *first_bins; /* as in cs_loaded_slice */
    int32_t root_count, edge_count;
    int64_t fitted_count, piece_count; /* those that the host fits come first */
} cs_slice_table;

cs_status cs_slice_table_make(cs_slice_table *table, const cs_slice *slice, int threads);

/* None where its members are filtered singly. */
int32_t cs_slice_roots(const cs_bank_plan *plan, const cs_slice *slice);

/* The most pieces that a slice's table can have, and about how many it has. */
int64_t cs_slice_most_pieces(const cs_search_job *job, const cs_slice *slice);
int64_t cs_slice_likely_pieces(const cs_search_job *job, const cs_slice *slice);

/* From the data's first bin to the Nyquist frequency. */
cs_piece_grid cs_whole_grid(const cs_search_settings *settings, int32_t resolution);

#endif
