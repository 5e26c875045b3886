#include "kernels/backend.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/log.h"

#ifndef CS_HAVE_CUDA
int cs_gpu_count(void) {
    return 0;
}

cs_status cs_cuda_check(int gpu_index, bool *absent) {
    (void)gpu_index;
    *absent = true;
    return cs_fail(CS_BAD_INPUT, "this build has no GPU support; rebuild with the CUDA toolkit's "
                                 "nvcc on PATH");
}

cs_status cs_cuda_open(const cs_device_request *request, cs_device *device) {
    (void)device;
    return cs_cuda_check(request->gpu_index, &(bool){false});
}
#endif

static cs_status choose_kind(const cs_device_request *request, cs_device_kind *kind) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    bool absent = false;
    *kind = CS_DEVICE_CPU;
    if (request->kind == CS_DEVICE_CPU)
        return CS_OK;
    if (cs_cuda_check(request->gpu_index, &absent) == CS_OK)
        *kind = CS_DEVICE_GPU;
    else if (request->kind == CS_DEVICE_GPU)
        return cs_fail(CS_BAD_INPUT, "--device gpu: %s, or use --device cpu", cs_error_message());
    else if (!absent && !atomic_flag_test_and_set(&warned))
        cs_warn("using the CPU, because %s", cs_error_message());
    return CS_OK;
}

cs_status cs_device_open(const cs_device_request *request, cs_device **device) {
    cs_device_kind kind = CS_DEVICE_CPU;
    CS_TRY(choose_kind(request, &kind));
    cs_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cs_fail(CS_FAILED, "out of memory");
    opened->kind = kind;
    opened->threads = request->threads > 0 ? request->threads : omp_get_max_threads();
    const cs_status status =
        kind == CS_DEVICE_GPU ? cs_cuda_open(request, opened) : cs_cpu_open(request, opened);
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
