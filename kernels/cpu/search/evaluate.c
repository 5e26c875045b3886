#include "kernels/cpu/search/band_sum.h"
#include "kernels/shared/chisq.h"
#include "kernels/shared/chisq_bound.h"

/* The sum of |z_j|^2, unscaled. */
static float sum_squares(const cs_band_sum *state, const cs_complex *below, const int32_t *edges,
                         int32_t bins) {
    cs_complex last = {0, 0};
    float squares = 0;
    for (int32_t j = 1; j <= bins; j++) {
        const cs_remainder rest = cs_remainder_at(state->wave.band, edges[j]);
        const cs_complex sum =
            cs_add(below[rest.cells], cs_scale(CS_STEP(sum_bins)(state, rest.bins), rest.sign));
        squares += cs_power(cs_add(sum, cs_scale(last, -1)));
        last = sum;
    }
    return squares;
}

static void evaluate_point(const cs_exact_inputs *inputs, const cs_evaluation *job,
                           cs_point *point) {
    const cs_band_sum state =
        cs_band_sum_at(&inputs->data, point, cs_wave_of(&inputs->table, point->member));
    cs_complex below[CS_MOST_CELLS + 1];
    const float scale = cs_point_scale(inputs, point);
    const cs_complex z = cs_scale(CS_STEP(sum_band)(&state, below), scale);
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
        if (job->points[job->requests[i]].state & CS_POINT_REQUESTED)
            evaluate_point(inputs, job, &job->points[job->requests[i]]);
    return CS_OK;
}

static bool bound_vetoes(const cs_exact_inputs *inputs, const cs_evaluation *job,
                         const cs_point *point) {
    const int32_t crossing = cs_crossing_bin(inputs, job, (cs_team){0, 1}, point);
    cs_complex below[CS_MOST_RUN_CELLS + 1];
    float squares = 0;
    for (int32_t i = 0; crossing >= 0 && i < CS_BOUND_RUNS; i++) {
        const cs_bin_run run = cs_bin_run_of(inputs, point, crossing, i);
        if (run.bins == 0)
            continue;
        CS_STEP(sum_band)(&run.sum, below);
        squares += sum_squares(&run.sum, below, run.edges, run.bins);
        if (cs_bound_vetoes(inputs, job, point, squares))
            return true;
    }
    return false;
}

cs_status CS_STEP(bound_chisq)(cs_device *device, const cs_exact_inputs *inputs,
                               const cs_evaluation *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16)
    for (int64_t i = 0; i < job->count; i++) {
        cs_point *point = &job->points[job->requests[i]];
        if (cs_worth_bounding(job, point))
            cs_note_bound(point, bound_vetoes(inputs, job, point));
    }
    return CS_OK;
}
