#include "lib/condition/variation.h"

#include "base/log.h"
#include "kernels/condition_items.h"
#include "lib/condition/spectrum.h"
#include "lib/units.h"

enum { BAND_PASS_SECONDS = 4 };

typedef struct {
    double re, im;
} wide_complex;

struct cs_variation {
    cs_workspace *work;
    cs_device *host;
    const cs_condition_settings *settings;
    int64_t length, bins; /* of the PSD's periodograms, and so of the filter */
    double *shape;        /* the typical template's amplitude in each bin */
    wide_complex *gain;
    double *impulse, *taps;
    double *device_taps;
    cs_complex *device_response;
};

/* An inspiral's f^(-7/6), through a band-pass filter. */
static cs_status design_shape(cs_variation *v) {
    const cs_condition_settings *settings = v->settings;
    const double nyquist = 0.5 * settings->sample_rate;
    const cs_window_job band = {.grid = {1, (int64_t)BAND_PASS_SECONDS * settings->sample_rate},
                                .kind = CS_WINDOW_HANN,
                                .low = settings->psdvar_low_freq / nyquist,
                                .high = settings->psdvar_high_freq / nyquist,
                                .output = v->taps};
    for (int64_t i = 0; i < CS_MIN(band.grid.columns, v->length); i++)
        cs_window_item(&band, 0, i);
    CS_TRY(cs_fft(v->host, CS_FFT_DOUBLE_REAL_FORWARD, v->length, 1, v->taps, v->gain));
    for (int64_t k = 1; k < v->bins; k++)
        v->shape[k] = pow((double)k, -7.0 / 6) * hypot(v->gain[k].re, v->gain[k].im);
    return CS_OK;
}

cs_status cs_variation_create(cs_workspace *work, cs_device *host,
                              const cs_condition_settings *settings, cs_variation **variation) {
    cs_pool *pool = &work->pool;
    CS_TRY(CS_HOST_ARRAY(pool, *variation, 1));
    cs_variation *v = *variation;
    const int64_t length = cs_whole(settings->psdvar_psd_duration * settings->sample_rate);
    *v = (cs_variation){work, host, settings, .length = length, .bins = length / 2 + 1};
    if (settings->psdvar_psd_duration < BAND_PASS_SECONDS)
        cs_warn("--psdvar-psd-duration %g cuts short a filter of %d s, as in PyCBC, so psd_var_val "
                "may lie far from 1",
                settings->psdvar_psd_duration, BAND_PASS_SECONDS);
    CS_TRY(CS_HOST_ARRAY(pool, v->shape, v->bins));
    CS_TRY(CS_HOST_ARRAY(pool, v->gain, v->bins));
    CS_TRY(CS_HOST_ARRAY(pool, v->impulse, length));
    CS_TRY(CS_HOST_ARRAY(pool, v->taps, length));
    CS_TRY(CS_DEVICE_ARRAY(pool, v->device_taps, length));
    return design_shape(v);
}

/* The matched filter of the typical template under the PSD, scaled for an output of unit variance.
 */
static cs_status design_filter(cs_variation *v, const float *psd) {
    const int32_t rate = v->settings->sample_rate;
    double norm = 0;
    for (int64_t k = 0; k < v->bins; k++) {
        v->gain[k] = (wide_complex){psd[k] > 0 ? v->shape[k] / psd[k] : 0, 0};
        norm += v->shape[k] * v->gain[k].re;
    }
    const double scale = norm > 0 ? sqrt(2.0 * (v->bins - 1) / (rate * norm)) / v->length : 0;
    CS_TRY(cs_fft(v->host, CS_FFT_DOUBLE_REAL_INVERSE, v->length, 1, v->gain, v->impulse));
    const int64_t delay = cs_whole(v->settings->psdvar_psd_duration / 2) * rate;
    for (int64_t i = 0; i < v->length; i++)
        v->taps[i] =
            scale * cs_hann(i, v->length) * v->impulse[(i + v->length - delay) % v->length];
    return cs_upload(v->work->pool.device, v->device_taps, v->taps, v->length * sizeof *v->taps);
}

/* work->filtered: the series through the filter, but for `crop` samples at each end. */
static cs_status convolve(cs_variation *v, cs_time_series series, int64_t longest, int64_t crop) {
    cs_workspace *work = v->work;
    cs_device *device = work->pool.device;
    /* A GPU takes it in one block, often with the plans that it has for the segments. */
    const int64_t whole = longest - 2 * crop + v->length;
    const int64_t length =
        cs_fast_fft_length(device->kind == CS_DEVICE_GPU ? whole : CS_MIN(whole, 4 * v->length));
    const int64_t bins = length / 2 + 1;
    CS_TRY(cs_transform_frames(
        work, (cs_frames_job){.grid = {1, length}, .series = v->device_taps, .count = v->length}));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, v->device_response, bins));
    CS_TRY(cs_copy(device, v->device_response, work->spectra, bins * sizeof *work->spectra));
    const cs_block_filter filter = {
        .length = length,
        .before = v->length,
        .first = crop + (v->length - 1) / 2,
        .count = series.count - 2 * crop,
        .weighting = {.response = v->device_response, .scale = 1.0 / length}};
    return cs_filter_in_blocks(work, series, &filter);
}

/* A short glitch must not count: a level above twice its neighbours' mean is replaced by that. */
static void remove_outliers(cs_block_level *levels, int64_t count) {
    float before = levels[0].mean_square;
    for (int64_t i = 1; i + 1 < count; i++) {
        const float around = 0.5F * (before + levels[i + 1].mean_square);
        before = levels[i].mean_square;
        if (before > 2 * around)
            levels[i].mean_square = around;
    }
}

/* Appends the values that one long segment gives, under the PSD of `psd_data`. */
static cs_status measure_part(cs_variation *v, cs_time_series part, cs_time_series psd_data,
                              cs_variation_series *result) {
    const cs_condition_settings *settings = v->settings;
    cs_workspace *work = v->work;
    CS_TRY(cs_estimate_noise(
        work, psd_data, v->length, cs_whole(settings->psdvar_psd_stride * part.rate),
        settings->psd_estimation, settings->low_frequency_cutoff, &(cs_empty_bands){0}));
    CS_TRY(design_filter(v, work->host_psd));
    const int64_t crop = (int64_t)CS_VARIATION_CROP * part.rate;
    CS_TRY(convolve(v, part, psd_data.count, crop));

    const int64_t per_second = cs_whole(1 / settings->psdvar_short_segment);
    const int64_t kept = part.count - 2 * crop, block = part.rate / per_second;
    const int64_t blocks = kept / block, averaged = cs_whole(settings->psdvar_segment) * per_second;
    CS_TRY(cs_measure_levels(work, work->filtered, kept, block));
    remove_outliers(work->host_levels, blocks);
    for (int64_t first = 0; first + averaged <= blocks; first += per_second) {
        double sum = 0;
        for (int64_t i = first; i < first + averaged; i++)
            sum += work->host_levels[i].mean_square;
        result->values[result->count++] = sum / (double)averaged;
    }
    return CS_OK;
}

cs_status cs_variation_measure(cs_variation *variation, cs_time_series series, int64_t start,
                               cs_chunk *chunk) {
    const int64_t rate = series.rate, averaged = cs_whole(variation->settings->psdvar_segment);
    const int64_t length =
        CS_MIN(cs_whole(variation->settings->psdvar_long_segment) * rate, series.count);
    const int64_t shortest = (2 * CS_VARIATION_CROP + averaged) * rate;
    cs_variation_series *result = &chunk->variation;
    CS_TRY(CS_GROW_HOST_ARRAY(&chunk->pool, result->values, series.count / rate));
    result->count = 0;
    result->first_time = (double)(start + CS_VARIATION_CROP + averaged);
    /* Each long segment starts where it gives the next value. */
    for (int64_t first = 0; first + shortest <= series.count; first = result->count * rate) {
        const cs_time_series part =
            cs_time_series_part(series, first, CS_MIN(length, series.count - first));
        const cs_time_series psd_data =
            cs_time_series_part(series, first + part.count - length, length);
        CS_TRY(measure_part(variation, part, psd_data, result));
    }
    return CS_OK;
}

float cs_chunk_psd_variation(const cs_chunk *chunk, int64_t sample) {
    const cs_variation_series *series = &chunk->variation;
    if (series->count == 0)
        return 1;
    const int64_t offset = sample - (int64_t)series->first_time * chunk->sample_rate;
    if (offset < 0 || offset > (series->count - 1) * chunk->sample_rate)
        return 1;
    const int64_t left = offset / chunk->sample_rate, right = CS_MIN(left + 1, series->count - 1);
    const double share = (double)(offset % chunk->sample_rate) / chunk->sample_rate;
    return (float)((1 - share) * series->values[left] + share * series->values[right]);
}
