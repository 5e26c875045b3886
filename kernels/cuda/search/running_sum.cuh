#ifndef CS_KERNELS_CUDA_SEARCH_RUNNING_SUM_CUH
#define CS_KERNELS_CUDA_SEARCH_RUNNING_SUM_CUH

#include "kernels/cuda/search/steps.cuh"

static __device__ __forceinline__ float cs_add(float a, float b) {
    return a + b;
}

static __device__ __forceinline__ float cs_from_lane_below(float value, int distance) {
    const float other = __shfl_up_sync(CS_ALL_LANES, value, distance);
    return cs_lane() >= distance ? other : 0;
}

static __device__ __forceinline__ cs_complex cs_from_lane_below(cs_complex value, int distance) {
    return cs_make_complex(cs_from_lane_below(value.re, distance),
                           cs_from_lane_below(value.im, distance));
}

/* A block replaces each of `count` values in shared memory, and one more behind them, by the sum of
 * those before it, and returns the last. It waits for all its threads before and after. */
template <int Threads, typename Value>
__device__ __forceinline__ Value cs_running_sum(Value *values, int count) {
    __shared__ Value warp_sums[Threads / CS_WARP];
    /* An odd share keeps the threads in different banks. */
    const int share = (count / Threads + 1) | 1, begin = threadIdx.x * share;
    __syncthreads();
    Value sum = {};
    for (int i = begin; i < CS_MIN(begin + share, count); i++)
        sum = cs_add(sum, values[i]);
    for (int distance = 1; distance < CS_WARP; distance *= 2)
        sum = cs_add(sum, cs_from_lane_below(sum, distance));
    if (cs_lane() == CS_WARP - 1)
        warp_sums[threadIdx.x / CS_WARP] = sum;
    sum = cs_from_lane_below(sum, 1);
    __syncthreads();
    for (int warp = 0; warp < (int)threadIdx.x / CS_WARP; warp++)
        sum = cs_add(sum, warp_sums[warp]);
    for (int i = begin; i < CS_MIN(begin + share, count + 1); i++) {
        const Value own = i < count ? values[i] : Value{};
        values[i] = sum;
        sum = cs_add(sum, own);
    }
    __syncthreads();
    return values[count];
}

#endif
