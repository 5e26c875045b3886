#include <string.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/chisq.h"
#include "kernels/shared/point.h"

/* Loops over cells run to a multiple of LANES, so that they have no scalar tail. */
enum { BATCH = 128, LANES = 16 };

typedef struct {
    cs_wave wave;
    cs_instant time;
    const cs_complex *spectrum, *moments;
} evaluation;

static cs_complex sum_bins(const evaluation *state, cs_bin_range bins) {
    int32_t first = bins.begin;
    const int32_t end = bins.end;
    const cs_complex *spectrum = state->spectrum;
    const cs_instant time = state->time;
    float re = 0, im = 0;
    while (first < end) {
        const cs_placed_piece placed = cs_piece_at(&state->wave, first);
        const int32_t count = CS_MIN(CS_MIN(placed.end_bin, end) - first, BATCH);
        float parts[2][BATCH];
        for (int32_t i = 0; i < count; i++) {
            const int32_t k = first + i;
            const cs_complex h = cs_piece_conjugate(&placed, k, cs_instant_turns(time, 2 * k));
            parts[0][i] = spectrum[k].re * h.re - spectrum[k].im * h.im;
            parts[1][i] = spectrum[k].re * h.im + spectrum[k].im * h.re;
        }
#pragma omp simd reduction(+ : re, im)
        for (int32_t i = 0; i < count; i++) {
            re += parts[0][i];
            im += parts[1][i];
        }
        first += count;
    }
    return cs_make_complex(re, im);
}

/* cs_cell_model by field, for vector loops. */
typedef struct {
    float fields[7][BATCH], roughness[BATCH];
    int32_t moment_rows[BATCH];
} cell_models;

static void model_cells(const evaluation *state, int32_t first, int32_t count, int32_t padded,
                        cell_models *restrict models) {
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
        models->fields[2][i] = model.p1.re;
        models->fields[3][i] = model.p1.im;
        models->fields[4][i] = model.p2.re;
        models->fields[5][i] = model.p2.im;
        models->fields[6][i] = model.p3;
        models->roughness[i] = model.roughness;
        models->moment_rows[i] = model.moment_row;
    }
}

static void sum_cells(const evaluation *state, int32_t first, int32_t count, cs_complex *sums) {
    const int32_t padded = CS_MAX((count + LANES - 1) & -LANES, LANES);
    cell_models models;
    model_cells(state, first, count, padded, &models);
    cs_complex moments[BATCH][CS_MOMENTS];
    float parts[2][BATCH];
    for (int32_t i = 0; i < padded; i++)
        memcpy(moments[i], state->moments + (int64_t)models.moment_rows[i] * CS_MOMENTS,
               sizeof moments[i]);
    for (int32_t i = 0; i < padded; i++) {
        const cs_cell_model model = {.factor = {models.fields[0][i], models.fields[1][i]},
                                     .p1 = {models.fields[2][i], models.fields[3][i]},
                                     .p2 = {models.fields[4][i], models.fields[5][i]},
                                     .p3 = models.fields[6][i]};
        const cs_complex part = cs_cell_sum(model, moments[i]);
        parts[0][i] = part.re;
        parts[1][i] = part.im;
    }
    for (int32_t i = 0; i < count && i < padded; i++)
        sums[i] = models.roughness[i] > 1
                      ? sum_bins(state, cs_cell_bins(state->wave.band, first + i))
                      : cs_make_complex(parts[0][i], parts[1][i]);
}

/* below[i] becomes the sum of the band's first i cells. Returns that of all. */
static cs_complex sum_band(const evaluation *state, cs_complex *below) {
    const cs_band band = state->wave.band;
    const cs_cell_range cells = cs_band_cells(band), smooth = cs_smooth_cells(&state->wave);
    for (int32_t cell = cells.begin; cell < smooth.begin; cell++)
        below[cell - cells.begin] = sum_bins(state, cs_cell_bins(band, cell));
    for (int32_t first = smooth.begin; first < smooth.end; first += BATCH)
        sum_cells(state, first, CS_MIN(BATCH, smooth.end - first), below + first - cells.begin);
    for (int32_t cell = smooth.end; cell < cells.end; cell++)
        below[cell - cells.begin] = sum_bins(state, cs_cell_bins(band, cell));
    cs_complex sum = {0, 0};
    for (int32_t i = 0; i < cells.end - cells.begin; i++) {
        const cs_complex own = below[i];
        below[i] = sum;
        sum = cs_add(sum, own);
    }
    return below[cells.end - cells.begin] = sum;
}

/* The sum of |z_j|^2, unscaled. */
static float sum_squares(const evaluation *state, const cs_complex *below, const int32_t *edges,
                         int32_t bins) {
    cs_complex last = {0, 0};
    float squares = 0;
    for (int32_t j = 1; j <= bins; j++) {
        const cs_remainder rest = cs_remainder_at(state->wave.band, edges[j]);
        const cs_complex sum =
            cs_add(below[rest.cells], cs_scale(sum_bins(state, rest.bins), rest.sign));
        squares += cs_power(cs_add(sum, cs_scale(last, -1)));
        last = sum;
    }
    return squares;
}

static void evaluate_point(const cs_exact_inputs *inputs, const cs_evaluation *job,
                           cs_point *point) {
    const cs_segment_set *data = &inputs->data;
    const evaluation state = {cs_wave_of(&inputs->table, point->member),
                              cs_point_instant(data, point), cs_spectrum_of(data, point->segment),
                              cs_moments_of(data, point->segment)};
    cs_complex below[CS_MOST_CELLS + 1];
    const float scale = cs_point_scale(inputs, point);
    const cs_complex z = cs_scale(sum_band(&state, below), scale);
    float chisq = 0;
    if (cs_point_wants_chisq(inputs, point) && sqrtf(cs_power(z)) > job->chisq_threshold) {
        const int32_t bins = inputs->table.entries[point->member].chisq_bins;
        const float squares = sum_squares(&state, below, cs_point_edges(inputs, point), bins);
        chisq = cs_chisq(bins, scale * scale * squares, z);
    }
    cs_point_finish(inputs, job, z, chisq, point);
}

cs_status CS_STEP(evaluate)(cs_device *device, const cs_exact_inputs *inputs,
                            const cs_evaluation *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16)
    for (int64_t i = 0; i < job->count; i++)
        evaluate_point(inputs, job, &job->points[job->requests[i]]);
    return CS_OK;
}
