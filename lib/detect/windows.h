/* A template's SNR series over a ring, from a transform just long enough for the two. The data are
 * already divided by their PSD, so a window of them can be filtered on its own. */
#ifndef CS_LIB_DETECT_WINDOWS_H
#define CS_LIB_DETECT_WINDOWS_H

#include "base/pool.h"
#include "kernels/follow.h"
#include "lib/condition/settings.h"

/* Seconds, from the segment's start and round its circle. */
typedef struct {
    int32_t start, length;
} cs_data_window;

/* Starts as {.pool = {.device = device}, .settings = settings}. */
typedef struct {
    cs_pool pool;
    const cs_condition_settings *settings;
    float *strain[CS_NETWORK_SIZE], *window;
    cs_complex *spectra[CS_NETWORK_SIZE];
} cs_windows;

size_t cs_windows_memory(const cs_condition_settings *settings);

/* For a template that lasts so many seconds. Templates share a window where they can. */
cs_data_window cs_window_for(const cs_condition_settings *settings, cs_ring ring, double duration);

/* From a row of a chunk's spectra. */
cs_status cs_windows_load(cs_windows *windows, int detector, const cs_complex *spectrum);

/* Replaces the detector's last window. */
cs_status cs_windows_cut(cs_windows *windows, int detector, cs_data_window window);

/* For a member of a table, with that sigma^2 under the segment's PSD. */
cs_series_row cs_window_row(const cs_windows *windows, int detector, cs_data_window window,
                            int32_t member, float sigmasq);

/* All but its rows, count and series. */
cs_series_job cs_window_series_job(const cs_windows *windows, cs_data_window window);

#endif
