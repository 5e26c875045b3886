#ifndef CS_KERNELS_CUDA_FILTER_EARLY_LAUNCH_CUH
#define CS_KERNELS_CUDA_FILTER_EARLY_LAUNCH_CUH

#include "kernels/cuda/device.cuh"

#ifndef V_PDL
#define V_PDL 0
#endif

__device__ __forceinline__ void cs_let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900 && V_PDL
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ __forceinline__ void cs_wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900 && V_PDL
    cudaGridDependencySynchronize();
#endif
}

template <typename... Parameters, typename... Arguments>
cs_status cs_launch_early(cs_device *device, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                          size_t shared_bytes, Arguments... arguments) {
#if V_PDL
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {grid, block, shared_bytes, cs_cuda_stream(device), &early, 1};
    CS_CUDA_TRY(cudaLaunchKernelEx(&launch, kernel, arguments...));
    return CS_OK;
#else
    return cs_launch(device, kernel, grid, block, shared_bytes, arguments...);
#endif
}

#endif
