/* Coordinates about one waveform in which distances are plain: the phase at a sketch's nodes, in
 * radians, less its line and times the root of each node's weight. */
#ifndef CS_LIB_PLACEMENT_CHART_H
#define CS_LIB_PLACEMENT_CHART_H

#include "kernels/shared/match.h"
#include "lib/placement/cells.h"

typedef struct {
    const cs_family *family;
    const cs_cell_grid *grid;
    cs_space_point origin;
    cs_ruler ruler;
    double turns[CS_SKETCH_NODES];                 /* at the origin */
    double slopes[CS_AXIS_COUNT][CS_SKETCH_NODES]; /* of the coordinates, along the space's axes */
} cs_chart;

/* The sketch is that of the waveform at the origin. */
cs_status cs_chart_make(const cs_family *family, const cs_cell_grid *grid, cs_space_point origin,
                        const cs_match_sketch *sketch, cs_chart *chart);

/* The volume of the whole space if it were everywhere as it is here, in cubes of this side. A
 * direction that is thinner than the side counts as one. */
double cs_chart_volume(const cs_chart *chart, double side);

/* A point in the slab whose phase differs from the origin's by about these turns; else the origin.
 */
cs_status cs_chart_move(const cs_chart *chart, cs_extent slab, const double turns[CS_SKETCH_NODES],
                        cs_space_point *point);

#endif
