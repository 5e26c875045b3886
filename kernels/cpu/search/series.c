#include <string.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/series.h"
#include "kernels/shared/wave.h"

enum { BATCH = 2048 };

static void conjugate_bins(const cs_template_table *table, int32_t entry, float scale,
                           int32_t begin, int32_t end, cs_complex *restrict conjugates) {
    const cs_wave wave = cs_wave_of(table, entry);
    const cs_band band = wave.band;
    memset(conjugates, 0, (end - begin) * sizeof *conjugates);
    for (int32_t first = CS_MAX(begin, band.first_bin); first < CS_MIN(end, band.end_bin);) {
        const cs_placed_piece placed = cs_piece_at(&wave, first);
        const int32_t stop = CS_MIN(placed.end_bin, CS_MIN(end, band.end_bin));
        for (int32_t k = first; k < stop; k++)
            cs_store(&conjugates[k - begin], cs_scale(cs_piece_conjugate(&placed, k, 0), scale));
        first = stop;
    }
}

static void correlate_bins(const cs_template_table *table, const cs_segment_set *data,
                           const cs_correlation *job, int32_t index, int32_t begin) {
    const int32_t end = CS_MIN(begin + BATCH, data->samples / 2);
    cs_complex conjugates[BATCH];
    conjugate_bins(table, cs_correlated_entry(job, index), job->scale, begin, end, conjugates);
    for (int32_t s = 0; s < job->segment_count; s++) {
        const cs_complex *restrict bins = cs_spectrum_of(data, job->first_segment + s) + begin;
        cs_complex *restrict row = cs_correlation_row(job, index, s) + begin;
        for (int32_t i = 0; i < end - begin; i++)
            cs_store(&row[i], cs_multiply(bins[i], conjugates[i]));
        if (job->row_length == data->samples)
            memset(row + data->samples / 2, 0, (end - begin) * sizeof *row);
    }
}

cs_status CS_STEP(filter_segments)(cs_device *device, const cs_template_table *table,
                                   const cs_segment_set *data, const cs_correlation *job) {
#pragma omp parallel for collapse(2) num_threads(device->threads) schedule(dynamic, 4)
    for (int32_t index = 0; index < job->count; index++)
        for (int32_t begin = 0; begin < data->samples / 2; begin += BATCH)
            correlate_bins(table, data, job, index, begin);
    return CS_STEP(long_inverse_fft)(device, job->row_length,
                                     (int64_t)job->count * job->segment_count, job->rows);
}

static float loudest_power(const cs_complex *series, int32_t begin, int32_t end) {
    float loudest = 0;
#pragma omp simd reduction(max : loudest)
    for (int32_t i = begin; i < end; i++)
        loudest = CS_MAX(loudest, series[i].re * series[i].re + series[i].im * series[i].im);
    return loudest;
}

/* `peak` has all but its position and value. */
static void list_samples(const cs_complex *series, int32_t begin, int32_t end, float gain,
                         float least_power, cs_peak peak, const cs_peak_list *list) {
    for (peak.position = begin; peak.position < end; peak.position++) {
        peak.value = cs_scale(series[peak.position], gain);
        if (cs_power(peak.value) < least_power)
            continue;
        const int64_t slot = (int64_t)__atomic_fetch_add(&list->counts->found, 1, __ATOMIC_RELAXED);
        if (slot < list->capacity)
            list->peaks[slot] = peak;
    }
}

static void list_outside_valleys(const cs_complex *series, int32_t begin, int32_t end, float gain,
                                 float least_power, int32_t reach, cs_peak peak,
                                 const cs_peak_list *list) {
    float powers[CS_SCAN_TILES];
    const int32_t count = (int32_t)cs_divide_up(end - begin, CS_VALLEY_TILE);
    for (int32_t tile = 0, first = begin; tile < count; tile++, first += CS_VALLEY_TILE)
        powers[tile] =
            gain * gain * loudest_power(series, first, CS_MIN(first + CS_VALLEY_TILE, end));
    for (int32_t tile = 0, first = begin; tile < count; tile++, first += CS_VALLEY_TILE)
        list_samples(series, first, CS_MIN(first + CS_VALLEY_TILE, end), gain,
                     fmaxf(least_power, cs_valley_floor(powers, count, tile, reach, peak.margin)),
                     peak, list);
}

static void scan_row(const cs_segment_set *data, const cs_correlation *job,
                     const cs_series_scan *scan, const cs_peak_list *list, int32_t index,
                     int32_t s) {
    const int32_t member = cs_correlated_entry(job, index), segment = job->first_segment + s;
    const cs_segment_window window = data->windows[segment];
    const cs_complex *series = cs_correlation_row(job, index, s) + window.analyse_begin;
    const int32_t span = window.analyse_span, stride = cs_scan_stride(scan);
    const int32_t reach = cs_valley_reach(scan->bin_size, scan->valley_width);
    const float gain = 1 / sqrtf(scan->sigmasq[(int64_t)window.psd * scan->member_count + member]);
    for (int32_t begin = 0; begin < span; begin += stride) {
        const int32_t end = CS_MIN(begin + stride, span);
        const float loudest = gain * sqrtf(loudest_power(series, begin, end));
        const float least = cs_scan_floor(scan, loudest);
        const cs_peak peak = {
            .data = segment, .templ = member, .margin = cs_rounding_margin(loudest)};
        if (!(loudest >= least))
            continue;
        if (reach > 0)
            list_outside_valleys(series, begin, end, gain, least * least, reach, peak, list);
        else
            list_samples(series, begin, end, gain, least * least, peak, list);
    }
}

cs_status CS_STEP(scan_series)(cs_device *device, const cs_segment_set *data,
                               const cs_correlation *job, const cs_series_scan *scan,
                               const cs_peak_list *list) {
#pragma omp parallel for collapse(2) num_threads(device->threads)
    for (int32_t index = 0; index < job->count; index++)
        for (int32_t s = 0; s < job->segment_count; s++)
            scan_row(data, job, scan, list, index, s);
    return CS_OK;
}
