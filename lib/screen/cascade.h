/* Chooses the cascade that a cost model finds cheapest on noise, and sets its thresholds. */
#ifndef CS_LIB_SCREEN_CASCADE_H
#define CS_LIB_SCREEN_CASCADE_H

#include "lib/screen/calibration.h"

/* Host arrays. */
typedef struct {
    cs_filter_shape shape;
    const float *band_powers;   /* count x CS_PROFILE_BANDS */
    const float *missing_power; /* count, or NULL */
    int32_t count;
} cs_profile_set;

typedef struct {
    cs_cascade cascade;
    int parts[CS_MAX_SCREEN_STAGES]; /* of the budget */
} cs_screen_plan;

cs_status cs_cascade_choose(cs_calibration *calibration, const cs_screen_menu *menu,
                            const cs_profile_set *set, int threads, cs_screen_plan *plan);

/* `classes` is work space; it and `thresholds` hold count x stage_count. */
cs_status cs_cascade_thresholds(cs_calibration *calibration, const cs_screen_plan *plan,
                                const cs_profile_set *set, int threads, cs_screen_class *classes,
                                float *thresholds);

#endif
