/* Gates cut loud glitches out of the strain. Here their times count from the series' start. */
#ifndef CS_LIB_CONDITION_GATING_H
#define CS_LIB_CONDITION_GATING_H

#include "lib/condition/chunk.h"
#include "lib/condition/settings.h"
#include "lib/condition/workspace.h"

/* Seconds in the periodograms behind autogating's PSD, and in its whitening filter. */
enum { CS_AUTOGATING_PSD_SECONDS = 4 };

/* Starts as {0}; the array belongs to the workspace. */
typedef struct {
    int64_t *samples;
    int64_t count;
} cs_peaks;

cs_status cs_apply_gate(cs_device *device, cs_time_series series, cs_strain_gate gate,
                        cs_gating_method method);

/* work->filtered: the series, whitened from `low_frequency` up to unit variance by its own PSD. The
 * `margin` samples at each end are tapered, and left out of the PSD. Empty bands are
 * looked for from `searched_from` up. */
cs_status cs_whiten(cs_workspace *work, cs_time_series series, double low_frequency,
                    double searched_from, int64_t margin);

/* Samples of the device's array whose magnitude is above the threshold. One that lies within
 * `window` of the last peak replaces it if louder, and is otherwise dropped. */
cs_status cs_find_peaks(cs_workspace *work, const float *samples, int64_t count, double threshold,
                        int64_t window, cs_peaks *peaks);

/* The samples on which autogating centres its gates. */
cs_status cs_find_glitches(cs_workspace *work, cs_time_series series,
                           const cs_condition_settings *settings, cs_peaks *glitches);

#endif
