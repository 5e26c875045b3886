#include "kernels/cpu/search/band_sum.h"

#include <string.h>

/* Long loops run to a multiple of LANES, so that they have no scalar tail. */
enum { BATCH = 64, LANES = 16 };

static int32_t padded_count(int32_t count) {
    return CS_MAX((count + LANES - 1) & -LANES, LANES);
}

cs_complex CS_STEP(sum_bins)(const cs_band_sum *state, cs_bin_range bins) {
    int32_t first = bins.begin;
    const int32_t end = bins.end;
    const cs_complex *spectrum = state->spectrum;
    const cs_instant time = state->time;
    float re = 0, im = 0;
    while (first < end) {
        const cs_placed_piece placed = cs_piece_at(&state->wave, first);
        const int32_t count = CS_MIN(CS_MIN(placed.end_bin, end) - first, BATCH);
        float values[2][BATCH];
        for (int32_t i = 0; i < padded_count(count); i++) {
            const int32_t k = first + i;
            const cs_complex h = cs_piece_conjugate(&placed, k, cs_instant_turns(time, 2 * k));
            values[0][i] = h.re;
            values[1][i] = h.im;
        }
#pragma omp simd reduction(+ : re, im)
        for (int32_t i = 0; i < count; i++) {
            re += spectrum[first + i].re * values[0][i] - spectrum[first + i].im * values[1][i];
            im += spectrum[first + i].re * values[1][i] + spectrum[first + i].im * values[0][i];
        }
        first += count;
    }
    return cs_make_complex(re, im);
}

/* cs_cell_model by field, for vector loops. */
typedef struct {
    float fields[8][BATCH], roughness[BATCH];
    int32_t moment_rows[BATCH];
} cell_models;

static void model_cells(const cs_band_sum *state, int32_t first, int32_t count,
                        cell_models *restrict models) {
    const int32_t padded = padded_count(count);
    const int32_t resolution = state->wave.grid.resolution;
    const cs_instant time = state->time;
    cs_piece pieces[BATCH];
    for (int32_t i = 0; i < padded; i++)
        pieces[i] = *cs_cell_piece(&state->wave, first + CS_MIN(i, count - 1));
    for (int32_t i = 0; i < padded; i++) {
        const cs_cell_model model =
            cs_model_cell(&pieces[i], resolution, first + CS_MIN(i, count - 1), time);
        models->fields[0][i] = model.factor.re;
        models->fields[1][i] = model.factor.im;
        CS_UNROLLED
        for (int n = 0; n < 3; n++) {
            models->fields[2 + n][i] = model.amplitude[n];
            models->fields[5 + n][i] = model.phase[n];
        }
        models->roughness[i] = model.roughness;
        models->moment_rows[i] = model.moment_row;
    }
    for (int32_t i = 0; i < padded; i++)
        __builtin_prefetch(state->moments + (int64_t)models->moment_rows[i] * CS_MOMENTS, 0, 2);
}

static void sum_cells(const cs_band_sum *state, int32_t first, int32_t count,
                      const cell_models *restrict models, cs_complex *sums) {
    const int32_t padded = padded_count(count);
    cs_complex moments[BATCH][CS_MOMENTS];
    float parts[2][BATCH];
    for (int32_t i = 0; i < padded; i++)
        memcpy(moments[i], state->moments + (int64_t)models->moment_rows[i] * CS_MOMENTS,
               sizeof moments[i]);
    for (int32_t i = 0; i < padded; i++) {
        const cs_cell_model model = {
            .factor = {models->fields[0][i], models->fields[1][i]},
            .amplitude = {models->fields[2][i], models->fields[3][i], models->fields[4][i]},
            .phase = {models->fields[5][i], models->fields[6][i], models->fields[7][i]}};
        const cs_complex part = cs_cell_sum(&model, moments[i]);
        parts[0][i] = part.re;
        parts[1][i] = part.im;
    }
    for (int32_t i = 0; i < count && i < padded; i++)
        sums[i] = models->roughness[i] > 1
                      ? CS_STEP(sum_bins)(state, cs_cell_bins(state->wave.band, first + i))
                      : cs_make_complex(parts[0][i], parts[1][i]);
}

cs_complex CS_STEP(sum_band)(const cs_band_sum *state, cs_complex *below) {
    const cs_band band = state->wave.band;
    const cs_cell_range cells = cs_band_cells(band), smooth = cs_smooth_cells(&state->wave);
    for (int32_t cell = cells.begin; cell < smooth.begin; cell++)
        below[cell - cells.begin] = CS_STEP(sum_bins)(state, cs_cell_bins(band, cell));
    /* Each batch is summed after the next is modelled, so that its moments have time to arrive. */
    cell_models models[2];
    for (int32_t first = smooth.begin, turn = 0; first - BATCH < smooth.end;
         first += BATCH, turn ^= 1) {
        const int32_t last = first - BATCH;
        if (first < smooth.end)
            model_cells(state, first, CS_MIN(BATCH, smooth.end - first), &models[turn]);
        if (last >= smooth.begin)
            sum_cells(state, last, CS_MIN(BATCH, smooth.end - last), &models[!turn],
                      below + last - cells.begin);
    }
    for (int32_t cell = smooth.end; cell < cells.end; cell++)
        below[cell - cells.begin] = CS_STEP(sum_bins)(state, cs_cell_bins(band, cell));
    cs_complex sum = {0, 0};
    for (int32_t i = 0; i < cells.end - cells.begin; i++) {
        const cs_complex own = below[i];
        below[i] = sum;
        sum = cs_add(sum, own);
    }
    return below[cells.end - cells.begin] = sum;
}
