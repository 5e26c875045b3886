#include "lib/condition/filters.h"

#include "kernels/condition_items.h"

/* The bilinear transform of the analogue filter's four pairs of poles, the slowest to decay first.
 */
static void design_butterworth(cs_passband pass, double cycles_per_sample, cs_biquad *sections) {
    const int order = 2 * CS_BIQUAD_COUNT;
    const double power_at_cutoff = 0.9, sign = pass == CS_HIGH_PASS ? -1 : 1;
    const double corner =
        tan(CS_PI * cycles_per_sample) * pow(1 / sqrt(power_at_cutoff) - 1, -sign / (2 * order));
    const double square = corner * corner;
    for (int s = 0; s < CS_BIQUAD_COUNT; s++) {
        const double damping = 2 * corner * sin(CS_PI * (2 * s + 1) / (2 * order));
        const double a0 = 1 + damping + square, gain = (pass == CS_HIGH_PASS ? 1 : square) / a0;
        sections[s] = (cs_biquad){gain, 2 * sign * gain, gain, 2 * (square - 1) / a0,
                                  (1 - damping + square) / a0};
    }
}

cs_status cs_butterworth(cs_workspace *work, cs_time_series series, cs_passband pass,
                         double frequency) {
    cs_device *device = work->pool.device;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->spare, series.count));
    cs_recursion_job job = {.input = series.samples, .output = work->spare, .count = series.count};
    design_butterworth(pass, frequency / series.rate, job.sections);
    /* What a block never sees has decayed by this much, far below the floats that come after. */
    const double forgotten = 1e-14, decay_per_sample = fmin(0.5 * log(job.sections[0].a2), -1e-12);
    job.settle = (int64_t)fmin(log(forgotten) / decay_per_sample + 64, (double)series.count);
    /* A GPU needs many blocks more than it needs to save the work of settling them. */
    job.block = device->kind == CS_DEVICE_GPU ? job.settle / 4 + 1 : 32 * job.settle;
    job.grid = (cs_grid){cs_divide_up(series.count, job.block), 1};
    CS_TRY(device->condition->recursion(device, &job));
    job.input = work->spare;
    job.output = series.samples;
    job.backward = true;
    return device->condition->recursion(device, &job);
}

/* So few taps are made faster on the host than a kernel can be launched. */
static void design_low_pass(int factor, int tap_count, double *taps) {
    const cs_window_job job = {
        {1, tap_count}, CS_WINDOW_KAISER, .beta = 5, .high = 1.0 / factor, .output = taps};
    double sum = 0;
    for (int i = 0; i < tap_count; i++) {
        cs_window_item(&job, 0, i);
        sum += taps[i];
    }
    for (int i = 0; i < tap_count; i++)
        taps[i] /= sum;
}

cs_status cs_resampler_design(cs_pool *pool, int factor, cs_resampler *resampler) {
    *resampler = (cs_resampler){.factor = factor, .tap_count = factor == 1 ? 1 : 20 * factor + 1};
    double *taps = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, taps, resampler->tap_count));
    if (factor == 1)
        taps[0] = 1;
    else
        design_low_pass(factor, resampler->tap_count, taps);
    CS_TRY(CS_DEVICE_ARRAY(pool, resampler->taps, resampler->tap_count));
    return cs_upload(pool->device, resampler->taps, taps, resampler->tap_count * sizeof *taps);
}

cs_status cs_resample(cs_device *device, const cs_resampler *resampler, cs_time_series input,
                      double scale, double *output) {
    const int advance = resampler->factor > 1;
    const cs_fir_job job = {.grid = {1, input.count / resampler->factor},
                            .input = input.samples,
                            .taps = resampler->taps,
                            .output = output,
                            .count = input.count,
                            .first = advance - resampler->tap_count / 2,
                            .stride = resampler->factor,
                            .tap_count = resampler->tap_count,
                            .scale = scale};
    return device->condition->fir(device, &job);
}
