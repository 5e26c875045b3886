/* From a template's power profile to its thresholds in the screen: the arithmetic that the host and
 * both back ends share. docs/screen.md derives it. */
#ifndef CS_KERNELS_SCREEN_CLASS_H
#define CS_KERNELS_SCREEN_CLASS_H

#include <math.h>
#include <stdbool.h>

#include "base/numeric.h"

#ifdef __CUDACC__
#define CS_VECTOR_SUMS(...)
#else
#define CS_PRAGMA(text) _Pragma(#text)
#define CS_VECTOR_SUMS(...) CS_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#endif

enum {
    CS_PROFILE_BANDS = 256,
    CS_BUDGET_PARTS = 20 /* the stages of a cascade share the budget in so many equal parts */
};

/* As shares of the variance of a template's SNR; they add up to about 1. */
typedef struct {
    float bands[CS_PROFILE_BANDS]; /* sums of gain^2 |template|^2 noise_power over equal bands */
    float missing_power;
} cs_power_profile;

typedef struct {
    float power;    /* with what is missing */
    float variance; /* of frequency, in bands squared */
} cs_profile_moments;

/* Below, `turn` is the phase that a frequency gains over half a coarse step, about the band's mean;
 * means and variances are over the band's power. */
typedef struct {
    float share;   /* of the template's power that lies in the band */
    float scallop; /* mean of cos(turn): what is left of a peak midway between two samples */
    float spread;  /* variance of cos(turn) */
    float pull;    /* the band's share of the variance that moves the full series' peak */
} cs_stage_view;

/* The profile bands that lie wholly in a stage's band, with the weights that measure a view:
 * the cosine and sine of one turn, and of two. */
typedef struct {
    int32_t first, count;
    float turn_per_band;
    float weights[4][CS_PROFILE_BANDS];
} cs_stage_probe;

typedef struct {
    int32_t index;
    float scale; /* a threshold is the class's level times this */
} cs_screen_class;

typedef struct {
    int32_t index;
    float levels[CS_BUDGET_PARTS]; /* that spend 1, 2, ... parts of the budget */
} cs_class_levels;

/* Sorted by index. */
typedef struct {
    const cs_class_levels *classes;
    int32_t count;
} cs_class_table;

CS_INLINE cs_profile_moments cs_profile_moments_of(const cs_power_profile *profile) {
    float sum = 0, first = 0, second = 0;
    CS_VECTOR_SUMS(sum, first, second)
    for (int band = 0; band < CS_PROFILE_BANDS; band++) {
        sum += profile->bands[band];
        first += profile->bands[band] * band;
        second += profile->bands[band] * band * band;
    }
    const float mean = first / sum, within_band = 1.0F / 12;
    const cs_profile_moments moments = {sum + profile->missing_power,
                                        fmaxf(second / sum - mean * mean, 0) + within_band};
    return moments;
}

CS_INLINE cs_stage_view cs_view_of(const cs_stage_probe *probe, const cs_power_profile *profile,
                                   cs_profile_moments moments) {
    const float *bands = profile->bands + probe->first;
    float sum = 0, half_re = 0, half_im = 0, whole_re = 0, whole_im = 0;
    CS_VECTOR_SUMS(sum, half_re, half_im, whole_re, whole_im)
    for (int band = 0; band < probe->count; band++) {
        sum += bands[band];
        half_re += bands[band] * probe->weights[0][band];
        half_im += bands[band] * probe->weights[1][band];
        whole_re += bands[band] * probe->weights[2][band];
        whole_im += bands[band] * probe->weights[3][band];
    }
    /* The band's autocorrelation at half a step and at a whole one. */
    const cs_complex half = cs_scale(cs_make_complex(half_re, half_im), 1 / sum);
    const cs_complex whole = cs_scale(cs_make_complex(whole_re, whole_im), 1 / sum);
    const float square = cs_power(half);
    const float mean_cos_twice = cs_multiply_conjugate(whole, cs_multiply(half, half)).re / square;
    cs_stage_view view = {sum / moments.power, sqrtf(square),
                          CS_MAX((1 + mean_cos_twice) / 2 - square, 0), 0};
    /* From turn^2 = 2 d + d^2 / 3 + ..., where d = 1 - cos(turn). */
    const float drop = 1 - view.scallop;
    const float turn_variance = 2 * drop + (drop * drop + view.spread) / 3;
    view.pull = view.share * turn_variance /
                (moments.variance * probe->turn_per_band * probe->turn_per_band);
    return view;
}

/* A class has one step along each of four axes: sqrt(1 - share), sqrt(1 - scallop), the tail
 * sqrt(spread) / (1 - scallop), and the drift log2(1 + sqrt(1 / pull - 1)). */
enum { CS_LOSS_STEPS = 200, CS_DROP_STEPS = 50, CS_TAIL_STEPS = 32, CS_DRIFT_STEPS = 48 };
#define CS_TAIL_STEP 0.2F
#define CS_DRIFT_STEP 0.15F

/* `lean` is 1 to round up and 0.5 to round to the nearest. */
CS_INLINE int cs_class_step(float steps, float lean, bool rough, int count) {
    const int rough_stride = 4;
    const float held = steps > 0 ? CS_MIN(steps, count - 1) : 0;
    const int step = rough ? rough_stride * (int)(held / rough_stride + 0.5F) : (int)(held + lean);
    return CS_MIN(step, count - 1);
}

/* Loss and tail are rounded towards the lower threshold. Levels change little along the other
 * axes, once the scale has taken out the scallop. Rough classes are few, and good for comparing
 * cascades only. */
CS_INLINE cs_screen_class cs_screen_class_of(cs_stage_view view, bool rough) {
    /* Below these a threshold would be about 0. */
    const float least_share = 0.2F, least_scallop = 0.3F;
    /* The floor on the loss; see "Fitted constants" in docs/screen.md. */
    const float least_loss = 0.002F, drifting_loss = 0.018F;
    cs_screen_class found = {0, 0};
    if (!(view.share >= least_share && view.scallop >= least_scallop))
        return found;
    const float pull = CS_MIN(CS_MAX(view.pull, 1e-9F), 1), outside = 1 - view.share;
    const float assumed = least_loss + drifting_loss * (1 - pull);
    const float loss = sqrtf(outside * outside + assumed * assumed);
    const float drop = CS_MAX(1 - view.scallop, 1e-3F), tail = sqrtf(view.spread) / drop;
    const float drift = log2f(1 + sqrtf(1 / pull - 1));
    int index = cs_class_step(sqrtf(loss) * CS_LOSS_STEPS, 1, rough, CS_LOSS_STEPS);
    index = index * CS_DROP_STEPS +
            cs_class_step(sqrtf(drop) * CS_DROP_STEPS, 0.5F, rough, CS_DROP_STEPS);
    index = index * CS_TAIL_STEPS + cs_class_step(tail / CS_TAIL_STEP, 1, rough, CS_TAIL_STEPS);
    found.index =
        index * CS_DRIFT_STEPS + cs_class_step(drift / CS_DRIFT_STEP, 0.5F, rough, CS_DRIFT_STEPS);
    found.scale = (1 - loss) * view.scallop;
    return found;
}

/* NULL if the table lacks the class. */
CS_INLINE const float *cs_levels_of(cs_class_table table, int32_t index) {
    int32_t low = 0;
    for (int32_t high = table.count; low < high;) {
        const int32_t middle = (low + high) / 2;
        if (table.classes[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table.count && table.classes[low].index == index ? table.classes[low].levels : 0;
}

#endif
