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

/* Clears the highest of a word's marks, and returns its index. */
__device__ __forceinline__ unsigned cs_take_mark(unsigned &marked) {
    const unsigned index = CS_WARP - 1 - __clz(marked);
    marked ^= 1U << index;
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
