/* Moves each template towards the middle of the signals that it is nearest to, as in Lloyd's
 * algorithm. That closes gaps and undoes overlaps, and saves about a tenth of a bank. */
#ifndef CS_LIB_PLACEMENT_RELAX_H
#define CS_LIB_PLACEMENT_RELAX_H

#include "lib/placement/cells.h"

/* Starts as {0}. */
typedef struct {
    float turns[CS_SKETCH_NODES], weight; /* sums over the signals since the last move */
    float inertia;                        /* the weight that earlier signals still have */
} cs_pull;

/* `mismatch` is in units of the greatest that is allowed. */
void cs_pull_add(cs_pull *pull, const cs_match_sketch *templ, const cs_match_sketch *signal,
                 float mismatch);

/* Where the template at `from` goes, within the slab. */
cs_status cs_pull_follow(const cs_pull *pull, const cs_family *family, const cs_cell_grid *grid,
                         cs_extent slab, cs_space_point from, const cs_match_sketch *templ,
                         cs_space_point *to);

/* After the move. */
void cs_pull_ease(cs_pull *pull);

#endif
