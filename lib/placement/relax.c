#include "lib/placement/relax.h"

#include "lib/placement/chart.h"

/* Signals pull harder the worse they match, up to this mismatch. Newton's step for such weights is
 * about half the way to their mean; a whole step overshoots. */
static const float MOST_WEIGHT = 1.3f, STEP = 0.5f, MEMORY = 0.5f;

void cs_pull_add(cs_pull *pull, const cs_match_sketch *templ, const cs_match_sketch *signal,
                 float mismatch) {
    const float weight = CS_MIN(mismatch, MOST_WEIGHT);
    for (int n = 0; n < CS_SKETCH_NODES; n++)
        pull->turns[n] += weight * (signal->turns[n] - templ->turns[n]);
    pull->weight += weight;
}

cs_status cs_pull_follow(const cs_pull *pull, const cs_family *family, const cs_cell_grid *grid,
                         cs_extent slab, cs_space_point from, const cs_match_sketch *templ,
                         cs_space_point *to) {
    double turns[CS_SKETCH_NODES];
    for (int n = 0; n < CS_SKETCH_NODES; n++)
        turns[n] = STEP * pull->turns[n] / (pull->weight + pull->inertia + 1);
    cs_chart chart;
    CS_TRY(cs_chart_make(family, grid, from, templ, &chart));
    return cs_chart_move(&chart, slab, turns, to);
}

void cs_pull_ease(cs_pull *pull) {
    *pull = (cs_pull){.inertia = MEMORY * (pull->inertia + pull->weight)};
}
