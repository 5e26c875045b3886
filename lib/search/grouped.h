/* Finds candidates with one long FFT for each root and segment; the members come from it through
 * the filter engine. */
#ifndef CS_LIB_SEARCH_GROUPED_H
#define CS_LIB_SEARCH_GROUPED_H

#include "lib/cluster/clusterer.h"

/* Starts as {.pool = {.device = device}}. */
typedef struct {
    cs_pool pool;
    cs_engine *engine;
    const cs_unit *unit;
    cs_block_cut cut;
    cs_rectangle *rectangles; /* on the host */
} cs_group_filter;

/* Device memory, beside series of so many samples and a slice of so many members. */
size_t cs_group_filter_bytes(const cs_search_settings *settings, int64_t series_capacity,
                             int32_t members);

/* It leaves what it cannot do to the unit's `redo`. */
cs_status cs_search_groups(cs_group_filter *filter, const cs_unit *unit, cs_clusterer *clusterer);

void cs_group_filter_release(cs_group_filter *filter);

#endif
