/* Builds the tree of balls that kernels/match.h searches. */
#ifndef CS_LIB_PLACEMENT_TREE_H
#define CS_LIB_PLACEMENT_TREE_H

#include "base/pool.h"
#include "kernels/match.h"

/* On the host. It starts as {0}, and keeps its arrays from one build to the next. */
typedef struct {
    cs_match_branch *branches;
    int32_t branch_count;
    struct cs_tree_item *items;
} cs_match_tree;

/* Over sketches[rows[i]]. There may be none. */
cs_status cs_match_tree_build(cs_pool *pool, const cs_match_axis *axis,
                              const cs_match_sketch *sketches, const int32_t *rows, int32_t count,
                              cs_match_tree *tree);

#endif
