/* Exponentials to about 1e-6 without branches or library calls, so that CPU loops vectorise. */
#ifndef CS_KERNELS_SHARED_FAST_MATH_H
#define CS_KERNELS_SHARED_FAST_MATH_H

#include <math.h>

#include "base/numeric.h"

#define CS_TURN 6.283185307f

/* Before a short loop, so that what it works out from its index is constant. */
#ifdef __CUDA_ARCH__
#define CS_UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define CS_UNROLLED
#else
#define CS_UNROLLED _Pragma("GCC unroll 16")
#endif

/* For |x| < 2^22. */
CS_INLINE float cs_nearest(float x) {
    return (x + 0x1.8p23f) - 0x1.8p23f;
}

/* For exponents from -126 to 127. */
CS_INLINE float cs_power_of_two(int32_t exponent) {
    const union {
        int32_t bits;
        float value;
    } power = {(exponent + 127) * (1 << 23)};
    return power.value;
}

CS_INLINE float cs_exp(float x) {
#ifdef __CUDA_ARCH__
    return __expf(x);
#else
    const float bounded = CS_MIN(CS_MAX(x, -80.0f), 80.0f);
    const float doublings = cs_nearest(bounded * 1.442695041f);
    const float r = bounded - doublings * 0.6931471806f;
    const float tail = 1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f));
    return cs_power_of_two((int32_t)doublings) *
           (1 + r * (1 + r * (0.5f + r * (1 / 6.0f + r * tail))));
#endif
}

/* exp(2 pi i turns) */
CS_INLINE cs_complex cs_phasor(float turns) {
    const float angle = CS_TURN * (turns - cs_nearest(turns));
#ifdef __CUDA_ARCH__
    return cs_make_complex(__cosf(angle), __sinf(angle));
#else
    /* Taylor series of half the angle, squared. */
    const float y = 0.5f * angle, s = y * y;
    const float sine_tail = -1 / 5040.0f + s * (1 / 362880.0f - s * (1 / 39916800.0f));
    const float cosine_tail = -1 / 720.0f + s * (1 / 40320.0f - s * (1 / 3628800.0f));
    const float sine = y * (1 + s * (-1 / 6.0f + s * (1 / 120.0f + s * sine_tail)));
    const float cosine = 1 + s * (-0.5f + s * (1 / 24.0f + s * cosine_tail));
    return cs_make_complex(1 - 2 * sine * sine, 2 * sine * cosine);
#endif
}

/* exp(i angle), for angles up to about 0.9. */
CS_INLINE cs_complex cs_small_rotation(float angle) {
#ifdef __CUDA_ARCH__
    return cs_make_complex(__cosf(angle), __sinf(angle));
#else
    const float s = angle * angle;
    return cs_make_complex(
        1 + s * (-0.5f + s * (1 / 24.0f + s * (-1 / 720.0f + s * (1 / 40320.0f)))),
        angle * (1 + s * (-1 / 6.0f + s * (1 / 120.0f - s * (1 / 5040.0f)))));
#endif
}

/* A time within a segment, held so that its phase at any bin is exact without double precision:
 * sample / (2 x samples) = high / 2^32 + low. */
typedef struct {
    uint32_t high;
    float low;
} cs_instant;

CS_INLINE cs_instant cs_instant_of(int32_t sample, int32_t samples) {
    const uint64_t scaled = (uint64_t)sample << 31;
    const cs_instant instant = {(uint32_t)(scaled / (uint64_t)samples),
                                (float)(scaled % (uint64_t)samples) / (float)samples * 0x1p-32f};
    return instant;
}

/* The phase in turns at half_bins / 2. */
CS_INLINE float cs_instant_turns(cs_instant instant, int32_t half_bins) {
    return (float)(int32_t)(instant.high * (uint32_t)half_bins) * 0x1p-32f +
           instant.low * (float)half_bins;
}

#endif
