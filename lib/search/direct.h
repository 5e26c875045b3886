/* Finds candidates with one long FFT for each template and segment. */
#ifndef CS_LIB_SEARCH_DIRECT_H
#define CS_LIB_SEARCH_DIRECT_H

#include "lib/cluster/clusterer.h"

/* Starts as {.pool = {.device = device}}. */
typedef struct {
    cs_pool pool;
    uint8_t *redo;           /* on the host */
    int32_t *listed_members; /* on the host */
    const int32_t *members;
} cs_direct_filter;

/* Every member, in every segment. */
cs_status cs_search_directly(const cs_unit *unit, cs_clusterer *clusterer);

/* The members and segments that the unit's `redo` flags. */
cs_status cs_redo_directly(cs_direct_filter *filter, const cs_unit *unit, cs_clusterer *clusterer);

#endif
