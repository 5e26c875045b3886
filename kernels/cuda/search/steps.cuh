/* The GPU's search kernels, as kernels/search.h describes them. */
#ifndef CS_KERNELS_CUDA_SEARCH_STEPS_CUH
#define CS_KERNELS_CUDA_SEARCH_STEPS_CUH

#include "kernels/cuda/device.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/search.h"

#define CS_DECLARE_CUDA_STEP(name) cs_##name##_step cs_cuda_##name;

CS_SEARCH_STEPS(CS_DECLARE_CUDA_STEP)

constexpr int CS_SEARCH_THREADS = 256;

/* One thread for each of `count` items; kernels skip those beyond it. */
template <typename Kernel, typename... Arguments>
cs_status cs_launch_threads(cs_device *device, Kernel kernel, int64_t count,
                            Arguments... arguments) {
    return cs_launch(device, kernel, (unsigned)cs_divide_up(count, CS_SEARCH_THREADS),
                     CS_SEARCH_THREADS, 0, arguments...);
}

template <typename Kernel, typename... Arguments>
cs_status cs_launch_warps(cs_device *device, Kernel kernel, int64_t count, Arguments... arguments) {
    return cs_launch_threads(device, kernel, count * CS_WARP, arguments...);
}

#endif
