/* What the steps of conditioning share: a device, and arrays that grow to fit and are then kept. */
#ifndef CS_LIB_CONDITION_WORKSPACE_H
#define CS_LIB_CONDITION_WORKSPACE_H

#include "base/pool.h"
#include "kernels/condition.h"

/* Samples in the device's memory. */
typedef struct {
    double *samples;
    int64_t count;
    int32_t rate;
} cs_time_series;

/* Starts as {.pool = {.device = device}}. Any step may overwrite any of the arrays. */
typedef struct {
    cs_pool pool;
    cs_recursion_state *states;
    double *window;
    int64_t window_length;
    float *frames;
    cs_complex *spectra;
    float *powers; /* a spectrogram */
    float *psd;    /* Welch's estimate */
    float *host_psd;
    bool warned_of_empty_bands;
    float *inverse_psd;
    float *filtered;
    cs_block_level *levels;
    cs_block_level *host_levels;
} cs_workspace;

static inline cs_time_series cs_time_series_part(cs_time_series series, int64_t first,
                                                 int64_t count) {
    return (cs_time_series){series.samples + first, count, series.rate};
}

#endif
