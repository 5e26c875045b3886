/* What one stage of the screen sees of a template: a few sums over its power profile, which the
 * host and both back ends share. Times are in half steps of the stage's series. */
#ifndef CS_KERNELS_SCREEN_VIEW_H
#define CS_KERNELS_SCREEN_VIEW_H

#include <math.h>
#include <stdbool.h>

#include "base/numeric.h"

enum { CS_PROFILE_BANDS = 256 };

/* As shares of the variance of a template's SNR; they add up to about 1. */
typedef struct {
    float bands[CS_PROFILE_BANDS]; /* sums of gain^2 |template|^2 noise_power over equal bands */
    float missing_power;
} cs_power_profile;

/* Sums of band power x band number to the powers 0, 1 and 2. */
typedef struct {
    float sums[3];
    float missing_power;
} cs_profile_moments;

/* With the stage's weights w and the phase `turn` that a band gains in half a step, the sums over
 * band power of w^2, of R(t) = w exp(i turn t) and its derivative, and of w^2 exp(2 i turn). */
enum {
    CS_SUM_NOISE,
    CS_SUM_AT_0,
    CS_SUM_AT_1, /* this and the rest are complex */
    CS_SUM_SLOPE_1 = CS_SUM_AT_1 + 2,
    CS_SUM_AT_2 = CS_SUM_SLOPE_1 + 2,
    CS_SUM_SLOPE_2 = CS_SUM_AT_2 + 2,
    CS_SUM_NEIGHBOURS = CS_SUM_SLOPE_2 + 2,
    CS_STAGE_SUMS = CS_SUM_NEIGHBOURS + 2
};

typedef struct {
    float lags_a_step;
    float chance_samples; /* far from a signal, where noise alone can pass its pair */
} cs_stage_grid;

/* The terms of those sums, for the profile's bands from `first` on. */
typedef struct {
    int32_t first, count;
    float turn_per_band;
    cs_stage_grid grid;
    float terms[CS_STAGE_SUMS][CS_PROFILE_BANDS];
} cs_stage_probe;

/* Of the stage's series, once scaled to the full series' variance. */
typedef struct {
    float scale;         /* the series as the kernels give it is this many times as large */
    float match[3];      /* its correlation with the full series, 0, 1 and 2 half steps away */
    float slope[2];      /* of that, at 1 and 2 */
    float neighbours;    /* the correlation of its neighbouring samples */
    float turn_variance; /* of the full series' frequencies */
    cs_stage_grid grid;
} cs_stage_view;

CS_INLINE cs_stage_view cs_view_from_sums(const cs_stage_probe *probe, const float *sums,
                                          cs_profile_moments moments) {
    const float turn_per_band = probe->turn_per_band;
    const float power = moments.sums[0] + moments.missing_power;
    const float unit = 1 / sqrtf(sums[CS_SUM_NOISE] * power);
    cs_stage_view view;
    view.grid = probe->grid;
    /* A template a little under unit norm has a series that is lower by as much. */
    view.scale = sqrtf(sums[CS_SUM_NOISE] / CS_MAX(power, 1.0F));
    view.match[0] = unit * sums[CS_SUM_AT_0];
    for (int t = 1; t <= 2; t++) {
        const float *at = sums + (t == 1 ? CS_SUM_AT_1 : CS_SUM_AT_2);
        const float size = sqrtf(at[0] * at[0] + at[1] * at[1]) + 1e-20F;
        view.match[t] = unit * size;
        view.slope[t - 1] = unit * (at[0] * at[2] + at[1] * at[3]) / size;
    }
    const cs_complex half = cs_make_complex(sums[CS_SUM_AT_1], sums[CS_SUM_AT_1 + 1]);
    const cs_complex whole = cs_make_complex(sums[CS_SUM_NEIGHBOURS], sums[CS_SUM_NEIGHBOURS + 1]);
    view.neighbours = cs_multiply_conjugate(whole, cs_multiply(half, half)).re /
                      (cs_power(half) * sums[CS_SUM_NOISE]);
    const float mean = moments.sums[1] / moments.sums[0], within_band = 1.0F / 12;
    const float variance = moments.sums[2] / moments.sums[0] - mean * mean;
    view.turn_variance = (CS_MAX(variance, 0.0F) + within_band) * turn_per_band * turn_per_band;
    return view;
}

#ifndef __CUDACC__

CS_INLINE cs_profile_moments cs_profile_moments_of(const cs_power_profile *profile) {
    float sum = 0, first = 0, second = 0;
#pragma omp simd reduction(+ : sum, first, second)
    for (int band = 0; band < CS_PROFILE_BANDS; band++) {
        sum += profile->bands[band];
        first += profile->bands[band] * band;
        second += profile->bands[band] * band * band;
    }
    return (cs_profile_moments){{sum, first, second}, profile->missing_power};
}

CS_INLINE cs_stage_view cs_view_of(const cs_stage_probe *probe, const cs_power_profile *profile,
                                   cs_profile_moments moments) {
    const float *bands = profile->bands + probe->first;
    float sums[CS_STAGE_SUMS];
    for (int i = 0; i < CS_STAGE_SUMS; i++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int band = 0; band < probe->count; band++)
            sum += bands[band] * probe->terms[i][band];
        sums[i] = sum;
    }
    return cs_view_from_sums(probe, sums, moments);
}

#endif
#endif
