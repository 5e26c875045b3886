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

int64_t cs_butterworth_reach(cs_passband pass, double cycles_per_sample) {
    cs_biquad sections[CS_BIQUAD_COUNT];
    design_butterworth(pass, cycles_per_sample, sections);
    const double forgotten = 1e-14, decay_per_sample = fmin(0.5 * log(sections[0].a2), -1e-12);
    return (int64_t)(log(forgotten) / decay_per_sample + 64);
}

static int64_t whole_steps(int64_t samples) {
    return cs_divide_up(samples, CS_RECURSION_STEP) * CS_RECURSION_STEP;
}

/* A GPU needs many blocks more than it needs to save the work of settling them. A CPU's fill its
 * lanes, and lie an odd number of steps apart, in different sets of the cache. */
static int64_t choose_block(const cs_device *device, int64_t count, int64_t settle) {
    if (device->kind == CS_DEVICE_GPU)
        return whole_steps(settle / 4 + 1);
    const int64_t items = cs_divide_up(count, 16 * settle * CS_RECURSION_CPU_LANES);
    return whole_steps(cs_divide_up(count, items * CS_RECURSION_CPU_LANES)) | CS_RECURSION_STEP;
}

cs_status cs_butterworth(cs_workspace *work, cs_time_series series, cs_passband pass,
                         double frequency) {
    cs_device *device = work->pool.device;
    cs_recursion_job job = {.series = series.samples, .count = series.count};
    design_butterworth(pass, frequency / series.rate, job.sections);
    job.settle =
        whole_steps(CS_MIN(cs_butterworth_reach(pass, frequency / series.rate), series.count));
    job.block = choose_block(device, series.count, job.settle);
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->states, cs_divide_up(job.count, job.block)));
    job.states = work->states;
    for (int step = 0; step < 4; step++) {
        job.backward = step >= 2;
        job.settling = step % 2 == 0;
        CS_TRY(device->condition->recursion(device, &job));
    }
    return CS_OK;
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
    *resampler = (cs_resampler){.factor = factor, .tap_count = cs_resampler_tap_count(factor)};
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
                      double scale, int64_t first, cs_time_series output) {
    const int advance = resampler->factor > 1;
    const cs_fir_job job = {.grid = {1, output.count},
                            .input = input.samples,
                            .taps = resampler->taps,
                            .output = output.samples,
                            .count = input.count,
                            .first = first + advance - resampler->tap_count / 2,
                            .stride = resampler->factor,
                            .tap_count = resampler->tap_count,
                            .scale = scale};
    return device->condition->fir(device, &job);
}
