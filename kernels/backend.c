#include "kernels/backend.h"

#include <omp.h>
#include <stdlib.h>

#ifndef CS_HAVE_CUDA
int cs_gpu_count(void) {
    return 0;
}

cs_status cs_cuda_open(const cs_device_request *request, cs_device *device) {
    (void)request;
    (void)device;
    return cs_fail(CS_BAD_INPUT, "--device gpu: this build has no GPU support; rebuild with the "
                                 "CUDA toolkit's nvcc on PATH, or use --device cpu");
}
#endif

cs_status cs_device_open(const cs_device_request *request, cs_device **device) {
    cs_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cs_fail(CS_FAILED, "out of memory");
    const bool gpu =
        request->kind == CS_DEVICE_GPU || (request->kind == CS_DEVICE_AUTO && cs_gpu_count() > 0);
    opened->kind = gpu ? CS_DEVICE_GPU : CS_DEVICE_CPU;
    opened->threads = request->threads > 0 ? request->threads : omp_get_max_threads();
    const cs_status status = gpu ? cs_cuda_open(request, opened) : cs_cpu_open(request, opened);
    if (status != CS_OK) {
        cs_device_close(opened);
        return status;
    }
    if (request->memory_limit > 0)
        opened->memory_limit = CS_MIN(opened->memory_limit, request->memory_limit);
    *device = opened;
    return CS_OK;
}

void cs_device_close(cs_device *device) {
    if (device && device->state)
        device->ops->close(device);
    free(device);
}
