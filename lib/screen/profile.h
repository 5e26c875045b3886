/* The few numbers of a template's power profile that decide how a screen stage sees its signals. */
#ifndef CS_LIB_SCREEN_PROFILE_H
#define CS_LIB_SCREEN_PROFILE_H

#include "kernels/filter.h"

/* Below, `turn` is the phase that a frequency gains over half a coarse step, about the band's mean;
 * means and variances are over the band's power. */
typedef struct {
    float share;   /* of the template's power that lies in the band */
    float scallop; /* mean of cos(turn): what is left of a peak midway between two samples */
    float spread;  /* variance of cos(turn) */
    float pull;    /* the band's share of the variance that moves the full series' peak */
} cs_stage_view;

/* The profile bands that lie wholly in a stage's band, with the weights that measure a view. */
typedef struct {
    int first, count;
    float turn_per_band;
    float weights[4][CS_PROFILE_BANDS];
} cs_stage_probe;

typedef struct {
    const float *bands; /* CS_PROFILE_BANDS */
    float power;        /* with what the bands miss */
    float variance;     /* of frequency, in bands squared */
} cs_profile;

cs_profile cs_profile_summarise(const float *bands, float missing_power);

/* False if the stage leaves the stored bins, or if the profile is too coarse to describe it. */
bool cs_stage_probe_make(cs_filter_shape shape, int32_t first_bin, cs_screen_stage stage,
                         cs_stage_probe *probe);

cs_stage_view cs_stage_probe_view(const cs_stage_probe *probe, const cs_profile *profile);

#endif
