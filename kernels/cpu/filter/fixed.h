/* Spectra in 16-bit fixed point, for the screen.
 *
 * Data and templates are whitened, and each is scaled so that no group of bins that a stage sums
 * has a norm above CS_FIXED_NORM. By the Cauchy-Schwarz inequality no sum can then overflow. */
#ifndef CS_KERNELS_CPU_FILTER_FIXED_H
#define CS_KERNELS_CPU_FILTER_FIXED_H

#include <math.h>

#include "kernels/cpu/filter/vectors.h"
#include "kernels/cpu/simd.h"
#include "kernels/filter.h"

/* A little under 1, to leave room for rounding. */
enum { CS_FIXED_ONE = 1 << 15, CS_FIXED_NORM = 32500, CS_MAX_SCREEN_BINS = 1024 };

/* A template's is conjugated. */
typedef struct {
    _Alignas(64) float values[2 * CS_MAX_SCREEN_BINS];
    float powers[CS_MAX_SCREEN_BINS];
} cs_white_band;

/* Weights come in pairs, for the real and the imaginary part. */
CS_INLINE void cs_whiten(const cs_complex *spectrum, const float *weights, float gain, int bins,
                         cs_white_band *restrict band) {
    for (int k = 0; k < bins; k++) {
        const float re = band->values[2 * k] = spectrum[k].re * (gain * weights[2 * k]);
        const float im = band->values[2 * k + 1] = spectrum[k].im * (gain * weights[2 * k + 1]);
        band->powers[k] = re * re + im * im;
    }
}

/* From the largest power of a group and the band's total; 0 if the band is not finite. */
CS_INLINE float cs_fixed_scale(float largest, float total) {
    return isfinite(total) ? CS_FIXED_NORM / sqrtf(CS_MAX(largest, 1e-20F)) : 0;
}

/* Real and imaginary parts alternate in `fixed`. */
CS_INLINE void cs_make_fixed(const cs_white_band *band, int bins, float scale,
                             int16_t *restrict fixed) {
    if (scale == 0) {
        memset(fixed, 0, 2 * bins * sizeof *fixed);
        return;
    }
    for (int i = 0; i < 2 * bins; i++)
        fixed[i] = (int32_t)(band->values[i] * scale + (CS_FIXED_ONE + 0.5F)) - CS_FIXED_ONE;
}

CS_INLINE int32_t cs_fixed_factor(double value) {
    const int rounded = (int)(value * CS_FIXED_ONE + (CS_FIXED_ONE + 0.5)) - CS_FIXED_ONE;
    return cs_double_short(CS_MIN(rounded, CS_FIXED_ONE - 1));
}

#endif
