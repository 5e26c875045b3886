/* The gate's unit of work: one warp finds the loudest of 512 samples of one pair, in half
 * precision, with no shared memory and no shuffles.
 *
 * Bins and samples are both counted in half-integers from their middle: bin 16 k1 + k2, with |k1|
 * < 16 and |k2| < 8, and sample j = j1 + 32 j2, with 0 < j1 < 16. The product's real and imaginary
 * parts are transformed apart, into R and I. That gives samples j and -j at once, as R + i I and
 * conj(R) + i conj(I), and lets both matrix products be real:
 *
 *     k1 -> j1   cosines x (sum of bins +-k1), and sines x (their difference)
 *     twiddle    by (j1 - 16) k2 / 512 of a turn
 *     k2 -> j2   [cosines; sines] of (j2 + 1/2) k2 / 16 of a turn, for both signs of j2 + 1/2
 *
 * A wider band is folded onto 512 bins, and a longer transform is several of these with the data
 * shifted by a fraction of a sample: its phases. */
#ifndef CS_KERNELS_CUDA_FILTER_GATE_TRANSFORM_CUH
#define CS_KERNELS_CUDA_FILTER_GATE_TRANSFORM_CUH

#include <math.h>

#include "kernels/cuda/filter/mma.cuh"
#include "kernels/cuda/filter/warp.cuh"
#include "kernels/filter.h"

#ifndef V_REAL
#define V_REAL 1
#endif

constexpr int CS_FOLD_BINS = 512, CS_MAX_FOLDS = 2, CS_MAX_PHASES = 8;
constexpr int CS_FOLD_QUADS = CS_FOLD_BINS / 4;

/* Samples come out this many times the SNR, which keeps them clear of subnormal numbers. Past an
 * SNR of 32 their power is infinite, and passes. */
constexpr float CS_GATE_SCALE = 8;
/* Thresholds are lowered by this share, several times the error relative to the loudest sample. */
constexpr float CS_GATE_ROUNDING = 0.004F;

/* Four bins. A fold is four quads a lane, stored quad by quad: negative k1 in the first two,
 * negative k2 in the even ones. */
struct __align__(16) cs_quad {
    cs_mma_tile re, im;
};

/* Which bin of its fold is the quad's element 0 to 3. */
__device__ __forceinline__ int cs_quad_bin(int quad, int lane, int element) {
    const int distance = 2 * (lane % 4) + 8 * (element / 2) + element % 2;
    return 16 * (quad < 2 ? 15 - distance : 16 + distance) + 8 * (quad % 2) + lane / 4;
}

/* A rotation as three shears, which is one operation fewer than a complex product. */
struct cs_rotation {
    half2 tangent, sine; /* -tan(angle / 2), sin(angle) */
};

/* One lane's. */
struct cs_gate_constants {
    cs_mma_matrix first_cosines, first_sines, second;
#if !V_REAL
    cs_mma_matrix second_im, second_minus_im;
#endif
    cs_rotation twiddles[2][2]; /* by half of k2, then of j1 */
};

struct cs_gate_tables {
    cs_gate_constants constants[CS_WARP];
    /* Conjugated. Phases are in bit-reversed order, so that a longer transform only adds some. */
    cs_quad shifts[CS_MAX_PHASES][CS_MAX_FOLDS * CS_FOLD_QUADS];
};

/* The part of the lag window that the transform is centred on, in samples. */
struct cs_gate_window {
    int middle;  /* sample 0 of the transform stands half a sample after this */
    float reach; /* no sample that counts is further from it, in any phase */

    static cs_gate_window of(const cs_peak_job &job, cs_filter_shape shape) {
        const float step = (float)shape.length / CS_FOLD_BINS;
        const float first = job.lag_begin / step - 2, last = job.lag_end / step + 1;
        const int middle = (int)floorf((first + last) / 2);
        return {middle, fmaxf(middle + 0.5F - first, last - middle - 0.5F)};
    }
};

/* Halves the samples far outside the window. Noise there then never passes, yet anything loud
 * enough to spoil the others' rounding still does. */
__device__ __forceinline__ void cs_mute_outside(cs_gate_constants &constants, float reach) {
    const int group = threadIdx.x % CS_WARP / 4;
#pragma unroll
    for (int i = 0; i < 4; i++) {
#if V_REAL
        const half2 factor = __float2half2_rn(32 * group > reach ? 0.5F : 1.0F);
#else
        const half2 factor = __float2half2_rn(32 * group + 16 * (i % 2) > reach ? 0.5F : 1.0F);
        constants.second_im.part[i] = __hmul2(constants.second_im.part[i], factor);
        constants.second_minus_im.part[i] = __hmul2(constants.second_minus_im.part[i], factor);
#endif
        constants.second.part[i] = __hmul2(constants.second.part[i], factor);
    }
}

/* a x conj(b) */
__device__ __forceinline__ cs_quad cs_quad_product(const cs_quad &a, const cs_quad &b) {
    cs_quad product;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const half2 re = b.re.part[i], im = b.im.part[i];
        product.re.part[i] = __hfma2(a.re.part[i], re, __hmul2(a.im.part[i], im));
        product.im.part[i] = __hfma2(__hneg2(a.re.part[i]), im, __hmul2(a.im.part[i], re));
    }
    return product;
}

/* sum + a x conj(b) */
__device__ __forceinline__ cs_quad cs_quad_product(const cs_quad &a, const cs_quad &b,
                                                   cs_quad sum) {
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const half2 re = b.re.part[i], im = b.im.part[i];
        sum.re.part[i] = __hfma2(a.re.part[i], re, __hfma2(a.im.part[i], im, sum.re.part[i]));
        sum.im.part[i] =
            __hfma2(__hneg2(a.re.part[i]), im, __hfma2(a.im.part[i], re, sum.im.part[i]));
    }
    return sum;
}

/* The sum and the difference of the folded product's bins +-k1, for one half of k2. */
template <int Folds>
__device__ __forceinline__ void cs_fold_product(const cs_quad (&data)[Folds][4],
                                                const cs_quad (&templ)[Folds][4], int half,
                                                cs_quad &sum, cs_quad &difference) {
    cs_quad negative = cs_quad_product(data[0][half], templ[0][half]);
#pragma unroll
    for (int fold = 1; fold < Folds; fold++)
        negative = cs_quad_product(data[fold][half], templ[fold][half], negative);
    sum = negative;
#pragma unroll
    for (int fold = 0; fold < Folds; fold++)
        sum = cs_quad_product(data[fold][2 + half], templ[fold][2 + half], sum);
    const half2 minus_two = __float2half2_rn(-2);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        difference.re.part[i] = __hfma2(minus_two, negative.re.part[i], sum.re.part[i]);
        difference.im.part[i] = __hfma2(minus_two, negative.im.part[i], sum.im.part[i]);
    }
}

/* k1 -> j1 and the twiddle, for one real signal and one half of k2. `columns` is by half of j1. */
__device__ __forceinline__ void cs_first_step(const cs_gate_constants &constants, cs_mma_tile sum,
                                              cs_mma_tile difference, int half,
                                              cs_quad (&columns)[2]) {
    const cs_mma_tile re = cs_mma(constants.first_cosines, sum);
    const cs_mma_tile im = cs_mma(constants.first_sines, difference);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const cs_rotation rotation = constants.twiddles[half][i];
        const half2 sheared = __hfma2(rotation.tangent, im.part[i], re.part[i]);
        columns[i].im.part[half] = __hfma2(rotation.sine, sheared, im.part[i]);
        columns[i].re.part[half] = __hfma2(rotation.tangent, columns[i].im.part[half], sheared);
    }
}

/* k2 -> j2 for one real signal; the parts are the two signs of j2 + 1/2. */
__device__ __forceinline__ cs_quad cs_second_step(const cs_gate_constants &constants,
                                                  const cs_quad &columns) {
#if V_REAL
    const cs_mma_tile re = cs_mma(constants.second, columns.re);
    const cs_mma_tile im = cs_mma(constants.second, columns.im);
    return {{{__hsub2(re.part[0], im.part[1]), __hadd2(re.part[0], im.part[1])}},
            {{__hadd2(im.part[0], re.part[1]), __hsub2(im.part[0], re.part[1])}}};
#else
    return {cs_mma(constants.second, columns.re, cs_mma(constants.second_minus_im, columns.im)),
            cs_mma(constants.second, columns.im, cs_mma(constants.second_im, columns.re))};
#endif
}

/* The larger power of samples j and -j: |R|^2 + |I|^2 + 2 |Im(R conj(I))|. */
__device__ __forceinline__ half2 cs_mirrored_power(const cs_quad &real, const cs_quad &imaginary,
                                                   int part) {
    const half2 a = real.re.part[part], b = real.im.part[part];
    const half2 c = imaginary.re.part[part], d = imaginary.im.part[part];
    const half2 squares = __hfma2(a, a, __hfma2(b, b, __hfma2(c, c, __hmul2(d, d))));
    const half2 cross = __hfma2(__hneg2(a), d, __hmul2(b, c));
    return __hfma2(__habs2(cross), __float2half2_rn(2), squares);
}

/* The lane's loudest power, twice over. As an integer it orders like the power, with NaN on top. */
template <int Folds>
__device__ __forceinline__ unsigned cs_loudest_sample(const cs_gate_constants &constants,
                                                      const cs_quad (&data)[Folds][4],
                                                      const cs_quad (&templ)[Folds][4]) {
    cs_quad real[2], imaginary[2];
#pragma unroll
    for (int half = 0; half < 2; half++) {
        cs_quad sum, difference;
        cs_fold_product(data, templ, half, sum, difference);
        cs_first_step(constants, sum.re, difference.re, half, real);
        cs_first_step(constants, sum.im, difference.im, half, imaginary);
    }
    half2 loudest[2];
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const cs_quad r = cs_second_step(constants, real[half]);
        const cs_quad i = cs_second_step(constants, imaginary[half]);
        loudest[half] = __hmax2_nan(cs_mirrored_power(r, i, 0), cs_mirrored_power(r, i, 1));
    }
    const half2 both = __hmax2_nan(loudest[0], loudest[1]);
    return cs_bits(__hmax2_nan(__low2half2(both), __high2half2(both)));
}

#endif
