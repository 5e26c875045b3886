/* From a cs_row_order to its row. */
#ifndef CS_KERNELS_SHARED_MATCH_ROW_H
#define CS_KERNELS_SHARED_MATCH_ROW_H

#include "kernels/match.h"
#include "kernels/shared/recipe.h"

CS_INLINE cs_frequency cs_cell_frequency(const cs_match_cells *cells, int cell) {
    const cs_frequency f = {cells->hertz[cell], cells->logarithm[cell], cells->cube_root[cell],
                            cells->newtonian[cell], cells->logarithm[cell]};
    return f;
}

/* For M f = x beyond the inspiral. */
CS_INLINE double cs_merger_gain(const cs_merger *m, double x) {
    if (x < m->peak)
        return cs_polynomial(m->intermediate_amplitude, 5, (x - m->centre) * m->per_half_width);
    return exp(cs_ringdown_log_amplitude(m, x));
}

/* Every `stride`th cell from `first`. Most lie in the inspiral, whose loops vectorise. */
CS_INLINE void cs_recipe_on_cells(const cs_recipe *__restrict recipe,
                                  const cs_match_cells *__restrict cells, int first, int stride,
                                  cs_cell_values *__restrict values) {
    for (int cell = first; cell < CS_MATCH_CELLS; cell += stride) {
        values->turns[cell] = cs_inspiral_turns(&recipe->inspiral, cs_cell_frequency(cells, cell));
        values->gains[cell] = 1;
    }
    if (recipe->kind == CS_RECIPE_ECCENTRIC)
        for (int cell = first; cell < CS_MATCH_CELLS; cell += stride)
            values->turns[cell] +=
                cells->eccentric[cell] *
                cs_eccentric_sum(&recipe->eccentric, cs_cell_frequency(cells, cell));
    if (recipe->kind != CS_RECIPE_MERGER)
        return;
    const cs_merger *merger = &recipe->merger;
    for (int cell = first; cell < CS_MATCH_CELLS; cell += stride)
        values->gains[cell] = (float)cs_polynomial(merger->inspiral_amplitude, CS_AMPLITUDE_TERMS,
                                                   cells->cube_root[cell]);
    for (int cell = first; cell < CS_MATCH_CELLS; cell += stride) {
        const cs_frequency f = cs_cell_frequency(cells, cell);
        const double x = f.hertz * merger->seconds;
        if (x >= CS_MERGER_PHASE_JOIN)
            values->turns[cell] = cs_merger_turns(recipe, f);
        if (x >= CS_MERGER_AMPLITUDE_JOIN)
            values->gains[cell] = (float)cs_merger_gain(merger, x);
    }
}

CS_INLINE void cs_trim_weights(float *weights, int step, float tail) {
    for (int n = 0; n < CS_SKETCH_NODES && tail > 0; n++) {
        const float cut = CS_MIN(weights[n * step], tail);
        weights[n * step] -= cut;
        tail -= cut;
    }
}

CS_INLINE void cs_fill_amplitudes(const cs_match_cells *__restrict cells, cs_row_band band,
                                  const float *__restrict gains, cs_match_row *__restrict row) {
    float *amplitudes = row->amplitudes, *weights = row->sketch.weights, power = 1e-30f;
    for (int cell = 0; cell < CS_MATCH_CELLS; cell++) {
        const float whole = cells->root_powers[cell] * gains[cell];
        amplitudes[cell] = cell > band.first && cell < band.last ? whole : 0;
    }
    amplitudes[band.first] = band.first_root * gains[band.first];
    amplitudes[band.last] = band.last_root * gains[band.last];
    for (int n = 0; n < CS_SKETCH_NODES; n++) {
        const float *a = amplitudes + n * CS_CELLS_A_NODE;
        weights[n] = a[0] * a[0] + a[1] * a[1] + a[2] * a[2] + a[3] * a[3];
    }
    for (int n = 0; n < CS_SKETCH_NODES; n++)
        power += weights[n];
    for (int n = 0; n < CS_SKETCH_NODES; n++)
        weights[n] /= power;
    cs_trim_weights(weights, 1, cells->low_tail);
    cs_trim_weights(weights + CS_SKETCH_NODES - 1, -1, cells->high_tail);

    /* Both rows of a match are scaled, so each takes the root of the SNR that is kept. */
    const float kept =
        sqrtf(power / (power + band.lost_power * gains[band.first] * gains[band.first]));
    const float scale = sqrtf((1 - kept <= cells->most_start_loss ? kept : 1) / power);
    for (int cell = 0; cell < CS_MATCH_CELLS; cell++)
        amplitudes[cell] *= scale;
}

/* Takes off the line that fits best, which keeps the differences between neighbours small. */
CS_INLINE void cs_fill_turns(const cs_match_cells *__restrict cells, const double *__restrict turns,
                             cs_match_row *__restrict row) {
    double weight = 0, hertz = 0, square = 0, level = 0, product = 0;
    for (int n = 0; n < CS_SKETCH_NODES; n++) {
        const int cell = n * CS_CELLS_A_NODE + 1;
        const double w = row->sketch.weights[n] + 1e-9, f = cells->hertz[cell];
        const double rest = turns[cell] - cells->common_turns[cell];
        weight += w;
        hertz += w * f;
        square += w * f * f;
        level += w * rest;
        product += w * f * rest;
    }
    const double slope = (product * weight - hertz * level) / (square * weight - hertz * hertz);
    const double offset = (level - slope * hertz) / weight;
    for (int cell = 0; cell < CS_MATCH_CELLS; cell++)
        row->turns[cell] =
            (float)(turns[cell] - cells->common_turns[cell] - offset - slope * cells->hertz[cell]);
    for (int n = 0; n < CS_SKETCH_NODES; n++) {
        const float *four = row->turns + n * CS_CELLS_A_NODE;
        row->sketch.turns[n] = (four[0] + four[1] + four[2] + four[3]) / CS_CELLS_A_NODE;
    }
}

CS_INLINE void cs_row_finish(const cs_match_cells *cells, cs_row_band band,
                             const cs_cell_values *values, cs_match_row *row) {
    cs_fill_amplitudes(cells, band, values->gains, row);
    cs_fill_turns(cells, values->turns, row);
}

#endif
