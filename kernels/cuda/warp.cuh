/* Sums and maxima across a whole warp, in a fixed order; every lane gets the result. */
#ifndef CS_KERNELS_CUDA_WARP_CUH
#define CS_KERNELS_CUDA_WARP_CUH

#include "kernels/numeric.h"

constexpr int CS_WARP = 32;
constexpr unsigned CS_ALL_LANES = 0xffffffffu;

static __device__ __forceinline__ int cs_lane() {
    return threadIdx.x % CS_WARP;
}

/* Among all the warps of a one-dimensional grid. */
static __device__ __forceinline__ int64_t cs_warp_index() {
    return (int64_t)blockIdx.x * (blockDim.x / CS_WARP) + threadIdx.x / CS_WARP;
}

static __device__ __forceinline__ int64_t cs_thread_index() {
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ float cs_warp_sum(float value) {
    for (int step = CS_WARP / 2; step > 0; step /= 2)
        value += __shfl_xor_sync(CS_ALL_LANES, value, step);
    return value;
}

static __device__ __forceinline__ cs_complex cs_warp_sum(cs_complex value) {
    return cs_make_complex(cs_warp_sum(value.re), cs_warp_sum(value.im));
}

static __device__ __forceinline__ float cs_warp_max(float value) {
    for (int step = CS_WARP / 2; step > 0; step /= 2)
        value = fmaxf(value, __shfl_xor_sync(CS_ALL_LANES, value, step));
    return value;
}

/* The sum over this lane and those before it. */
static __device__ __forceinline__ float cs_warp_running_sum(float value) {
    for (int step = 1; step < CS_WARP; step *= 2) {
        const float earlier = __shfl_up_sync(CS_ALL_LANES, value, step);
        value += cs_lane() >= step ? earlier : 0;
    }
    return value;
}

#endif
