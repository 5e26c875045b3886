/* A unit's triggers, on the host. */
#ifndef CS_LIB_SEARCH_TRIGGER_LIST_H
#define CS_LIB_SEARCH_TRIGGER_LIST_H

#include "lib/cluster/early_cuts.h"

/* Starts as {0}; setting `count` to 0 empties it. */
typedef struct {
    cs_pool pool;
    struct cs_found_trigger *found;
    int64_t count;
    cs_trigger *sorted;
    int64_t *offsets;
} cs_trigger_list;

cs_status cs_trigger_list_add(cs_trigger_list *list, cs_early_cuts *cuts, const cs_point *points,
                              int64_t count);

/* Fills `sorted`, in order of bank row, then time. */
cs_status cs_trigger_list_sort(cs_trigger_list *list, const cs_loaded_slice *slice);

#endif
