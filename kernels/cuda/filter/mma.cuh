/* One tensor-core product in half precision. With group = lane / 4 and slot = lane % 4, each lane
 * holds these pairs of neighbours:
 *
 *     matrix  16 x 16   part[i]: row group + 8 (i % 2), columns 2 slot + 8 (i / 2) and the next
 *     input   16 x 8    part[i]: rows 2 slot + 8 i and the next, column group
 *     result  16 x 8    part[i]: row group + 8 i, columns 2 slot and the next
 *
 * So two results side by side are, with no data moved, the matrix of another product. */
#ifndef CS_KERNELS_CUDA_FILTER_MMA_CUH
#define CS_KERNELS_CUDA_FILTER_MMA_CUH

#include <cuda_fp16.h>

struct __align__(16) cs_mma_matrix {
    half2 part[4];
};

struct __align__(8) cs_mma_tile {
    half2 part[2];
};

__device__ __forceinline__ unsigned cs_bits(half2 pair) {
    return reinterpret_cast<const unsigned &>(pair);
}

__device__ __forceinline__ half2 cs_halves(unsigned bits) {
    return reinterpret_cast<const half2 &>(bits);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800 && CUDART_VERSION < 12020
/* Toolkits before 12.2 lack it for these cards. */
__device__ __forceinline__ half2 __hmax2_nan(half2 a, half2 b) {
    const auto larger = [](float x, float y) { return isnan(x) || x > y ? x : y; };
    return __floats2half2_rn(larger(__low2float(a), __low2float(b)),
                             larger(__high2float(a), __high2float(b)));
}
#endif

/* matrix x input + sum */
__device__ __forceinline__ cs_mma_tile cs_mma(const cs_mma_matrix &matrix, cs_mma_tile input,
                                              cs_mma_tile sum) {
    unsigned upper = cs_bits(sum.part[0]), lower = cs_bits(sum.part[1]);
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, "
        "{%0,%1};"
        : "+r"(upper), "+r"(lower)
        : "r"(cs_bits(matrix.part[0])), "r"(cs_bits(matrix.part[1])), "r"(cs_bits(matrix.part[2])),
          "r"(cs_bits(matrix.part[3])), "r"(cs_bits(input.part[0])), "r"(cs_bits(input.part[1])));
#else
#pragma unroll
    for (int i = 0; i < 2; i++)
        asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
            : "+r"(upper), "+r"(lower)
            : "r"(cs_bits(matrix.part[2 * i])), "r"(cs_bits(matrix.part[2 * i + 1])),
              "r"(cs_bits(input.part[i])));
#endif
    return {{cs_halves(upper), cs_halves(lower)}};
}

__device__ __forceinline__ cs_mma_tile cs_mma(const cs_mma_matrix &matrix, cs_mma_tile input) {
    return cs_mma(matrix, input, {{cs_halves(0), cs_halves(0)}});
}

#endif
