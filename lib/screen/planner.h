/* Plans the screen for a set of templates: its cascade, and each template's thresholds. Only a
 * sample of the profiles leaves the device. */
#ifndef CS_LIB_SCREEN_PLANNER_H
#define CS_LIB_SCREEN_PLANNER_H

#include "kernels/filter.h"

typedef struct {
    cs_filter_shape shape;
    double snr_threshold;   /* the SNR at which the budget holds */
    double false_dismissal; /* 0: no screen */
    int32_t least_lags;     /* in a screened job's window; more of them allow higher thresholds */
} cs_engine_settings;

typedef struct cs_screen_planner cs_screen_planner;

/* The pool owns the result, which is NULL where there can never be a screen. */
cs_status cs_screen_planner_create(cs_pool *pool, const cs_engine_settings *settings,
                                   cs_screen_planner **planner);

/* The thresholds are as cs_filter_ops.load takes them, and valid until the next call. */
cs_status cs_screen_planner_run(cs_screen_planner *planner, const cs_filter_templates *templates,
                                cs_cascade *cascade, const float **thresholds);

#endif
