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

/* Into work->psd. */
static cs_status estimate_psd(cs_workspace *work, const cs_segment_sources *sources,
                              cs_psd_window window, int64_t *bins) {
    const cs_condition_settings *settings = sources->settings;
    const int64_t rate = settings->sample_rate;
    const int64_t length = cs_whole(settings->psd_segment_length * rate);
    const long long start = sources->layout->data.start + window.first / rate;
    const double lowest = fmin(settings->low_frequency_cutoff, cs_psd_cutoff(settings));
    cs_empty_bands empty;
    *bins = length / 2 + 1;
    CS_TRY(cs_estimate_noise(work, cs_time_series_part(sources->noise, window.first, window.count),
                             length, cs_whole(settings->psd_segment_stride * rate),
                             settings->psd_estimation, lowest, &empty));
    if (!work->warned_of_empty_bands)
        cs_warn_of_empty_bands("the strain", empty);
    work->warned_of_empty_bands |= empty.count > 0;
    const int64_t first = cs_whole(settings->low_frequency_cutoff * settings->psd_segment_length);
    for (int64_t k = CS_MAX(first, 1); k < *bins - 1; k++)
        if (!isnormal(work->host_psd[k]))
            return cs_fail(CS_BAD_INPUT,
                           "the PSD of GPS %lld to %lld is %s at %g Hz, so that strain holds no "
                           "usable noise; leave it out, or give --psd-file or --psd-model",
                           start, start + window.count / rate,
                           isfinite(work->host_psd[k]) ? "zero" : "not finite",
                           (double)k / settings->psd_segment_length);
    return CS_OK;
}

/* Leaves it in work->inverse_psd too. */
static cs_status add_psd(cs_workspace *work, const cs_segment_sources *sources,
                         cs_psd_window window, cs_chunk *chunk) {
    const cs_condition_settings *settings = sources->settings;
    const int64_t bins = cs_segment_bins(settings), rate = settings->sample_rate;
    CS_TRY(CS_GROW_HOST_ARRAY(&chunk->pool, chunk->inverse_psds, (chunk->psd_count + 1) * bins));
    float *row = chunk->inverse_psds + chunk->psd_count++ * bins;
    int64_t psd_bins = bins;
    if (!sources->psd)
        CS_TRY(estimate_psd(work, sources, window, &psd_bins));
    const cs_inversion inversion = {
        .length = settings->segment_length * rate,
        .first_bin = cs_whole(settings->low_frequency_cutoff * settings->segment_length),
        .truncation_length = cs_whole(settings->psd_inverse_length * rate),
        .truncation = settings->invpsd_trunc_method,
        .spectrum = settings->invpsd_trunc_which_spectrum,
        .first_truncated_bin =
            CS_MAX(cs_whole(cs_psd_cutoff(settings) * settings->segment_length), 1),
        .fill = settings->invpsd_fill,
        .fill_from_first_bin = settings->invpsd_fill_from_cutoff};
    CS_TRY(cs_invert_psd(work, sources->psd ? sources->psd : work->psd, psd_bins, inversion));
    return cs_download(work->pool.device, row, work->inverse_psd, bins * sizeof *row);
}

/* A spectrum's level is measured in blocks of so many floats. */
enum { LEVEL_BLOCK = 512 };

static int64_t levels_per_segment(const cs_condition_settings *settings) {
    return cs_divide_up(2 * cs_segment_bins(settings), LEVEL_BLOCK);
}

/* The searcher squares sums of a spectrum times a template, in single precision. Such a square is
 * at most the product of their energies, and a template's is under 1e7 for each second. */
static cs_status check_loudness(cs_workspace *work, const cs_condition_settings *settings,
                                const cs_chunk *chunk) {
    const int64_t each = levels_per_segment(settings), count = chunk->segment_count * each;
    CS_TRY(CS_GROW_HOST_ARRAY(&work->pool, work->host_levels, count));
    CS_TRY(cs_download(work->pool.device, work->host_levels, work->levels,
                       count * sizeof *work->levels));
    for (int32_t i = 0; i < chunk->segment_count; i++) {
        double energy = 0;
        for (int64_t block = i * each; block < (i + 1) * each; block++)
            energy += (double)work->host_levels[block].mean_square * LEVEL_BLOCK;
        const long long start = chunk->segments[i].first_sample / settings->sample_rate;
        if (!(energy * settings->segment_length < 1e30))
            return cs_fail(
                CS_BAD_INPUT,
                "the strain of GPS %lld to %lld, divided by its PSD, would overflow single "
                "precision; check the units of the strain, the PSD and any injections",
                start, start + settings->segment_length);
    }
    return CS_OK;
}

static cs_status overwhiten(cs_workspace *work, const cs_segment_sources *sources,
                            const cs_segment *segment, cs_complex *spectrum,
                            cs_block_level *levels) {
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
    const cs_levels_job measuring = {{levels_per_segment(sources->settings), 1},
                                     (const float *)work->spectra,
                                     levels,
                                     2 * bins,
                                     LEVEL_BLOCK};
    CS_TRY(device->condition->levels(device, &measuring));
    return cs_copy(device, spectrum, work->spectra, bins * sizeof *spectrum);
}

cs_status cs_overwhiten_segments(cs_workspace *work, const cs_segment_sources *sources,
                                 cs_chunk *chunk) {
    const int64_t bins = cs_segment_bins(sources->settings);
    const cs_pool_place place = chunk->pool.device ? CS_POOL_DEVICE : CS_POOL_HOST;
    CS_TRY(CS_POOL_ASSIGN(chunk->spectra,
                          cs_pool_grow(&chunk->pool, place, chunk->spectra,
                                       chunk->segment_count * bins, sizeof(cs_complex))));
    const int64_t levels = levels_per_segment(sources->settings);
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->levels, chunk->segment_count * levels));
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
        CS_TRY(overwhiten(work, sources, segment, chunk->spectra + i * bins,
                          work->levels + i * levels));
    }
    return check_loudness(work, sources->settings, chunk); /* which waits for the device */
}
