/* The screen's last stage: one warp finds 8 close samples of a wide band, round one hit of the
 * stage before, in half precision.
 *
 * With bin 32 m + c, the sum over m is a matrix product, whose rows are the real and the imaginary
 * parts of the 8 samples. The sum over c follows in single precision. */
#ifndef CS_KERNELS_CUDA_FILTER_FOLLOW_UP_CUH
#define CS_KERNELS_CUDA_FILTER_FOLLOW_UP_CUH

#include "kernels/cuda/filter/screen_transform.cuh"

/* A part has as many quads as a fold: 16 of m by 32 of c. */
constexpr int CS_PART_BINS = 512, CS_FOLLOW_UP_PARTS = 3;
constexpr int CS_FOLLOW_UP_BINS = CS_FOLLOW_UP_PARTS * CS_PART_BINS;
constexpr int CS_FOLLOW_UP_LENGTH = 8 * CS_FOLD_BINS;

__device__ __forceinline__ int cs_part_m(int lane, int element) {
    return 2 * (lane % 4) + 8 * (element / 2) + element % 2;
}

/* Which bin of its part is the quad's element 0 to 3. */
__device__ __forceinline__ int cs_part_bin(int quad, int lane, int element) {
    return 32 * cs_part_m(lane, element) + 8 * quad + lane / 4;
}

/* A whole turn is 2^32. */
__device__ __forceinline__ cs_complex cs_fixed_phasor(unsigned turn) {
    const float angle = (float)(int)turn * (float)(2 * CS_PI * 0x1p-32);
    return {__cosf(angle), __sinf(angle)};
}

/* Each four lanes get the power of one sample, from hit - 3 to hit + 4. The pointers are to the
 * lane's first quads. */
__device__ __forceinline__ float cs_power_near(const cs_quad *data, const cs_quad *templ, int hit) {
    constexpr unsigned TURN_A_SAMPLE = (unsigned)(0x1p32 / CS_FOLLOW_UP_LENGTH + 0.5);
    const unsigned turn_a_bin = TURN_A_SAMPLE * (hit - 3 + cs_lane() / 4);
    cs_mma_tile sums[4] = {};
#pragma unroll
    for (int part = 0; part < CS_FOLLOW_UP_PARTS; part++) {
        cs_quad product[1][4], spectrum[1][4];
        cs_load_folds(data + part * CS_FOLD_QUADS, product);
        cs_load_folds(templ + part * CS_FOLD_QUADS, spectrum);
        cs_mma_matrix for_re, for_im;
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int bin = part * CS_PART_BINS + 32 * cs_part_m(cs_lane(), 2 * i);
            const cs_complex low = cs_fixed_phasor(turn_a_bin * bin);
            const cs_complex high = cs_fixed_phasor(turn_a_bin * (bin + 32));
            for_re.part[2 * i] = for_im.part[2 * i + 1] = __floats2half2_rn(low.re, high.re);
            for_re.part[2 * i + 1] = __floats2half2_rn(low.im, high.im);
            for_im.part[2 * i] = __floats2half2_rn(-low.im, -high.im);
        }
#pragma unroll
        for (int quad = 0; quad < 4; quad++) {
            const cs_quad both = cs_quad_product(product[0][quad], spectrum[0][quad]);
            sums[quad] = cs_mma(for_im, both.im, cs_mma(for_re, both.re, sums[quad]));
        }
    }
    /* The lane has c = 8 quad + 2 (lane % 4), and the next. */
    const cs_complex by_eight = cs_fixed_phasor(8 * turn_a_bin);
    cs_complex even = {}, odd = {};
#pragma unroll
    for (int quad = 3; quad >= 0; quad--) {
        const float2 re = __half22float2(sums[quad].part[0]),
                     im = __half22float2(sums[quad].part[1]);
        even = cs_add(cs_multiply(even, by_eight), {re.x, im.x});
        odd = cs_add(cs_multiply(odd, by_eight), {re.y, im.y});
    }
    const cs_complex own = cs_add(even, cs_multiply(odd, cs_fixed_phasor(turn_a_bin)));
    return cs_power(
        cs_warp_sum<4>(cs_multiply(own, cs_fixed_phasor(2 * (cs_lane() % 4) * turn_a_bin))));
}

#endif
