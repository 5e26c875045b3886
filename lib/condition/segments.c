#include "lib/condition/segments.h"

#include "lib/condition/spectrum.h"
#include "lib/units.h"

cs_status cs_choose_segments(const cs_condition_settings *settings, const cs_chunk_layout *layout,
                             const cs_chunk_hooks *hooks, cs_chunk *chunk) {
    CS_TRY(CS_GROW_HOST_ARRAY(&chunk->pool, chunk->segments, layout->segment_count));
    chunk->segment_count = 0;
    for (int32_t i = 0; i < layout->segment_count; i++) {
        cs_segment segment = cs_lay_out_segment(settings, layout, i);
        if (!hooks->keep_segment ||
            hooks->keep_segment(hooks->context, settings->sample_rate, &segment))
            chunk->segments[chunk->segment_count++] = segment;
    }
    return CS_OK;
}

/* Into work->psd. `scratch` is a host array that can hold it. */
static cs_status estimate_psd(cs_workspace *work, const cs_segment_sources *sources,
                              cs_psd_window window, float *scratch, int64_t *bins) {
    const cs_condition_settings *settings = sources->settings;
    const int64_t rate = settings->sample_rate;
    const int64_t length = cs_whole(settings->psd_segment_length * rate);
    *bins = length / 2 + 1;
    CS_TRY(cs_welch(work, cs_time_series_part(sources->noise, window.first, window.count), length,
                    cs_whole(settings->psd_segment_stride * rate), settings->psd_estimation));
    CS_TRY(cs_download(work->pool.device, scratch, work->psd, *bins * sizeof *scratch));
    const int64_t first = cs_whole(settings->low_frequency_cutoff * settings->psd_segment_length);
    for (int64_t k = CS_MAX(first, 1); k < *bins - 1; k++)
        if (!isnormal(scratch[k])) {
            const long long start = sources->layout->data.start + window.first / rate;
            return cs_fail(CS_BAD_INPUT,
                           "the PSD of GPS %lld to %lld is %s at %g Hz, so that strain holds no "
                           "usable noise; leave it out, or give --psd-file or --psd-model",
                           start, start + window.count / rate,
                           isfinite(scratch[k]) ? "zero" : "not finite",
                           (double)k / settings->psd_segment_length);
        }
    return CS_OK;
}

/* Leaves it in work->inverse_psd too. */
static cs_status add_psd(cs_workspace *work, const cs_segment_sources *sources,
                         cs_psd_window window, cs_chunk *chunk) {
    const cs_condition_settings *settings = sources->settings;
    const int64_t bins = cs_segment_bins(settings), rate = settings->sample_rate;
    const int64_t room = CS_MAX(bins, cs_whole(settings->psd_segment_length * rate) / 2 + 1);
    CS_TRY(CS_GROW_HOST_ARRAY(&chunk->pool, chunk->inverse_psds, chunk->psd_count * bins + room));
    float *row = chunk->inverse_psds + chunk->psd_count++ * bins;
    int64_t psd_bins = bins;
    if (!sources->psd)
        CS_TRY(estimate_psd(work, sources, window, row, &psd_bins));
    const cs_inversion inversion = {
        .length = settings->segment_length * rate,
        .first_bin = cs_whole(settings->low_frequency_cutoff * settings->segment_length),
        .truncation_length = cs_whole(settings->psd_inverse_length * rate),
        .truncation = settings->invpsd_trunc_method};
    CS_TRY(cs_invert_psd(work, sources->psd ? sources->psd : work->psd, psd_bins, inversion));
    return cs_download(work->pool.device, row, work->inverse_psd, bins * sizeof *row);
}

static cs_status overwhiten(cs_workspace *work, const cs_segment_sources *sources,
                            const cs_segment *segment, cs_complex *spectrum) {
    cs_device *device = work->pool.device;
    const int64_t bins = cs_segment_bins(sources->settings), rate = sources->strain.rate;
    const cs_frames_job frames = {.grid = {1, sources->settings->segment_length * rate},
                                  .series = sources->strain.samples,
                                  .count = sources->strain.count,
                                  .first =
                                      segment->first_sample - sources->layout->data.start * rate};
    CS_TRY(cs_transform_frames(work, frames));
    const cs_weighting_job weighting = {
        {1, bins}, work->spectra, work->inverse_psd, .scale = 1.0 / rate};
    CS_TRY(device->condition->apply_weights(device, &weighting));
    return cs_copy(device, spectrum, work->spectra, bins * sizeof *spectrum);
}

cs_status cs_overwhiten_segments(cs_workspace *work, const cs_segment_sources *sources,
                                 cs_chunk *chunk) {
    const int64_t bins = cs_segment_bins(sources->settings);
    const cs_pool_place place = chunk->pool.device ? CS_POOL_DEVICE : CS_POOL_HOST;
    CS_TRY(CS_POOL_ASSIGN(chunk->spectra,
                          cs_pool_grow(&chunk->pool, place, chunk->spectra,
                                       chunk->segment_count * bins, sizeof(cs_complex))));
    int64_t previous = -1;
    for (int32_t i = 0; i < chunk->segment_count; i++) {
        cs_segment *segment = &chunk->segments[i];
        const cs_psd_window window =
            sources->psd ? (cs_psd_window){0}
                         : cs_psd_window_for(sources->settings, sources->layout, segment);
        if (window.first != previous)
            CS_TRY(add_psd(work, sources, window, chunk));
        previous = window.first;
        segment->psd = chunk->psd_count - 1;
        CS_TRY(overwhiten(work, sources, segment, chunk->spectra + i * bins));
    }
    return cs_device_wait(work->pool.device);
}
