/* What every CUDA file needs of the device: its stream, its size and error checks. */
#ifndef CS_KERNELS_CUDA_DEVICE_CUH
#define CS_KERNELS_CUDA_DEVICE_CUH

#include <cuda_runtime.h>

#include "kernels/backend.h"

#define CS_CUDA_TRY(call)                                                                          \
    do {                                                                                           \
        const cudaError_t error_ = (call);                                                         \
        if (error_ != cudaSuccess)                                                                 \
            return cs_fail(CS_FAILED, "CUDA: %s, in %s", cudaGetErrorString(error_), __func__);    \
    } while (0)

/* Selects the device's GPU for the calling thread, too. */
cudaStream_t cs_cuda_stream(cs_device *device);

const cudaDeviceProp &cs_cuda_properties(const cs_device *device);

/* Queues a kernel on the device's stream; an empty grid does nothing. */
template <typename... Parameters, typename... Arguments>
cs_status cs_launch(cs_device *device, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                    size_t shared_bytes, Arguments... arguments) {
    if (grid.x == 0 || grid.y == 0 || grid.z == 0)
        return CS_OK;
    kernel<<<grid, block, shared_bytes, cs_cuda_stream(device)>>>(arguments...);
    CS_CUDA_TRY(cudaGetLastError());
    return CS_OK;
}

#endif
