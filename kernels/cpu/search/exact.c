#include <string.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/cell.h"
#include "kernels/shared/chisq.h"

enum { BATCH = 64 };

typedef struct {
    const cs_template_table *table;
    int32_t member;
    cs_instant time;
    const cs_complex *spectrum, *moments;
    const float *inverse_psd, *cell_weights;
    cs_chisq_tally tally;
    cs_complex open; /* the sum of the open chi-squared bin */
    double power;
} evaluation;

/* The terms of up to BATCH bins or cells. */
typedef struct {
    float re[BATCH], im[BATCH], power[BATCH];
} terms;

/* Adds all the terms, unless a chi-squared bin ends among them. */
static bool add_whole(evaluation *state, const terms *batch, int32_t count) {
    float re = 0, im = 0, power = 0;
#pragma omp simd reduction(+ : re, im, power)
    for (int32_t i = 0; i < count; i++) {
        re += batch->re[i];
        im += batch->im[i];
        power += batch->power[i];
    }
    if (!(state->power + power <= state->tally.limit && power < INFINITY))
        return false;
    state->open = cs_add(state->open, cs_make_complex(re, im));
    state->power += power;
    return true;
}

static void add_bins(evaluation *state, int32_t first, int32_t end) {
    while (first < end) {
        const cs_stretch stretch = cs_stretch_at(state->table, state->member, first);
        const int32_t count = CS_MIN(BATCH, CS_MIN(stretch.end_bin, end) - first);
        terms batch;
        for (int32_t i = 0; i < count; i++) {
            const int32_t k = first + i;
            const cs_complex h =
                cs_stretch_conjugate(&stretch, k, cs_instant_turns(state->time, 2 * k));
            const cs_complex term = cs_multiply(state->spectrum[k], h);
            batch.re[i] = term.re;
            batch.im[i] = term.im;
            batch.power[i] = cs_power(h) * state->inverse_psd[k];
        }
        if (!add_whole(state, &batch, count))
            for (int32_t i = 0; i < count; i++) {
                state->power += batch.power[i];
                for (; state->power > state->tally.limit; state->open = cs_make_complex(0, 0))
                    cs_chisq_close(&state->tally, state->open, first + i);
                state->open = cs_add(state->open, cs_make_complex(batch.re[i], batch.im[i]));
            }
        first += count;
    }
}

/* cs_cell_model by field, for vector loops. */
typedef struct {
    float fields[7][BATCH];
    int32_t moment_rows[BATCH];
    terms sums; /* a rough cell's power is infinite */
} cell_batch;

static void model_cells(const evaluation *state, int32_t first, int32_t count,
                        cell_batch *restrict batch) {
    const int32_t resolution = state->table->grid.resolution;
    cs_piece pieces[BATCH];
    for (int32_t i = 0; i < count; i++)
        pieces[i] = *cs_cell_piece(state->table, state->member, first + i);
    for (int32_t i = 0; i < count; i++) {
        float turns[4], log_amplitude[4];
        cs_recentre(pieces[i].turns, resolution, first + i, turns);
        cs_recentre(pieces[i].log_amplitude, resolution, first + i, log_amplitude);
        const cs_cell_model model = cs_model_cell(turns, log_amplitude, first + i, state->time);
        const float power = cs_cell_power(log_amplitude, state->cell_weights + 3 * (first + i));
        batch->fields[0][i] = model.factor.re;
        batch->fields[1][i] = model.factor.im;
        batch->fields[2][i] = model.p1.re;
        batch->fields[3][i] = model.p1.im;
        batch->fields[4][i] = model.p2.re;
        batch->fields[5][i] = model.p2.im;
        batch->fields[6][i] = model.p3;
        batch->moment_rows[i] = model.moment_row;
        batch->sums.power[i] = power + (model.roughness > 1 ? INFINITY : 0);
    }
}

static void sum_cells(const evaluation *state, int32_t count, cell_batch *restrict batch) {
    cs_complex moments[BATCH][CS_MOMENTS];
    for (int32_t i = 0; i < count; i++)
        memcpy(moments[i], state->moments + (int64_t)batch->moment_rows[i] * CS_MOMENTS,
               sizeof moments[i]);
    for (int32_t i = 0; i < count; i++) {
        const cs_cell_model model = {.factor = {batch->fields[0][i], batch->fields[1][i]},
                                     .p1 = {batch->fields[2][i], batch->fields[3][i]},
                                     .p2 = {batch->fields[4][i], batch->fields[5][i]},
                                     .p3 = batch->fields[6][i]};
        const cs_complex sum = cs_cell_sum(model, moments[i]);
        batch->sums.re[i] = sum.re;
        batch->sums.im[i] = sum.im;
    }
}

static void add_cells(evaluation *state, int32_t first, int32_t count) {
    cell_batch batch;
    model_cells(state, first, count, &batch);
    sum_cells(state, count, &batch);
    if (add_whole(state, &batch.sums, count))
        return;
    for (int32_t i = 0; i < count; i++) {
        const float power = batch.sums.power[i];
        if (power < INFINITY && state->power + power <= state->tally.limit) {
            state->open = cs_add(state->open, cs_make_complex(batch.sums.re[i], batch.sums.im[i]));
            state->power += power;
        } else {
            add_bins(state, cs_cell_start(first + i), cs_cell_start(first + i + 1));
        }
    }
}

void cs_evaluate_point(const cs_template_table *table, const cs_segment_set *data,
                       const cs_template_norm *norm, cs_point *point) {
    const cs_table_entry *entry = &table->entries[point->member];
    evaluation state = {
        .table = table,
        .member = point->member,
        .time = cs_point_instant(data, point),
        .spectrum = cs_spectrum_of(data, point->segment),
        .moments = cs_moments_of(data, point->segment),
        .inverse_psd = data->inverse_psd,
        .cell_weights = data->cell_weights,
        .tally = cs_chisq_start(entry, norm, data->delta_f),
    };
    const cs_band band = entry->band;
    const cs_cell_range cells = cs_whole_cells(band.first_bin, band.end_bin);
    add_bins(&state, band.first_bin, CS_MIN(cs_cell_start(cells.begin), band.end_bin));
    for (int32_t first = cells.begin; first < cells.end; first += BATCH)
        add_cells(&state, first, CS_MIN(BATCH, cells.end - first));
    add_bins(&state, cs_cell_start(cells.end), band.end_bin);
    cs_chisq_finish(&state.tally, state.open, norm, data->delta_f, point);
}
