/* Chooses the cascade that a cost model finds cheapest on noise. */
#ifndef CS_LIB_SCREEN_CASCADE_H
#define CS_LIB_SCREEN_CASCADE_H

#include "kernels/filter.h"

enum { CS_CASCADE_SAMPLE = 8 };

/* The evenly spaced templates that the cost model looks at. */
typedef struct {
    cs_filter_shape shape;
    const cs_power_profile *profiles; /* on the host */
    int32_t count;                    /* at most CS_CASCADE_SAMPLE */
    int32_t chance_lags;              /* see cs_stage_probe_make */
} cs_profile_sample;

typedef struct {
    cs_cascade cascade;
    float budgets[CS_MAX_SCREEN_STAGES]; /* which add up to the whole */
    bool ends_in_follow_up;              /* of the stage before */
} cs_screen_plan;

cs_screen_plan cs_cascade_choose(const cs_screen_menu *menu, const cs_profile_sample *sample,
                                 float snr, float budget);

#endif
