/* Chooses the cascade that a cost model finds cheapest on noise, and sets its thresholds. */
#ifndef CS_LIB_FILTER_CASCADE_H
#define CS_LIB_FILTER_CASCADE_H

#include "lib/filter/calibration.h"

/* Host arrays. */
typedef struct {
    cs_filter_shape shape;
    const float *band_powers;   /* count x CS_PROFILE_BANDS */
    const float *missing_power; /* count, or NULL */
    int32_t count;
} cs_profile_set;

typedef struct {
    cs_cascade cascade;
    int parts[CS_MAX_GATE_STAGES]; /* of the budget */
} cs_gate_plan;

cs_status cs_cascade_choose(cs_calibration *calibration, const cs_gate_menu *menu,
                            const cs_profile_set *set, int threads, cs_gate_plan *plan);

/* `classes` is work space; it and `thresholds` hold count x stage_count. */
cs_status cs_cascade_thresholds(cs_calibration *calibration, const cs_gate_plan *plan,
                                const cs_profile_set *set, int threads, cs_gate_class *classes,
                                float *thresholds);

#endif
