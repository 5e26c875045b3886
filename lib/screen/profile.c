#include "lib/screen/profile.h"

#include <math.h>

enum { MIN_STAGE_BANDS = 8 };

cs_profile cs_profile_summarise(const float *bands, float missing_power) {
    float sum = 0, first = 0, second = 0;
#pragma omp simd reduction(+ : sum, first, second)
    for (int band = 0; band < CS_PROFILE_BANDS; band++) {
        sum += bands[band];
        first += bands[band] * band;
        second += bands[band] * band * band;
    }
    const float mean = first / sum, within_band = 1.0F / 12;
    return (cs_profile){bands, sum + missing_power,
                        fmaxf(second / sum - mean * mean, 0) + within_band};
}

bool cs_stage_probe_make(cs_filter_shape shape, int32_t first_bin, cs_screen_stage stage,
                         cs_stage_probe *probe) {
    const int width = shape.bins / CS_PROFILE_BANDS;
    if (first_bin + stage.bins > shape.bins || stage.bins < MIN_STAGE_BANDS * width)
        return false;
    probe->first = first_bin / width;
    probe->count = stage.bins / width;
    probe->turn_per_band = CS_PI * width / stage.length;
    for (int half_steps = 1; half_steps <= 2; half_steps++) {
        const float turn = half_steps * probe->turn_per_band;
        const float within_band = sinf(turn / 2) / (turn / 2);
        for (int band = 0; band < probe->count; band++) {
            probe->weights[2 * half_steps - 2][band] = within_band * cosf(turn * band);
            probe->weights[2 * half_steps - 1][band] = within_band * sinf(turn * band);
        }
    }
    return true;
}

cs_stage_view cs_stage_probe_view(const cs_stage_probe *probe, const cs_profile *profile) {
    const float *bands = profile->bands + probe->first;
    float sum = 0, half_re = 0, half_im = 0, whole_re = 0, whole_im = 0;
#pragma omp simd reduction(+ : sum, half_re, half_im, whole_re, whole_im)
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
    cs_stage_view view = {.share = sum / profile->power,
                          .scallop = sqrtf(square),
                          .spread = CS_MAX((1 + mean_cos_twice) / 2 - square, 0)};
    /* From turn^2 = 2 d + d^2 / 3 + ..., where d = 1 - cos(turn). */
    const float drop = 1 - view.scallop;
    const float turn_variance = 2 * drop + (drop * drop + view.spread) / 3;
    view.pull = view.share * turn_variance /
                (profile->variance * probe->turn_per_band * probe->turn_per_band);
    return view;
}
