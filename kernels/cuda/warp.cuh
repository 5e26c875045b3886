/* Warp-wide operations. Sums are taken in a fixed order, and every lane gets the result. */
#ifndef CS_KERNELS_CUDA_WARP_CUH
#define CS_KERNELS_CUDA_WARP_CUH

#include "base/numeric.h"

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

/* Over each `Lanes` neighbours. */
template <int Lanes = CS_WARP> static __device__ __forceinline__ float cs_warp_sum(float value) {
    for (int step = Lanes / 2; step > 0; step /= 2)
        value += __shfl_xor_sync(CS_ALL_LANES, value, step);
    return value;
}

template <int Lanes = CS_WARP>
static __device__ __forceinline__ cs_complex cs_warp_sum(cs_complex value) {
    return cs_make_complex(cs_warp_sum<Lanes>(value.re), cs_warp_sum<Lanes>(value.im));
}

static __device__ __forceinline__ float cs_warp_max(float value) {
    for (int step = CS_WARP / 2; step > 0; step /= 2)
        value = fmaxf(value, __shfl_xor_sync(CS_ALL_LANES, value, step));
    return value;
}

__device__ __forceinline__ unsigned cs_warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(CS_ALL_LANES, value);
#else
    for (int distance = CS_WARP / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(CS_ALL_LANES, value, distance));
    return value;
#endif
}

/* Clears the highest bit that is set, and returns its index. */
__device__ __forceinline__ unsigned cs_take_bit(unsigned &mask) {
    const unsigned index = CS_WARP - 1 - __clz(mask);
    mask ^= 1U << index;
    return index;
}

/* Gives neighbouring places in a list to the lanes that want one, with one addition to its count.
 */
template <typename Count>
__device__ __forceinline__ Count cs_claim_places(Count *count, bool wanted) {
    const unsigned lanes = __ballot_sync(CS_ALL_LANES, wanted), lane = threadIdx.x % CS_WARP;
    const Count first = lanes && lane == 0 ? atomicAdd(count, (Count)__popc(lanes)) : 0;
    return __shfl_sync(CS_ALL_LANES, first, 0) + __popc(lanes & ((1U << lane) - 1));
}

#endif
