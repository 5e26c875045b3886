/* Chooses the cascade that a cost model finds cheapest on noise. */
#ifndef CS_LIB_SCREEN_CASCADE_H
#define CS_LIB_SCREEN_CASCADE_H

#include "kernels/filter.h"
#include "lib/screen/calibration.h"

enum { CS_CASCADE_SAMPLE = 24 };

/* The evenly spaced templates that the cost model looks at. */
typedef struct {
    cs_filter_shape shape;
    const cs_power_profile *profiles; /* on the host */
    int32_t count;                    /* at most CS_CASCADE_SAMPLE */
} cs_profile_sample;

typedef struct {
    cs_cascade cascade;
    int32_t parts[CS_MAX_SCREEN_STAGES]; /* of the budget */
} cs_screen_plan;

/* False if the stage leaves the stored bins, or if a profile is too coarse to describe it. */
bool cs_stage_probe_make(cs_filter_shape shape, int32_t first_bin, cs_screen_stage stage,
                         cs_stage_probe *probe);

cs_status cs_cascade_choose(cs_calibration *calibration, const cs_screen_menu *menu,
                            const cs_profile_sample *sample, int threads, cs_screen_plan *plan);

#endif
