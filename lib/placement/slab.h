/* Places the templates of one slab of chirp mass.
 *
 * Each round draws fresh signals. They pull the templates into better places, those that the bank
 * misses join its holes, and a greedy cover adds the templates that would each fill enough holes.
 * Most signals are drawn near earlier holes, so they gather wherever the bank is worst, until it
 * misses few of them anywhere. */
#ifndef CS_LIB_PLACEMENT_SLAB_H
#define CS_LIB_PLACEMENT_SLAB_H

#include <stdatomic.h>

#include "lib/placement/matcher.h"

typedef struct {
    cs_extent extent; /* along CS_AXIS_CHIRP_MASS */
    double estimate;  /* of its size */
    cs_pool pool;
    cs_space_point *templates;
    _Atomic int32_t count; /* other threads may watch these two */
    atomic_bool is_done;
} cs_slab;

typedef struct {
    int32_t least_gain; /* holes that a template must fill: more give a smaller bank, more slowly */
    /* The last round may miss this share of its signals. It still improves the bank, which then
     * misses about two thirds as many. */
    double most_missed;
    int32_t least_last_round; /* signals */
    bool relaxes;
} cs_placement_effort;

typedef struct {
    const cs_family *family;
    double min_match;
    cs_placement_effort effort;
    uint64_t seed;
    const cs_slab *neighbours[2]; /* finished; either may be NULL */
    const atomic_bool *stopping;
} cs_slab_request;

/* The caller releases slab->pool. */
cs_status cs_slab_place(const cs_slab_request *request, cs_matcher *matcher, cs_slab *slab);

#endif
