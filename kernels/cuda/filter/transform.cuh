/* A block's product and inverse transform of one pair, in single precision.
 *
 * Length = Planes x 16 x 16, in three passes of 16 points a thread. Bin 256 a + 16 b + c goes to
 * lag plane + Planes (line + 16 i): the passes turn a into plane, b into line and c into i. The
 * second works in place, which saves a barrier. Every multiply-add is spelt out, so that each
 * kernel built from this rounds alike. */
#ifndef CS_KERNELS_CUDA_FILTER_TRANSFORM_CUH
#define CS_KERNELS_CUDA_FILTER_TRANSFORM_CUH

#include "base/numeric.h"

constexpr int CS_POINTS = 16; /* a thread */

/* exp(2 pi i step / 32) for steps below 16; folds to a constant. */
__device__ __forceinline__ cs_complex cs_root_of_32(int step) {
    constexpr float cosines[] = {1.0F,         0.980785280F, 0.923879533F,
                                 0.831469612F, 0.707106781F, 0.555570233F,
                                 0.382683432F, 0.195090322F, 0.0F};
    return step <= 8 ? cs_complex{cosines[step], cosines[8 - step]}
                     : cs_complex{-cosines[16 - step], cosines[step - 8]};
}

/* sum + a x b */
__device__ __forceinline__ cs_complex cs_multiply_add(cs_complex a, cs_complex b, cs_complex sum) {
    return {fmaf(a.re, b.re, fmaf(-a.im, b.im, sum.re)),
            fmaf(a.re, b.im, fmaf(a.im, b.re, sum.im))};
}

/* even +- factor x odd, in six operations. */
__device__ __forceinline__ void cs_butterfly(cs_complex factor, cs_complex &even, cs_complex &odd) {
    const cs_complex sum = cs_multiply_add(factor, odd, even);
    odd = {fmaf(2, even.re, -sum.re), fmaf(2, even.im, -sum.im)};
    even = sum;
}

/* The butterflies of a plain transform; with Half, the upper half of its input is zero. */
template <bool Half> struct cs_plain_butterflies {
    __device__ __forceinline__ void operator()(int size, int j, cs_complex &even,
                                               cs_complex &odd) const {
        if (Half && size == 2) {
            odd = even;
        } else if (j == 0 || 4 * j == size) {
            const cs_complex turned = j == 0 ? odd : cs_complex{-odd.im, odd.re};
            odd = {even.re - turned.re, even.im - turned.im};
            even = cs_add(even, turned);
        } else {
            cs_butterfly(cs_root_of_32(32 / size * j), even, odd);
        }
    }
};

/* The butterflies of a 16-point transform whose input n is first multiplied by w^n, where w is
 * roots[step]. Taking w into them needs 8 factors where the input would need 15. */
template <int Length> struct cs_twiddled_butterflies {
    cs_complex factors[8];

    template <typename Roots> __device__ cs_twiddled_butterflies(Roots roots, int step) {
#pragma unroll
        for (int size = 2; size <= 16; size *= 2)
#pragma unroll
            for (int j = 0; j < (size + 3) / 4; j++)
                factors[size / 4 + j] = roots[16 / size * step + Length / size * j];
    }

    __device__ __forceinline__ void operator()(int size, int j, cs_complex &even,
                                               cs_complex &odd) const {
        const bool turned = size > 2 && j >= size / 4;
        const cs_complex factor = factors[turned ? j : size / 4 + j];
        cs_butterfly(turned ? cs_complex{-factor.im, factor.re} : factor, even, odd);
    }
};

/* Decimation in time, unrolled into registers. */
template <int Size, int Stride = 1, typename Butterflies>
__device__ __forceinline__ void cs_small_transform(const cs_complex *input, cs_complex *output,
                                                   const Butterflies &butterflies) {
    if constexpr (Size == 1) {
        output[0] = input[0];
    } else {
        cs_small_transform<Size / 2, 2 * Stride>(input, output, butterflies);
        cs_small_transform<Size / 2, 2 * Stride>(input + Stride, output + Size / 2, butterflies);
#pragma unroll
        for (int j = 0; j < Size / 2; j++)
            butterflies(Size, j, output[j], output[j + Size / 2]);
    }
}

/* Shared memory, padded so that no pass has bank conflicts. */
constexpr int CS_LINE_PITCH = 18, CS_PLANE_PITCH = 16 * CS_LINE_PITCH + 2;

__host__ __device__ constexpr size_t cs_transform_bytes(int length) {
    return length / 256 * CS_PLANE_PITCH * sizeof(cs_complex);
}

__device__ __forceinline__ cs_complex cs_fused_multiply(cs_complex a, cs_complex b) {
    return {fmaf(a.re, b.re, __fmul_rn(-a.im, b.im)), fmaf(a.re, b.im, __fmul_rn(a.im, b.re))};
}

/* With Half, only the first Length / 2 bins of a row are read. */
template <int Length, bool Half> class cs_pair_transform {
  public:
    static constexpr int threads = Length / CS_POINTS, bins = Half ? Length / 2 : Length;

    /* roots[k] is exp(2 pi i k / Length). */
    template <typename Roots>
    __device__ cs_pair_transform(Roots roots, cs_complex *shared)
        : shared(shared), second(roots, 16 * (threadIdx.x / 16)), third(roots, lag(0)) {
    }

    /* Of z[i]. */
    static __device__ int lag(int i) {
        return threadIdx.x + threads * i;
    }

    /* Rows are `pitch` bins apart. A barrier must come between two calls. */
    __device__ __forceinline__ void run(const cs_complex *data, int row, const cs_complex *spectra,
                                        int templ, int pitch, cs_complex (&z)[CS_POINTS]) {
        /* Runs of pairs share their data row, which then stays in registers. */
        if (!holds || row != held_row)
            hold(start_of(data, row, pitch));
        held_row = row;
        const float2 *start = start_of(spectra, templ, pitch);
        transform(
            [&](int index, int a) {
                const float2 d = held[index][a], t = __ldg(&start[threads * index + 256 * a]);
                return cs_fused_multiply({d.x, d.y}, {t.x, -t.y});
            },
            z);
    }

    /* Transforms value_of(bin) instead of a product. */
    template <typename Value>
    __device__ __forceinline__ void run(Value value_of, cs_complex (&z)[CS_POINTS]) {
        transform(
            [&](int index, int a) { return value_of(first_column() + threads * index + 256 * a); },
            z);
    }

  private:
    static constexpr int planes = Length / 256;
    /* The first pass has 256 columns of `planes` points. With 32, two threads share a column: one
     * makes the even planes and one the odd. */
    static constexpr bool split = planes > CS_POINTS;
    static constexpr int radix = split ? CS_POINTS : planes, columns = CS_POINTS / radix;
    static constexpr int inputs = bins / 256; /* of a column */
    static constexpr bool holds = columns * inputs <= CS_POINTS;

    cs_complex *shared;
    cs_twiddled_butterflies<Length> second;
    cs_twiddled_butterflies<Length> third;
    int held_row = -1;
    float2 held[columns][inputs];

    static __device__ int first_column() {
        return split ? threadIdx.x % 256 : threadIdx.x;
    }

    static __device__ const float2 *start_of(const cs_complex *rows, int row, int pitch) {
        return reinterpret_cast<const float2 *>(rows) + first_column() + (int64_t)row * pitch;
    }

    __device__ __forceinline__ void hold(const float2 *start) {
#pragma unroll
        for (int index = 0; index < columns; index++)
#pragma unroll
            for (int a = 0; a < inputs; a++)
                held[index][a] = __ldg(&start[threads * index + 256 * a]);
    }

    /* Turns 32 points into the 16 whose transform is this thread's half of theirs. */
    static __device__ __forceinline__ void take_half(cs_complex *points) {
        const bool odd = threadIdx.x >= 256;
#pragma unroll
        for (int a = 0; a < CS_POINTS && !Half; a++) {
            const float sign = odd ? -1 : 1;
            points[a] = {fmaf(sign, points[a + CS_POINTS].re, points[a].re),
                         fmaf(sign, points[a + CS_POINTS].im, points[a].im)};
        }
        if (odd)
#pragma unroll
            for (int a = 1; a < CS_POINTS; a++)
                points[a] = cs_fused_multiply(cs_root_of_32(a), points[a]);
    }

    template <typename Point>
    __device__ __forceinline__ void transform(Point point_of, cs_complex (&z)[CS_POINTS]) {
        first_pass(point_of);
        __syncthreads();
        second_pass();
        __syncthreads();
        third_pass(z);
    }

    template <typename Point> __device__ __forceinline__ void first_pass(Point point_of) {
#pragma unroll
        for (int index = 0; index < columns; index++) {
            const int column = first_column() + threads * index;
            cs_complex points[planes] = {}, result[radix];
#pragma unroll
            for (int a = 0; a < inputs; a++)
                points[a] = point_of(index, a);
            if constexpr (split)
                take_half(points);
            cs_small_transform<radix>(points, result, cs_plain_butterflies<(Half && !split)>());
            cs_complex *to = shared + column / 16 * CS_LINE_PITCH + column % 16;
#pragma unroll
            for (int j = 0; j < radix; j++)
                to[(split ? 2 * j + threadIdx.x / 256 : j) * CS_PLANE_PITCH] = result[j];
        }
    }

    __device__ __forceinline__ void second_pass() {
        cs_complex *column = shared + threadIdx.x / 16 * CS_PLANE_PITCH + threadIdx.x % 16;
        cs_complex points[CS_POINTS], result[CS_POINTS];
#pragma unroll
        for (int b = 0; b < CS_POINTS; b++)
            points[b] = column[b * CS_LINE_PITCH];
        cs_small_transform<CS_POINTS>(points, result, second);
#pragma unroll
        for (int line = 0; line < CS_POINTS; line++)
            column[line * CS_LINE_PITCH] = result[line];
    }

    __device__ __forceinline__ void third_pass(cs_complex (&z)[CS_POINTS]) {
        const float4 *line = reinterpret_cast<const float4 *>(
            shared + threadIdx.x % planes * CS_PLANE_PITCH + threadIdx.x / planes * CS_LINE_PITCH);
        cs_complex points[CS_POINTS];
#pragma unroll
        for (int c = 0; c < CS_POINTS; c += 2) {
            const float4 two = line[c / 2];
            points[c] = {two.x, two.y};
            points[c + 1] = {two.z, two.w};
        }
        cs_small_transform<CS_POINTS>(points, z, third);
    }
};

#endif
