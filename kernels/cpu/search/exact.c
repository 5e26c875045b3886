#include <string.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/cell.h"
#include "kernels/shared/chisq.h"

/* Loops over cells run to a multiple of LANES, so that they have no scalar tail. */
enum { BATCH = 128, LANES = 16 };

typedef struct {
    const cs_template_table *table;
    int32_t member;
    cs_instant time;
    const cs_complex *spectrum, *moments;
} evaluation;

static cs_complex sum_bins(const evaluation *state, int32_t first, int32_t end) {
    const cs_complex *spectrum = state->spectrum;
    const cs_instant time = state->time;
    float re = 0, im = 0;
    while (first < end) {
        const cs_stretch stretch = cs_stretch_at(state->table, state->member, first);
        const int32_t count = CS_MIN(CS_MIN(stretch.end_bin, end) - first, BATCH);
        float parts[2][BATCH];
        for (int32_t i = 0; i < count; i++) {
            const int32_t k = first + i;
            const cs_complex h = cs_stretch_conjugate(&stretch, k, cs_instant_turns(time, 2 * k));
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
    const int32_t resolution = state->table->grid.resolution;
    const cs_instant time = state->time;
    cs_piece pieces[BATCH];
    for (int32_t i = 0; i < padded; i++)
        pieces[i] = *cs_cell_piece(state->table, state->member, first + CS_MIN(i, count - 1));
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

static cs_complex sum_cells(const evaluation *state, int32_t first, int32_t count) {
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
    cs_complex sum = {0, 0};
    for (int32_t i = 0; i < count && i < padded; i++)
        sum = cs_add(sum, models.roughness[i] > 1 ? sum_bins(state, cs_cell_start(first + i),
                                                             cs_cell_start(first + i + 1))
                                                  : cs_make_complex(parts[0][i], parts[1][i]));
    return sum;
}

static cs_complex sum_range(const evaluation *state, int32_t begin, int32_t end) {
    const cs_cell_range cells = cs_whole_cells(begin, end);
    cs_complex sum = sum_bins(state, begin, CS_MIN(cs_cell_start(cells.begin), end));
    for (int32_t first = cells.begin; first < cells.end; first += BATCH)
        sum = cs_add(sum, sum_cells(state, first, CS_MIN(BATCH, cells.end - first)));
    return cs_add(sum, sum_bins(state, cs_cell_start(cells.end), end));
}

void cs_evaluate_point(const cs_template_table *table, const cs_segment_set *data,
                       const cs_settlement *job, cs_point *point) {
    const evaluation state = {table, point->member, cs_point_instant(data, point),
                              cs_spectrum_of(data, point->segment),
                              cs_moments_of(data, point->segment)};
    const int32_t bins = cs_chisq_bin_count(&table->entries[point->member]);
    const int32_t *edges = job->edges + table->entries[point->member].first_edge;
    cs_complex sum = {0, 0};
    float squares = 0;
    for (int32_t j = 0; j < bins; j++) {
        const cs_complex part = sum_range(&state, edges[j], edges[j + 1]);
        sum = cs_add(sum, part);
        squares += cs_power(part);
    }
    cs_chisq_finish(data, job, bins, sum, squares, point);
}
