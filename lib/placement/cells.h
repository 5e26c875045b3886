/* Chooses the cells of frequency on which similar waveforms are matched. */
#ifndef CS_LIB_PLACEMENT_CELLS_H
#define CS_LIB_PLACEMENT_CELLS_H

#include "kernels/match.h"
#include "lib/placement/family.h"

typedef struct {
    const cs_match_noise *noise;
    cs_match_cells cells;
    double edges[CS_MATCH_CELLS + 1]; /* Hz */
    cs_frequency at_cells[CS_MATCH_CELLS], at_nodes[CS_SKETCH_NODES];
} cs_cell_grid;

/* Narrow where any of these waveforms has its power. */
cs_status cs_cell_grid_make(const cs_match_noise *noise, const cs_template *examples, int count,
                            cs_cell_grid *grid);

/* For the corners and the middle of a slab. */
cs_status cs_cell_grid_of_slab(const cs_family *family, cs_extent slab, cs_cell_grid *grid);

cs_status cs_row_order_make(const cs_cell_grid *grid, const cs_template *templ,
                            cs_row_order *order);

/* On the host. */
cs_status cs_match_sketch_make(const cs_cell_grid *grid, const cs_template *templ,
                               cs_match_sketch *sketch);

#endif
