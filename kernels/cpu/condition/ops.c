#include "kernels/condition_items.h"
#include "kernels/cpu/simd.h"

/* Columns that one thread takes at a time. */
enum { TILE = 8192 };

/* Each of these does some columns of a row in a way that vectorises, or returns false. */

static bool no_shortcut(const void *job, int64_t row, int64_t begin, int64_t end) {
    (void)job, (void)row, (void)begin, (void)end;
    return false;
}

/* The taps that are a stride apart meet one phase of the input, which is gathered once for all. */
static bool fir_run(const cs_fir_job *job, int64_t row, int64_t begin, int64_t end) {
    enum { OUTPUTS = 256, AT_ONCE = 32, MOST_TAPS = 64 };
    (void)row;
    const int64_t stride = job->stride, most_taps = cs_divide_up(job->tap_count, stride);
    if ((end - begin) % OUTPUTS != 0 || most_taps > MOST_TAPS || job->first + begin * stride < 0 ||
        job->first + (end - 1) * stride + job->tap_count > job->count)
        return false;
    for (; begin < end; begin += OUTPUTS) {
        double totals[OUTPUTS] = {0}, phase[OUTPUTS + MOST_TAPS];
        for (int64_t p = 0; p < CS_MIN(stride, job->tap_count); p++) {
            const double *input = job->input + job->first + begin * stride + p;
            const int64_t taps = cs_divide_up(job->tap_count - p, stride);
            for (int64_t i = 0; i < OUTPUTS - 1 + taps; i++)
                phase[i] = input[i * stride];
            for (int first = 0; first < OUTPUTS; first += AT_ONCE) {
                double sums[AT_ONCE] = {0};
                for (int64_t j = 0; j < taps; j++) {
                    const double tap = job->taps[p + j * stride];
#pragma omp simd
                    for (int i = 0; i < AT_ONCE; i++)
                        sums[i] += tap * phase[first + j + i];
                }
                for (int i = 0; i < AT_ONCE; i++)
                    totals[first + i] += sums[i];
            }
        }
        for (int i = 0; i < OUTPUTS; i++)
            job->output[begin + i] = job->scale * totals[i];
    }
    return true;
}

static bool frames_run(const cs_frames_job *job, int64_t row, int64_t begin, int64_t end) {
    const int64_t first = job->first + row * job->stride;
    if (first + begin < job->ramp || first + end > job->count - job->ramp)
        return false;
    float *output = job->output + row * job->grid.columns;
    for (int64_t i = begin; i < end; i++)
        output[i] = (float)(job->series[first + i] * (job->window ? job->window[i] : 1));
    return true;
}

static bool power_run(const cs_power_job *job, int64_t row, int64_t begin, int64_t end) {
    if (job->root || begin < job->first_bin)
        return false;
    const cs_complex *restrict spectrum = job->spectra + row * job->bins;
    float *restrict output = job->output + row * job->grid.columns;
    for (int64_t k = begin; k < CS_MIN(end, job->bins); k++)
        output[k] =
            job->scale * (spectrum[k].re * spectrum[k].re + spectrum[k].im * spectrum[k].im);
    for (int64_t k = CS_MAX(begin, job->bins); k < end; k++)
        output[k] = 0;
    return true;
}

/* Defines the function `name`, which runs `item` over the grid, an expression in `job`, wherever
 * `shortcut` declines. Each tile copies the job, so that the compiler knows that no store changes
 * it.
 */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KERNEL(name, job_type, item, shortcut, grid_of_job)                                        \
    static cs_status name(cs_device *device, const job_type *job) {                                \
        const cs_grid grid = grid_of_job;                                                          \
        const int64_t per_row = cs_divide_up(grid.columns, TILE), tiles = grid.rows * per_row;     \
        const int threads = tiles > 1 ? device->threads : 1;                                       \
        _Pragma("omp parallel for num_threads(threads)") for (int64_t t = 0; t < tiles; t++) {     \
            const job_type own = *job;                                                             \
            const int64_t row = t / per_row, begin = t % per_row * TILE;                           \
            const int64_t end = CS_MIN(begin + TILE, grid.columns);                                \
            if (!shortcut(&own, row, begin, end))                                                  \
                for (int64_t column = begin; column < end; column++)                               \
                    item(&own, row, column);                                                       \
        }                                                                                          \
        return CS_OK;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

KERNEL(run_recursion, cs_recursion_job, cs_recursion_item, no_shortcut, cs_recursion_grid(job))
KERNEL(run_fir, cs_fir_job, cs_fir_item, fir_run, job->grid)
KERNEL(run_window, cs_window_job, cs_window_item, no_shortcut, job->grid)
KERNEL(run_add, cs_add_job, cs_add_item, no_shortcut, job->grid)
KERNEL(run_notch, cs_notch_job, cs_notch_item, no_shortcut, job->grid)
KERNEL(run_frames, cs_frames_job, cs_frames_item, frames_run, job->grid)
KERNEL(run_power, cs_power_job, cs_power_item, power_run, job->grid)
KERNEL(run_average, cs_average_job, cs_average_item, no_shortcut, cs_average_grid(job))
KERNEL(run_whitener, cs_whitener_job, cs_whitener_item, no_shortcut, job->grid)
KERNEL(run_truncate, cs_truncate_job, cs_truncate_item, no_shortcut, job->grid)
KERNEL(run_weighting, cs_weighting_job, cs_weighting_item, no_shortcut, job->grid)
KERNEL(run_levels, cs_levels_job, cs_levels_item, no_shortcut, job->grid)

const struct cs_condition_ops CS_VARIANT(cs_cpu_condition_ops) = {
    run_recursion, run_fir,     run_window,   run_add,      run_notch,     run_frames,
    run_power,     run_average, run_whitener, run_truncate, run_weighting, run_levels,
};
