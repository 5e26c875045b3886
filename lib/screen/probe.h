/* The terms by which a stage's view of a template is measured. */
#ifndef CS_LIB_SCREEN_PROBE_H
#define CS_LIB_SCREEN_PROBE_H

#include "kernels/filter.h"

/* False if the stage leaves the stored bins, or if a profile is too coarse to describe it. */
bool cs_stage_fits(cs_filter_shape shape, int32_t first_bin, cs_screen_stage stage);

/* Noise in `chance_lags` of the lags may pass a pair whose signal would have failed. */
void cs_stage_probe_make(cs_filter_shape shape, const cs_cascade *cascade, int stage,
                         int32_t chance_lags, cs_stage_probe *probe);

#endif
