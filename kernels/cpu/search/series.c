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

static void scan_row(const cs_segment_set *data, const cs_correlation *job,
                     const cs_series_scan *scan, const cs_peak_list *list, int32_t index,
                     int32_t s) {
    const int32_t member = cs_correlated_entry(job, index), segment = job->first_segment + s;
    const cs_segment_window window = data->windows[segment];
    const cs_complex *series = cs_correlation_row(job, index, s) + window.analyse_begin;
    const int32_t span = window.analyse_span, stride = cs_scan_stride(scan);
    const float gain = 1 / sqrtf(scan->sigmasq[(int64_t)window.psd * scan->member_count + member]);
    for (int32_t begin = 0; begin < span; begin += stride) {
        const int32_t end = CS_MIN(begin + stride, span);
        const float loudest = gain * sqrtf(loudest_power(series, begin, end));
        const float least = cs_scan_floor(scan, loudest);
        for (int32_t i = begin; loudest >= least && i < end; i++) {
            const cs_complex value = cs_scale(series[i], gain);
            if (cs_power(value) < least * least)
                continue;
            const int64_t slot =
                (int64_t)__atomic_fetch_add(&list->counts->found, 1, __ATOMIC_RELAXED);
            if (slot < list->capacity)
                list->peaks[slot] =
                    (cs_peak){segment, member, i, cs_rounding_margin(loudest), value};
        }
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
