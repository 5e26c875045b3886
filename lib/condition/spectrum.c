#include "lib/condition/spectrum.h"

#include <math.h>

#include "lib/units.h"

int64_t cs_fast_fft_length(int64_t count) {
    int64_t unit = 2;
    while (8 * unit < count)
        unit *= 2;
    return unit * CS_MAX(cs_divide_up(count, unit), 4);
}

static cs_status make_room(cs_workspace *work, int64_t rows, int64_t length) {
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->frames, rows * length));
    return CS_GROW_DEVICE_ARRAY(&work->pool, work->spectra, rows * (length / 2 + 1));
}

cs_status cs_transform_frames(cs_workspace *work, cs_frames_job frames) {
    cs_device *device = work->pool.device;
    CS_TRY(make_room(work, frames.grid.rows, frames.grid.columns));
    frames.output = work->frames;
    CS_TRY(device->condition->frames(device, &frames));
    return cs_fft(device, CS_FFT_REAL_FORWARD, frames.grid.columns, frames.grid.rows, work->frames,
                  work->spectra);
}

/* A CPU takes only so many rows through all the steps at once as stay in its caches. */
static int64_t rows_at_once(const cs_device *device, int64_t rows, int64_t length) {
    const int64_t samples_a_thread = 1 << 16;
    return device->kind == CS_DEVICE_GPU ? rows
                                         : device->threads * cs_divide_up(samples_a_thread, length);
}

cs_status cs_filter_in_blocks(cs_workspace *work, cs_time_series series,
                              const cs_block_filter *filter) {
    cs_device *device = work->pool.device;
    const int64_t length = filter->length, step = length - filter->before - filter->after;
    const int64_t blocks = cs_divide_up(filter->count, step);
    const int64_t most = rows_at_once(device, blocks, length);
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->filtered, blocks * step));
    for (int64_t first = 0; first < blocks; first += most) {
        const int64_t rows = CS_MIN(most, blocks - first);
        CS_TRY(cs_transform_frames(
            work, (cs_frames_job){.grid = {rows, length},
                                  .series = series.samples,
                                  .count = series.count,
                                  .first = filter->first + first * step - filter->before,
                                  .stride = step,
                                  .ramp = filter->ramp}));
        cs_weighting_job weighting = filter->weighting;
        weighting.grid = (cs_grid){rows, length / 2 + 1};
        weighting.spectra = work->spectra;
        CS_TRY(device->condition->apply_weights(device, &weighting));
        CS_TRY(cs_fft(device, CS_FFT_REAL_INVERSE, length, rows, work->spectra, work->frames));
        for (int64_t row = 0; row < rows; row++)
            CS_TRY(cs_copy(device, work->filtered + (first + row) * step,
                           work->frames + row * length + filter->before,
                           step * sizeof *work->frames));
    }
    return CS_OK;
}

static cs_status make_window(cs_workspace *work, int64_t length) {
    cs_device *device = work->pool.device;
    if (work->window_length == length)
        return CS_OK;
    work->window_length = 0;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->window, length));
    CS_TRY(device->condition->window(
        device, &(cs_window_job){{1, length}, CS_WINDOW_HANN, .output = work->window}));
    work->window_length = length;
    return CS_OK;
}

int64_t cs_spectrogram_pitch(int64_t length) {
    return cs_divide_up(length / 2 + 1, CS_AVERAGE_PADDING) * CS_AVERAGE_PADDING;
}

cs_status cs_spectrogram(cs_workspace *work, cs_time_series series, int64_t length, int64_t stride,
                         int64_t *rows) {
    cs_device *device = work->pool.device;
    *rows = (series.count - length) / stride + 1;
    const int64_t unused = series.count - (*rows - 1) * stride - length;
    const int64_t pitch = cs_spectrogram_pitch(length), most = rows_at_once(device, *rows, length);
    const double window_power = 0.375 * (double)(length - 1);
    CS_TRY(make_window(work, length));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->powers, *rows * pitch));
    for (int64_t first = 0; first < *rows; first += most) {
        const int64_t count = CS_MIN(most, *rows - first);
        CS_TRY(cs_transform_frames(work, (cs_frames_job){.grid = {count, length},
                                                         .series = series.samples,
                                                         .window = work->window,
                                                         .count = series.count,
                                                         .first = (unused + 1) / 2 + first * stride,
                                                         .stride = stride}));
        const cs_power_job job = {.grid = {count, pitch},
                                  .spectra = work->spectra,
                                  .output = work->powers + first * pitch,
                                  .bins = length / 2 + 1,
                                  .scale = 2 / (series.rate * window_power)};
        CS_TRY(device->condition->power(device, &job));
    }
    return CS_OK;
}

/* The median of `count` exponential variables over their mean (arXiv:gr-qc/0509116, appendix B).
 * PyCBC takes the limit from 1000 on. */
static double median_bias(int64_t count) {
    if (count >= 1000)
        return log(2);
    double bias = 1;
    for (int64_t odd = 3; odd <= count; odd += 2)
        bias += 1.0 / odd - 1.0 / (odd - 1);
    return bias;
}

cs_status cs_welch(cs_workspace *work, cs_time_series series, int64_t length, int64_t stride,
                   cs_average average) {
    cs_device *device = work->pool.device;
    const int64_t bins = length / 2 + 1, pitch = cs_spectrogram_pitch(length);
    int64_t rows = 0;
    CS_TRY(cs_spectrogram(work, series, length, stride, &rows));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->psd, bins));
    CS_TRY(cs_clear(device, work->psd, bins * sizeof *work->psd));
    /* Median-mean takes the even and the odd periodograms apart. */
    const int parts = average == CS_AVERAGE_MEDIAN_MEAN && rows > 1 ? 2 : 1;
    const bool median = average != CS_AVERAGE_MEAN;
    for (int part = 0; part < parts; part++) {
        const int64_t count = cs_divide_up(rows - part, parts);
        const cs_average_job job = {.powers = work->powers + part * pitch,
                                    .output = work->psd,
                                    .bins = bins,
                                    .count = count,
                                    .pitch = parts * pitch,
                                    .median = median,
                                    .scale = 1 / (parts * (median ? median_bias(count) : 1))};
        CS_TRY(device->condition->average(device, &job));
    }
    return CS_OK;
}

static cs_status welch_on_host(cs_workspace *work, cs_time_series series, int64_t length,
                               int64_t stride, cs_average average) {
    const int64_t bins = length / 2 + 1;
    CS_TRY(cs_welch(work, series, length, stride, average));
    CS_TRY(CS_GROW_HOST_ARRAY(&work->pool, work->host_psd, bins));
    return cs_download(work->pool.device, work->host_psd, work->psd, bins * sizeof *work->psd);
}

cs_status cs_estimate_noise(cs_workspace *work, cs_time_series series, int64_t length,
                            int64_t stride, cs_average average, double low_frequency,
                            cs_empty_bands *empty) {
    const double delta_f = series.rate / (double)length;
    CS_TRY(welch_on_host(work, series, length, stride, average));
    const cs_psd_band band = {work->host_psd, CS_MAX(cs_whole(low_frequency / delta_f), 1),
                              length / 2 + 1, delta_f, (series.count - length) / stride + 1};
    *empty = cs_close_empty_bands(band);
    if (empty->count > 0 && average == CS_AVERAGE_MEAN) {
        /* One loud glitch can lift a mean so far that the other bands only seem empty. */
        CS_TRY(welch_on_host(work, series, length, stride, CS_AVERAGE_MEDIAN));
        const bool really_empty = cs_close_empty_bands(band).count > 0;
        CS_TRY(welch_on_host(work, series, length, stride, average));
        *empty = really_empty ? cs_close_empty_bands(band) : (cs_empty_bands){0};
    }
    const size_t bytes = empty->count > 0 ? band.end * sizeof *work->psd : 0;
    return cs_upload(work->pool.device, work->psd, work->host_psd, bytes);
}

static cs_status truncate_whitener(cs_workspace *work, cs_inversion inversion) {
    cs_device *device = work->pool.device;
    const cs_truncate_job job = {.grid = {1, inversion.length},
                                 .response = work->frames,
                                 .length = inversion.truncation_length,
                                 .hann = inversion.truncation == CS_TRUNCATE_HANN,
                                 .scale = 1.0 / inversion.length};
    CS_TRY(cs_fft(device, CS_FFT_REAL_INVERSE, inversion.length, 1, work->spectra, work->frames));
    CS_TRY(device->condition->truncate(device, &job));
    return cs_fft(device, CS_FFT_REAL_FORWARD, inversion.length, 1, work->frames, work->spectra);
}

cs_status cs_invert_psd(cs_workspace *work, const float *psd, int64_t psd_bins,
                        cs_inversion inversion) {
    cs_device *device = work->pool.device;
    const int64_t bins = inversion.length / 2 + 1, first_bin = CS_MAX(inversion.first_bin, 1);
    CS_TRY(make_room(work, 1, inversion.length));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->inverse_psd, bins));
    const bool truncates = inversion.truncation_length > 0;
    cs_whitener_job whitener = {.grid = {1, bins},
                                .psd = psd,
                                .output = work->spectra,
                                .psd_bins = psd_bins,
                                .first_bin = first_bin,
                                .step = (double)(psd_bins - 1) / (double)(bins - 1),
                                .root = !truncates || inversion.spectrum == CS_TRUNCATE_INVERSE_ASD,
                                .fill_from_first_bin = inversion.fill_from_first_bin,
                                .fill = (float)inversion.fill};
    if (truncates && inversion.first_truncated_bin > 0)
        whitener.first_bin = inversion.first_truncated_bin;
    CS_TRY(device->condition->whitener(device, &whitener));
    if (truncates)
        CS_TRY(truncate_whitener(work, inversion));
    const cs_power_job power = {{1, bins}, work->spectra, work->inverse_psd, bins, first_bin,
                                1,         !whitener.root};
    return device->condition->power(device, &power);
}

cs_status cs_measure_levels(cs_workspace *work, const float *samples, int64_t count,
                            int64_t block) {
    cs_device *device = work->pool.device;
    const int64_t blocks = cs_divide_up(count, block);
    CS_TRY(CS_GROW_DEVICE_ARRAY(&work->pool, work->levels, blocks));
    CS_TRY(CS_GROW_HOST_ARRAY(&work->pool, work->host_levels, blocks));
    CS_TRY(device->condition->levels(
        device, &(cs_levels_job){{blocks, 1}, samples, work->levels, count, block}));
    return cs_download(device, work->host_levels, work->levels, blocks * sizeof *work->levels);
}
