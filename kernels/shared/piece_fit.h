/* Fits the piecewise cubics of kernels/waveform_table.h, each through four Chebyshev nodes. */
#ifndef CS_KERNELS_SHARED_PIECE_FIT_H
#define CS_KERNELS_SHARED_PIECE_FIT_H

#include "kernels/shared/recipe.h"
#include "kernels/template_table.h"

#define CS_INNER_NODE 0.38268343236508977
#define CS_OUTER_NODE 0.92387953251128674

/* The nodes are symmetric, so the even and the odd half are each a straight line in u^2. */
CS_INLINE void cs_fit_cubic(double y0, double y1, double y2, double y3, double cubic[4]) {
    const double inner_square = CS_INNER_NODE * CS_INNER_NODE;
    const double per_square = 1 / (CS_OUTER_NODE * CS_OUTER_NODE - inner_square);
    const double even_inner = (y2 + y1) * 0.5, odd_inner = (y2 - y1) * (0.5 / CS_INNER_NODE);
    cubic[2] = ((y3 + y0) * 0.5 - even_inner) * per_square;
    cubic[3] = ((y3 - y0) * (0.5 / CS_OUTER_NODE) - odd_inner) * per_square;
    cubic[0] = even_inner - cubic[2] * inner_square;
    cubic[1] = odd_inner - cubic[3] * inner_square;
}

CS_INLINE cs_piece cs_fit_piece(const cs_wave_value v[CS_PIECE_NODES]) {
    double turns[4], log_amplitude[4];
    cs_fit_cubic(v[0].turns, v[1].turns, v[2].turns, v[3].turns, turns);
    cs_fit_cubic(v[0].log_amplitude, v[1].log_amplitude, v[2].log_amplitude, v[3].log_amplitude,
                 log_amplitude);
    turns[0] -= (double)(int64_t)turns[0];
    cs_piece piece;
    for (int n = 0; n < 4; n++) {
        piece.turns[n] = (float)turns[n];
        piece.log_amplitude[n] = (float)log_amplitude[n];
    }
    return piece;
}

/* Piece `index` of an entry's own grid. */
CS_INLINE cs_piece cs_recipe_piece(const cs_tabulation *job, const cs_recipe *recipe,
                                   cs_piece_grid grid, int32_t index) {
    const cs_node_grid *nodes = &job->nodes[grid.resolution - CS_MIN_RESOLUTION];
    const cs_frequency *at = nodes->at + CS_PIECE_NODES * (grid.first + index - nodes->first);
    cs_wave_value values[CS_PIECE_NODES];
    for (int i = 0; i < CS_PIECE_NODES; i++)
        values[i] = cs_recipe_value(recipe, at[i]);
    return cs_fit_piece(values);
}

#endif
