/* Filters in the time domain, with PyCBC's conventions. */
#ifndef CS_LIB_CONDITION_FILTERS_H
#define CS_LIB_CONDITION_FILTERS_H

#include "lib/condition/workspace.h"

typedef enum { CS_HIGH_PASS, CS_LOW_PASS } cs_passband;

/* In place: an eighth-order Butterworth filter, forward and then backward, which together pass 0.9
 * of the power at `frequency`. */
cs_status cs_butterworth(cs_workspace *work, cs_time_series series, cs_passband pass,
                         double frequency);

/* The samples over which its response decays far below the precision of the floats that follow. */
int64_t cs_butterworth_reach(cs_passband pass, double cycles_per_sample);

/* The low-pass filter that goes with keeping one sample in `factor`. */
typedef struct {
    int factor, tap_count;
    double *taps; /* in the device's memory */
} cs_resampler;

static inline int cs_resampler_tap_count(int factor) {
    return factor == 1 ? 1 : 20 * factor + 1;
}

cs_status cs_resampler_design(cs_pool *pool, int factor, cs_resampler *resampler);

/* Fills the output with scale x the input at its new rate, from input sample `first` on. Unless the
 * factor is 1, the data advance by one input sample, and are zero where the filter would reach past
 * an end. */
cs_status cs_resample(cs_device *device, const cs_resampler *resampler, cs_time_series input,
                      double scale, int64_t first, cs_time_series output);

#endif
