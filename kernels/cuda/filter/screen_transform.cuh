/* The screen's unit of work: one warp finds the loudest of 496 samples of one pair, in half
 * precision, with no shared memory and no shuffles.
 *
 * 496 is 31 x 16. The factors are coprime, so with bin (16 k1 + 31 k2) mod 496 the transform is one
 * of 31 points and one of 16 with no twiddles between them (Good and Thomas), and the first matrix
 * product feeds the second as it stands. Both matrices are real, at half the cost of complex ones,
 * since outputs j and -j share their cosine and sine terms:
 *
 *     k1 -> +-j1   cosines x (sum of bins +-k1) +- i sines x (their difference), for 0 <= j1 < 16
 *     k2 -> +-j2   (cosines +- i sines) x that, for j2 = 1/2 to 15/2
 *
 * The half in j2 gives every output a partner; packing undoes it. A wider band is folded onto 496
 * bins, and a longer transform is several of these with the data shifted by a fraction of a sample:
 * its phases. */
#ifndef CS_KERNELS_CUDA_FILTER_SCREEN_TRANSFORM_CUH
#define CS_KERNELS_CUDA_FILTER_SCREEN_TRANSFORM_CUH

#include "kernels/cuda/filter/mma.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/filter.h"

constexpr int CS_FOLD_BINS = 31 * 16, CS_MAX_FOLDS = 2, CS_MAX_PHASES = 4;
constexpr int CS_FOLD_QUADS = 4 * CS_WARP, CS_WIDE_QUADS = CS_MAX_FOLDS * CS_FOLD_QUADS;

/* Samples come out this many times the SNR, which keeps them clear of subnormal numbers. Past an
 * SNR of 32 their power is infinite, and passes. */
constexpr float CS_SCREEN_SCALE = 8;
/* Thresholds are lowered by this share, several times the error relative to the loudest sample. */
constexpr float CS_SCREEN_ROUNDING = 0.004F;

/* A sample outside the lag window counts only from this SNR. Whatever is loud enough to spoil the
 * others' rounding then passes the pair by itself, so the allowance holds beside any glitch. */
constexpr float CS_SCREEN_OUTSIDE_SNR = 9;

/* Four complex values. A fold is four quads a lane, stored quad by quad: negative k1 in the first
 * two, k2 below 8 in the even ones. */
struct __align__(16) cs_quad {
    cs_mma_tile re, im;
};

__device__ __forceinline__ cs_quad cs_quad_of(uint4 bits) {
    return {{{cs_halves(bits.x), cs_halves(bits.y)}}, {{cs_halves(bits.z), cs_halves(bits.w)}}};
}

template <int Folds>
__device__ __forceinline__ void cs_load_folds(const cs_quad *first, cs_quad (&quads)[Folds][4]) {
#pragma unroll
    for (int i = 0; i < 4 * Folds; i++)
        quads[i / 4][i % 4] =
            cs_quad_of(__ldg(reinterpret_cast<const uint4 *>(first + i * CS_WARP)));
}

__device__ __forceinline__ int cs_quad_k2(int quad, int lane) {
    return 8 * (quad % 2) + lane / 4;
}

/* Which bin of its fold is the quad's element 0 to 3; none, -1, for the negative of k1 = 0. */
__device__ __forceinline__ int cs_quad_bin(int quad, int lane, int element) {
    const int distance = 2 * (lane % 4) + 8 * (element / 2) + element % 2;
    if (quad < 2 && distance == 0)
        return -1;
    return (16 * (quad < 2 ? 31 - distance : distance) + 31 * cs_quad_k2(quad, lane)) %
           CS_FOLD_BINS;
}

/* Which of the 496 samples is element 0 to 3 of a tile of results. */
__device__ __forceinline__ int cs_result_sample(bool minus_j1, bool minus_j2, int lane,
                                                int element) {
    const int row = lane / 4 + 8 * (element / 2), column = 2 * (lane % 4) + element % 2;
    const int j1 = minus_j1 ? (31 - row) % 31 : row, j2 = minus_j2 ? 15 - column : column;
    return j1 + 31 * ((j1 - j2) & 15);
}

/* One lane's parts. */
struct cs_screen_constants {
    cs_mma_matrix first_cosines, first_sines;
    cs_mma_tile second_cosines, second_sines, second_minus_sines;
    cs_mma_tile penalties[2][2]; /* added to the powers, by the signs of j1 and j2 */
};

struct cs_screen_tables {
    cs_screen_constants constants[CS_WARP];
    /* Conjugated, and times the stage's weights. Phases are in bit-reversed order, so that a longer
     * transform only adds some. */
    cs_quad shifts[CS_MAX_SCREEN_STAGES][CS_MAX_PHASES][CS_WIDE_QUADS];
};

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

/* sign x (a - b), from a and a + b. */
__device__ __forceinline__ cs_mma_tile cs_mirror(cs_mma_tile a, cs_mma_tile sum, int sign = 1) {
    const half2 two = __float2half2_rn(2.0F * sign);
#pragma unroll
    for (int i = 0; i < 2; i++)
        a.part[i] = __hfma2(two, a.part[i], sign > 0 ? __hneg2(sum.part[i]) : sum.part[i]);
    return a;
}

/* 16 of j1 by 16 of k2. */
struct cs_half_done {
    cs_mma_matrix re, im;
};

/* The product and k1 -> j1, for one half of k2. `result` is by sign of j1. */
template <int Folds>
__device__ __forceinline__ void
cs_first_step(const cs_screen_constants &constants, const cs_quad (&data)[Folds][4],
              const cs_quad (&templ)[Folds][4], int half, cs_half_done (&result)[2]) {
    cs_quad negative = cs_quad_product(data[0][half], templ[0][half]);
#pragma unroll
    for (int fold = 1; fold < Folds; fold++)
        negative = cs_quad_product(data[fold][half], templ[fold][half], negative);
    cs_quad sum = negative;
#pragma unroll
    for (int fold = 0; fold < Folds; fold++)
        sum = cs_quad_product(data[fold][2 + half], templ[fold][2 + half], sum);
    const cs_quad i_difference = {cs_mirror(negative.im, sum.im),
                                  cs_mirror(negative.re, sum.re, -1)};
    const cs_quad odd = {cs_mma(constants.first_sines, i_difference.re),
                         cs_mma(constants.first_sines, i_difference.im)};
    const cs_quad plus = {cs_mma(constants.first_cosines, sum.re, odd.re),
                          cs_mma(constants.first_cosines, sum.im, odd.im)};
    const cs_quad minus = {cs_mirror(odd.re, plus.re, -1), cs_mirror(odd.im, plus.im, -1)};
#pragma unroll
    for (int i = 0; i < 2; i++) {
        result[0].re.part[2 * half + i] = plus.re.part[i];
        result[0].im.part[2 * half + i] = plus.im.part[i];
        result[1].re.part[2 * half + i] = minus.re.part[i];
        result[1].im.part[2 * half + i] = minus.im.part[i];
    }
}

__device__ __forceinline__ cs_mma_tile cs_quad_power(const cs_quad &z, cs_mma_tile penalty) {
    const auto power = [&](int i) {
        return __hfma2(z.re.part[i], z.re.part[i],
                       __hfma2(z.im.part[i], z.im.part[i], penalty.part[i]));
    };
    return {{power(0), power(1)}};
}

/* k2 -> j2. The powers are by sign of j2. */
__device__ __forceinline__ void cs_second_step(const cs_screen_constants &constants,
                                               const cs_half_done &rows,
                                               const cs_mma_tile (&penalties)[2],
                                               cs_mma_tile (&powers)[2]) {
    const cs_quad even = {cs_mma(rows.re, constants.second_cosines),
                          cs_mma(rows.im, constants.second_cosines)};
    const cs_quad plus = {cs_mma(rows.im, constants.second_minus_sines, even.re),
                          cs_mma(rows.re, constants.second_sines, even.im)};
    const cs_quad minus = {cs_mirror(even.re, plus.re), cs_mirror(even.im, plus.im)};
    powers[0] = cs_quad_power(plus, penalties[0]);
    powers[1] = cs_quad_power(minus, penalties[1]);
}

/* Of the lane's samples, by the signs of j1 and j2. */
template <int Folds>
__device__ __forceinline__ void
cs_sample_powers(const cs_screen_constants &constants, const cs_quad (&data)[Folds][4],
                 const cs_quad (&templ)[Folds][4], cs_mma_tile (&powers)[2][2]) {
    cs_half_done rows[2];
    cs_first_step(constants, data, templ, 0, rows);
    cs_first_step(constants, data, templ, 1, rows);
    cs_second_step(constants, rows[0], constants.penalties[0], powers[0]);
    cs_second_step(constants, rows[1], constants.penalties[1], powers[1]);
}

/* The lane's loudest power is one of the two. */
template <int Folds>
__device__ __forceinline__ half2 cs_loudest_samples(const cs_screen_constants &constants,
                                                    const cs_quad (&data)[Folds][4],
                                                    const cs_quad (&templ)[Folds][4]) {
    cs_mma_tile powers[2][2];
    cs_sample_powers(constants, data, templ, powers);
    half2 loudest = powers[0][0].part[0];
#pragma unroll
    for (int i = 1; i < 8; i++)
        loudest = __hmax2_nan(loudest, powers[i / 4][i / 2 % 2].part[i % 2]);
    return loudest;
}

/* The loudest power, twice over. As an integer it orders like a power above 0, with NaN on top. */
__device__ __forceinline__ int cs_loudest_in_warp(half2 powers) {
    const int power = (int)cs_bits(__hmax2_nan(__low2half2(powers), __high2half2(powers)));
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(CS_ALL_LANES, power);
#else
    return (int)cs_warp_max((unsigned)max(power, 0));
#endif
}

/* A mask of the lane's samples whose powers are not under the limit, for cs_take_sample. */
__device__ __forceinline__ unsigned cs_samples_reaching(const cs_screen_constants &constants,
                                                        const cs_quad (&data)[1][4],
                                                        const cs_quad (&templ)[1][4], float limit) {
    cs_mma_tile powers[2][2];
    cs_sample_powers(constants, data, templ, powers);
    const half2 limits = __half2half2(__float2half_rd(limit));
    unsigned mask = 0;
#pragma unroll
    for (int i = 0; i < 8; i++)
        mask |= __hgeu2_mask(powers[i / 4][i / 2 % 2].part[i % 2], limits) & 0x10001U << i;
    constexpr unsigned FIRST_ROW_OF_MINUS_J1 = 0x500050; /* there, j1 = 0 comes again */
    return cs_lane() < 4 ? mask & ~FIRST_ROW_OF_MINUS_J1 : mask;
}

__device__ __forceinline__ int cs_take_sample(unsigned &mask) {
    const int bit = (int)cs_take_bit(mask);
    return cs_result_sample(bit & 4, bit & 2, cs_lane(), bit % 2 * 2 + bit / 16);
}

#endif
