#include "app/bench/conditioning_steps.h"

#include "lib/condition/segments.h"
#include "lib/condition/spectrum.h"

enum {
    WINDOW_SHARE = 64, /* windows and filters are far shorter than the data */
    PERIODOGRAM = 4 * CS_RIG_RATE,
    HIGH_PASS = 15
};

static cs_device *device_of(const cs_conditioning_rig *rig) {
    return rig->work.pool.device;
}

static cs_status run_window_job(cs_conditioning_rig *rig, cs_window_job job) {
    job.grid = (cs_grid){1, rig->input.count / WINDOW_SHARE};
    job.output = rig->output.samples;
    rig->result = (cs_step_result){job.output, job.grid.columns, CS_RESULT_DOUBLES, false};
    return device_of(rig)->condition->window(device_of(rig), &job);
}

static cs_status window(cs_conditioning_rig *rig) {
    return run_window_job(rig, (cs_window_job){.kind = CS_WINDOW_HANN});
}

static cs_status fir_design(cs_conditioning_rig *rig) {
    return run_window_job(rig, (cs_window_job){.kind = CS_WINDOW_KAISER, .beta = 5, .high = 0.5});
}

static cs_status filter_keeping(cs_conditioning_rig *rig, int one_in) {
    cs_resampler filter = rig->resampler;
    filter.factor = one_in;
    rig->result =
        (cs_step_result){rig->output.samples, rig->input.count / one_in, CS_RESULT_DOUBLES, false};
    return cs_resample(device_of(rig), &filter, rig->input, 1, 0,
                       cs_time_series_part(rig->output, 0, rig->input.count / one_in));
}

static cs_status fir(cs_conditioning_rig *rig) {
    return filter_keeping(rig, 1);
}

static cs_status resample(cs_conditioning_rig *rig) {
    return filter_keeping(rig, rig->resampler.factor);
}

static cs_status iir(cs_conditioning_rig *rig) {
    const cs_time_series output = rig->output;
    rig->result = (cs_step_result){output.samples, output.count, CS_RESULT_DOUBLES, false};
    CS_TRY(
        cs_copy(device_of(rig), output.samples, rig->input.samples, output.count * sizeof(double)));
    return cs_butterworth(&rig->work, output, CS_HIGH_PASS, HIGH_PASS);
}

static cs_status welch(cs_conditioning_rig *rig) {
    CS_TRY(cs_welch(&rig->work, rig->input, PERIODOGRAM, PERIODOGRAM / 2, CS_AVERAGE_MEDIAN));
    rig->result = (cs_step_result){rig->work.psd, PERIODOGRAM / 2 + 1, CS_RESULT_FLOATS, false};
    return CS_OK;
}

static cs_status spectrogram(cs_conditioning_rig *rig) {
    int64_t rows = 0;
    CS_TRY(cs_spectrogram(&rig->work, rig->input, PERIODOGRAM, PERIODOGRAM / 2, &rows));
    rig->result = (cs_step_result){rig->work.powers, rows * cs_spectrogram_pitch(PERIODOGRAM),
                                   CS_RESULT_FLOATS, false};
    return CS_OK;
}

static cs_status whiten(cs_conditioning_rig *rig) {
    CS_TRY(cs_whiten(&rig->work, rig->input, HIGH_PASS, HIGH_PASS, CS_RIG_RATE));
    rig->result = (cs_step_result){rig->work.filtered, rig->input.count, CS_RESULT_FLOATS, false};
    return CS_OK;
}

/* About one sample in a million is above the threshold. */
static cs_status peaks(cs_conditioning_rig *rig) {
    CS_TRY(cs_find_peaks(&rig->work, rig->narrow_input, rig->input.count, 4.9, CS_RIG_RATE / 2,
                         &rig->peaks));
    rig->result = (cs_step_result){rig->peaks.samples, rig->peaks.count, CS_RESULT_PEAKS, true};
    return CS_OK;
}

/* All that the search does, from raw strain on the host to overwhitened segments on the host. */
static cs_status chunk(cs_conditioning_rig *rig) {
    const cs_condition_settings *settings = &rig->settings;
    const cs_span data = {settings->pad_data, rig->input.count / CS_RIG_RATE - settings->pad_data};
    const cs_chunk_layout layout =
        cs_lay_out_chunk(settings, data, cs_analysable(settings, data), 0);
    CS_TRY(cs_conditioner_run(rig->conditioner, &layout, &rig->chunk, &(cs_stage_times){0}));
    rig->result = (cs_step_result){rig->chunk.spectra,
                                   2 * cs_segment_bins(settings) * rig->chunk.segment_count,
                                   CS_RESULT_FLOATS, true};
    return CS_OK;
}

const cs_conditioning_step cs_conditioning_steps[] = {
    {"window", window, WINDOW_SHARE, 1e-12},
    {"fir_design", fir_design, WINDOW_SHARE, 1e-12},
    {"fir", fir, 1, 1e-12},
    {"iir", iir, 1, 1e-10},
    {"resample", resample, 1, 1e-12},
    {"welch", welch, 1, 1e-5},
    {"spectrogram", spectrogram, 1, 1e-5},
    {"whiten", whiten, 1, 1e-5},
    {"peaks", peaks, 1, 0},
    {"chunk", chunk, 1, 1e-4},
};
const int cs_conditioning_step_count = CS_COUNT_OF(cs_conditioning_steps);

static cs_status read_noise(void *source, cs_span span, double *samples) {
    const cs_conditioning_rig *rig = source;
    for (int64_t i = 0; i < cs_span_length(span) * CS_RIG_RATE; i++)
        samples[i] = 1e-21 * rig->noise[span.start * CS_RIG_RATE + i];
    return CS_OK;
}

/* A production search's settings from 1024 s up, and shorter in proportion below that. */
static cs_condition_settings settings_for(int seconds) {
    const int unit = CS_MIN(seconds / 32, 32), psd_length = CS_MAX(unit / 2, 2);
    return (cs_condition_settings){.sample_rate = CS_RIG_RATE / 2,
                                   .low_frequency_cutoff = 27,
                                   .strain_high_pass = HIGH_PASS,
                                   .pad_data = psd_length / 2,
                                   .segment_length = 16 * unit,
                                   .segment_start_pad = 9 * unit / 2,
                                   .segment_end_pad = psd_length,
                                   .chunk_length = seconds,
                                   .psd_segment_length = psd_length,
                                   .psd_segment_stride = 0.5 * psd_length,
                                   .psd_inverse_length = psd_length,
                                   .autogating_threshold = 50,
                                   .autogating_max_iterations = 1,
                                   .autogating_cluster = 0.5,
                                   .autogating_width = 0.25,
                                   .autogating_taper = 0.25,
                                   .autogating_pad = psd_length};
}

cs_status cs_rig_prepare(cs_conditioning_rig *rig, cs_device *device, const double *noise,
                         int seconds) {
    cs_pool *pool = &rig->work.pool;
    const int64_t count = (int64_t)seconds * CS_RIG_RATE;
    pool->device = device;
    rig->noise = noise;
    rig->input = rig->output = (cs_time_series){NULL, count, CS_RIG_RATE};
    CS_TRY(CS_DEVICE_ARRAY(pool, rig->input.samples, count));
    CS_TRY(CS_DEVICE_ARRAY(pool, rig->output.samples, count));
    CS_TRY(CS_DEVICE_ARRAY(pool, rig->narrow_input, count));
    CS_TRY(cs_upload(device, rig->input.samples, noise, count * sizeof *noise));
    const cs_frames_job narrow = {
        {1, count}, rig->input.samples, .output = rig->narrow_input, .count = count};
    CS_TRY(device->condition->frames(device, &narrow));
    CS_TRY(cs_resampler_design(pool, 2, &rig->resampler));
    rig->settings = settings_for(seconds);
    const cs_conditioning job = {&rig->settings, CS_RIG_RATE, read_noise, .source = rig};
    return cs_conditioner_create(device, &job, &rig->conditioner);
}

void cs_rig_release(cs_conditioning_rig *rig) {
    cs_conditioner_destroy(rig->conditioner);
    cs_pool_release(&rig->chunk.pool);
    cs_pool_release(&rig->work.pool);
    *rig = (cs_conditioning_rig){0};
}
