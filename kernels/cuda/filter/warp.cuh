/* Warp-wide operations, in the form that each GPU generation has. */
#ifndef CS_KERNELS_CUDA_FILTER_WARP_CUH
#define CS_KERNELS_CUDA_FILTER_WARP_CUH

constexpr int CS_WARP = 32;
constexpr unsigned CS_ALL_LANES = 0xffffffffU;

__device__ __forceinline__ unsigned cs_warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(CS_ALL_LANES, value);
#else
    for (int distance = CS_WARP / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(CS_ALL_LANES, value, distance));
    return value;
#endif
}

#endif
