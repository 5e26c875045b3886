#include "lib/condition/gating.h"

#include "lib/condition/spectrum.h"
#include "lib/units.h"

enum { PEAK_BLOCK = 1024, WHITENING_BLOCK_SECONDS = 128 };

/* PyCBC holds a tapered gate's start to the nanosecond and then rounds down, which moves some gates
 * one sample early. A loud glitch's remains depend on that. */
static int64_t sample_before(double seconds, int32_t rate) {
    const double whole = floor(seconds);
    return (int64_t)whole * rate + llrint((seconds - whole) * 1e9) * rate / 1000000000;
}

cs_status cs_apply_gate(cs_device *device, cs_time_series series, cs_strain_gate gate,
                        cs_gating_method method) {
    const bool hard = method == CS_GATING_HARD;
    const double taper = hard ? 0 : gate.taper, reach = gate.width + taper;
    const int64_t first = hard ? cs_whole((gate.time - reach) * series.rate)
                               : sample_before(gate.time - reach, series.rate);
    const int64_t length = hard ? cs_whole((gate.time + reach) * series.rate) - first
                                : cs_whole(2 * reach * series.rate);
    const int64_t begin = CS_MAX(first, 0), end = CS_MIN(first + length, series.count);
    if (begin >= end)
        return CS_OK;
    const cs_notch_job job = {.grid = {1, end - begin},
                              .series = series.samples + begin,
                              .skip = begin - first,
                              .length = length,
                              .taper = cs_whole(taper * series.rate)};
    return device->condition->notch(device, &job);
}

cs_status cs_whiten(cs_workspace *work, cs_time_series series, double low_frequency,
                    double searched_from, int64_t margin) {
    const int64_t psd_length = (int64_t)CS_AUTOGATING_PSD_SECONDS * series.rate;
    CS_TRY(cs_estimate_noise(work, cs_time_series_part(series, margin, series.count - 2 * margin),
                             psd_length, psd_length / 2, CS_AVERAGE_MEDIAN, searched_from,
                             &(cs_empty_bands){0}));
    const int64_t length = WHITENING_BLOCK_SECONDS * (int64_t)series.rate, overlap = 2 * psd_length;
    const cs_inversion inversion = {.length = length,
                                    .first_bin = cs_whole(low_frequency * WHITENING_BLOCK_SECONDS),
                                    .truncation_length = psd_length,
                                    .truncation = CS_TRUNCATE_HANN};
    CS_TRY(cs_invert_psd(work, work->psd, psd_length / 2 + 1, inversion));
    const double bandwidth = 0.5 * series.rate - low_frequency;
    const cs_block_filter filter = {.length = length,
                                    .before = overlap,
                                    .after = overlap,
                                    .count = series.count,
                                    .ramp = margin,
                                    .weighting = {.weights = work->inverse_psd,
                                                  .roots = true,
                                                  .scale = 1 / (length * sqrt(bandwidth))}};
    return cs_filter_in_blocks(work, series, &filter);
}

cs_status cs_find_peaks(cs_workspace *work, const float *samples, int64_t count, double threshold,
                        int64_t window, cs_peaks *peaks) {
    CS_TRY(cs_measure_levels(work, samples, count, PEAK_BLOCK));
    peaks->count = 0;
    float loudest = 0;
    for (int64_t first = 0; first < count; first += PEAK_BLOCK) {
        if (work->host_levels[first / PEAK_BLOCK].peak <= threshold)
            continue;
        float block[PEAK_BLOCK];
        const int64_t length = CS_MIN(PEAK_BLOCK, count - first);
        CS_TRY(cs_download(work->pool.device, block, samples + first, length * sizeof *block));
        for (int64_t i = 0; i < length; i++) {
            const float magnitude = fabsf(block[i]);
            if (magnitude <= threshold)
                continue;
            if (peaks->count == 0 || first + i - peaks->samples[peaks->count - 1] > window)
                peaks->count++;
            else if (magnitude <= loudest)
                continue;
            CS_TRY(CS_GROW_HOST_ARRAY(&work->pool, peaks->samples, peaks->count));
            peaks->samples[peaks->count - 1] = first + i;
            loudest = magnitude;
        }
    }
    return CS_OK;
}

cs_status cs_find_glitches(cs_workspace *work, cs_time_series series,
                           const cs_condition_settings *settings, cs_peaks *glitches) {
    const int64_t margin = cs_whole((settings->pad_data + settings->autogating_pad) * series.rate);
    CS_TRY(cs_whiten(work, series, settings->strain_high_pass, settings->low_frequency_cutoff,
                     margin));
    CS_TRY(cs_find_peaks(work, work->filtered + margin, series.count - 2 * margin,
                         settings->autogating_threshold,
                         cs_whole(settings->autogating_cluster * series.rate), glitches));
    for (int64_t i = 0; i < glitches->count; i++)
        glitches->samples[i] += margin;
    return CS_OK;
}
