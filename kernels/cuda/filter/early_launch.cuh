/* From compute capability 9.0, a kernel can be launched and set itself up while the one before it
 * still runs. That hides a few microseconds each, which is much of a small job. */
#ifndef CS_KERNELS_CUDA_FILTER_EARLY_LAUNCH_CUH
#define CS_KERNELS_CUDA_FILTER_EARLY_LAUNCH_CUH

#include "kernels/cuda/device.cuh"

__device__ __forceinline__ void cs_let_next_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* A kernel that may start early calls this before it touches what the last one reads or writes. */
__device__ __forceinline__ void cs_wait_for_last() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* As cs_launch. A kernel that was compiled for an older GPU would not wait, so it starts as usual.
 */
template <typename... Parameters, typename... Arguments>
cs_status cs_launch_early(cs_device *device, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                          size_t shared_bytes, Arguments... arguments) {
    const cudaStream_t stream = cs_cuda_stream(device);
    static const bool waits = [&] {
        cudaFuncAttributes compiled;
        return cudaFuncGetAttributes(&compiled, kernel) == cudaSuccess && compiled.ptxVersion >= 90;
    }();
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const unsigned attributes = waits && cs_cuda_properties(device).major >= 9;
    const cudaLaunchConfig_t launch = {grid, block, shared_bytes, stream, &early, attributes};
    if (grid.x > 0)
        CS_CUDA_TRY(cudaLaunchKernelEx(&launch, kernel, arguments...));
    return CS_OK;
}

#endif
