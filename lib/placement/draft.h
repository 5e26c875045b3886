/* A slab's bank while it grows, and the holes in it: signals that it is known to miss. */
#ifndef CS_LIB_PLACEMENT_DRAFT_H
#define CS_LIB_PLACEMENT_DRAFT_H

#include "lib/placement/matcher.h"
#include "lib/placement/relax.h"

typedef struct {
    int32_t *rows, count;
} cs_row_list;

/* The caller fills in the first group, leaves the rest zero, and releases the pool. */
typedef struct {
    const cs_family *family;
    cs_matcher *matcher; /* started */
    cs_extent slab;
    float min_match;
    int32_t least_gain; /* the holes that a new template must fill */

    cs_pool pool;
    cs_row_list bank; /* first the neighbours' templates, which are fixed */
    int32_t fixed_count;
    cs_row_list holes, spare;

    /* Of each row of the matcher. */
    int32_t row_count;
    cs_space_point *points;
    uint8_t *worths;       /* 0 unless it is a hole */
    int32_t *pull_numbers; /* from 1; 0 unless it is a template of this slab */

    cs_pull *pulls;
} cs_draft;

typedef struct {
    bool is_hole, is_deep; /* deep: the mismatch is half as large again as is allowed */
} cs_verdict;

/* Before anything else. */
cs_status cs_draft_fix(cs_draft *draft, const cs_space_point *templates, int32_t count);

/* Before signals are tried on a bank that has changed. */
cs_status cs_draft_aim(cs_draft *draft);

/* Matches up to CS_MATCH_BATCH signals, which pull on their templates or become holes. If
 * `fills_deep`, a deep hole alone is worth a template. */
cs_status cs_draft_try(cs_draft *draft, const cs_space_point *signals, int32_t count,
                       bool fills_deep, cs_verdict *verdicts);

/* Moves the templates as they were pulled, and forgets the holes that this closes. */
cs_status cs_draft_relax(cs_draft *draft);

/* Turns holes into templates, while one would fill enough others. */
cs_status cs_draft_fill(cs_draft *draft);

#endif
