/* How often noise alone gives candidates, from time slides. Only tallies are kept, so memory does
 * not grow with the number of slides. */
#ifndef CS_LIB_COINC_BACKGROUND_H
#define CS_LIB_COINC_BACKGROUND_H

#include "lib/coinc/matching.h"

typedef struct {
    double slide_step, cluster_window; /* s */
    int32_t slides;                    /* fewer are made where the live time is too short */
    int64_t batch_size;                /* coincidences in memory at once; 0: a default */
    int threads;
} cs_background_settings;

typedef struct {
    double live_seconds;
    double seconds; /* live time x slides */
    int32_t slides; /* the most that any set of detectors had */
    float loudest;  /* 0 if there was no event */
    int64_t events;
    double *rates; /* for each level: events a second that are at least as loud */
} cs_background;

/* Slides each set of detectors within the time, outside `removed`, that just that set searched.
 * `levels` are values of the statistic, in rising order. */
cs_status cs_background_measure(cs_pool *pool, const cs_network *network, cs_intervals removed,
                                const cs_background_settings *settings, const float *levels,
                                int64_t level_count, cs_background *background);

/* The position of the first level above `stat`. */
int64_t cs_levels_reached(const float *levels, int64_t count, float stat);

#endif
