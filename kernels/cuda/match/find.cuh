#ifndef CS_KERNELS_CUDA_MATCH_FIND_CUH
#define CS_KERNELS_CUDA_MATCH_FIND_CUH

#include "kernels/cuda/warp.cuh"
#include "kernels/match.h"

cs_status cs_cuda_find_matches(cs_device *device, const cs_match_job *job);

/* By the whole warp, in words of 8 bytes. */
template <typename Item> __device__ void cs_warp_copy(Item *to, const Item *from) {
    static_assert(sizeof(Item) % sizeof(uint64_t) == 0);
    for (int i = cs_lane(); i < (int)(sizeof(Item) / sizeof(uint64_t)); i += CS_WARP)
        reinterpret_cast<uint64_t *>(to)[i] = reinterpret_cast<const uint64_t *>(from)[i];
    __syncwarp();
}

#endif
