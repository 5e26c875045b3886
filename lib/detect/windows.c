#include "lib/detect/windows.h"

#include <math.h>

/* The edges of a template's band ring for about this long, on either side of it. */
enum { RINGING_SECONDS = 2 };

static int64_t segment_samples(const cs_condition_settings *settings) {
    return (int64_t)settings->segment_length * settings->sample_rate;
}

size_t cs_windows_memory(const cs_condition_settings *settings) {
    return (2 * CS_NETWORK_SIZE + 2) * segment_samples(settings) * sizeof(float);
}

cs_data_window cs_window_for(const cs_condition_settings *settings, cs_ring ring, double duration) {
    const int32_t end = (int32_t)cs_divide_up(ring.start + ring.length, CS_TICK_RATE) +
                        CS_MIN(RINGING_SECONDS, settings->segment_end_pad);
    const int32_t needed =
        end - ring.start / CS_TICK_RATE + (int32_t)ceil(fmax(duration, 0)) + RINGING_SECONDS;
    int32_t length = settings->segment_length;
    while (length % 2 == 0 && length / 2 >= needed)
        length /= 2;
    return (cs_data_window){end - length, length};
}

cs_status cs_windows_load(cs_windows *windows, int detector, const cs_complex *spectrum) {
    cs_device *device = windows->pool.device;
    const int64_t samples = segment_samples(windows->settings), bins = samples / 2 + 1;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&windows->pool, windows->window, samples));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&windows->pool, windows->strain[detector], samples));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&windows->pool, windows->spectra[detector], bins));
    CS_TRY(cs_upload(device, windows->spectra[detector], spectrum, bins * sizeof *spectrum));
    return cs_fft(device, CS_FFT_REAL_INVERSE, samples, 1, windows->spectra[detector],
                  windows->strain[detector]);
}

cs_status cs_windows_cut(cs_windows *windows, int detector, cs_data_window window) {
    cs_device *device = windows->pool.device;
    const int64_t rate = windows->settings->sample_rate, whole = segment_samples(windows->settings);
    const int64_t first = (window.start * rate + whole) % whole, count = window.length * rate;
    const int64_t straight = CS_MIN(count, whole - first);
    const float *strain = windows->strain[detector];
    CS_TRY(cs_copy(device, windows->window, strain + first, straight * sizeof *strain));
    if (straight < count)
        CS_TRY(cs_copy(device, windows->window + straight, strain,
                       (count - straight) * sizeof *strain));
    return cs_fft(device, CS_FFT_REAL_FORWARD, count, 1, windows->window,
                  windows->spectra[detector]);
}

cs_series_row cs_window_row(const cs_windows *windows, int detector, cs_data_window window,
                            int32_t member, float sigmasq) {
    const double transforms = (double)segment_samples(windows->settings);
    return (cs_series_row){windows->spectra[detector], member,
                           (float)(4.0 / window.length / transforms / sqrtf(sigmasq))};
}

cs_series_job cs_window_series_job(const cs_windows *windows, cs_data_window window) {
    return (cs_series_job){.length = window.length * CS_SERIES_RATE,
                           .bins = window.length *
                                   CS_MIN(CS_SERIES_RATE, windows->settings->sample_rate / 2),
                           .decimation = windows->settings->segment_length / window.length};
}
