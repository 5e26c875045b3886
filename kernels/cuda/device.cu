#include "kernels/cuda/device.cuh"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/backend.h"
#include "kernels/condition.h"
#include "kernels/cuda/fft.cuh"
#include "kernels/filter.h"
#include "kernels/follow.h"
#include "kernels/match.h"
#include "kernels/search.h"

namespace {

struct cuda_state {
    int index;
    cudaDeviceProp properties;
    char variant[16];
    cudaStream_t stream;
    cs_cuda_fft_cache ffts;
    cs_pool pool;
    cudaEvent_t *events;
    int event_count, time_count;
};

cuda_state *state_of(const cs_device *device) {
    return static_cast<cuda_state *>(device->state);
}

void close_gpu(cs_device *device) {
    cuda_state *state = state_of(device);
    cs_cuda_fft_release(&state->ffts);
    for (int i = 0; i < state->event_count; i++)
        cudaEventDestroy(state->events[i]);
    if (state->stream)
        cudaStreamDestroy(state->stream);
    cs_pool_release(&state->pool);
    free(state);
}

cs_status allocate(cs_device *device, cs_memory_kind kind, size_t bytes, void **memory) {
    cs_cuda_stream(device);
    const cudaError_t error = kind == CS_MEMORY_DEVICE
                                  ? cudaMalloc(memory, bytes)
                                  : cudaHostAlloc(memory, bytes, cudaHostAllocMapped);
    if (error == cudaSuccess)
        return CS_OK;
    cudaGetLastError();
    return cs_fail(CS_FAILED,
                   "%s could not give %.0f MB more (%s); where the GPU is shared, set "
                   "--memory-limit to this job's share",
                   device->name, bytes / 1e6, cudaGetErrorString(error));
}

void release(cs_device *device, cs_memory_kind kind, void *memory) {
    cudaStreamSynchronize(cs_cuda_stream(device));
    if (kind == CS_MEMORY_DEVICE)
        cudaFree(memory);
    else
        cudaFreeHost(memory);
}

cs_status wait_for_stream(cs_device *device) {
    CS_CUDA_TRY(cudaStreamSynchronize(cs_cuda_stream(device)));
    return CS_OK;
}

cs_status copy(cs_device *device, cs_copy_kind kind, void *to, const void *from, size_t bytes) {
    if (bytes > 0)
        CS_CUDA_TRY(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cs_cuda_stream(device)));
    return kind == CS_COPY_DOWNLOAD ? wait_for_stream(device) : CS_OK;
}

cs_status clear(cs_device *device, void *memory, size_t bytes) {
    CS_CUDA_TRY(cudaMemsetAsync(memory, 0, bytes, cs_cuda_stream(device)));
    return CS_OK;
}

cs_status fft(cs_device *device, cs_fft_kind kind, int64_t length, int64_t batch, void *input,
              void *output) {
    cs_cuda_stream(device);
    return cs_cuda_fft(&state_of(device)->ffts, kind, length, batch, input, output);
}

cs_status record_time(cs_device *device, int *ticket) {
    cuda_state *state = state_of(device);
    const cudaStream_t stream = cs_cuda_stream(device);
    if (state->time_count == state->event_count) {
        CS_TRY(CS_GROW_HOST_ARRAY(&state->pool, state->events, state->event_count + 1));
        CS_CUDA_TRY(cudaEventCreate(&state->events[state->event_count]));
        state->event_count++;
    }
    *ticket = state->time_count++;
    CS_CUDA_TRY(cudaEventRecord(state->events[*ticket], stream));
    return CS_OK;
}

cs_status read_times(cs_device *device, double *seconds) {
    cuda_state *state = state_of(device);
    const int count = state->time_count;
    state->time_count = 0;
    CS_TRY(wait_for_stream(device));
    for (int ticket = 0; ticket < count; ticket++) {
        float ms = 0;
        CS_CUDA_TRY(cudaEventElapsedTime(&ms, state->events[0], state->events[ticket]));
        seconds[ticket] = 1e-3 * ms;
    }
    return CS_OK;
}

const cs_device_ops cuda_ops = {
    close_gpu, allocate, release, copy, clear, wait_for_stream, fft, record_time, read_times,
};

} // namespace

cudaStream_t cs_cuda_stream(cs_device *device) {
    cudaSetDevice(state_of(device)->index);
    return state_of(device)->stream;
}

const cudaDeviceProp &cs_cuda_properties(const cs_device *device) {
    return state_of(device)->properties;
}

cs_status cs_cuda_open(const cs_device_request *request, cs_device *device) {
    int count = 0;
    CS_CUDA_TRY(cudaGetDeviceCount(&count));
    cuda_state *state = static_cast<cuda_state *>(calloc(1, sizeof *state));
    if (!state)
        return cs_fail(CS_FAILED, "out of memory");
    device->state = state;
    device->ops = &cuda_ops;
    device->filter = &cs_cuda_filter_ops;
    device->search = &cs_cuda_search_ops;
    device->match = &cs_cuda_match_ops;
    device->follow = &cs_cuda_follow_ops;
    device->condition = &cs_cuda_condition_ops;
    device->variant = state->variant;
    state->ffts.pool.device = device;
    state->index = request->gpu_index % count;

    CS_CUDA_TRY(cudaSetDevice(state->index));
    CS_CUDA_TRY(cudaGetDeviceProperties(&state->properties, state->index));
    CS_CUDA_TRY(cudaStreamCreateWithFlags(&state->stream, cudaStreamNonBlocking));
    size_t total = 0;
    CS_CUDA_TRY(cudaMemGetInfo(&device->memory_limit, &total));
    snprintf(device->name, sizeof device->name, "%.127s", state->properties.name);
    snprintf(state->variant, sizeof state->variant, "sm_%d",
             (10 * state->properties.major + state->properties.minor) % 1000);
    for (int i = 0; i < 16; i++)
        snprintf(device->identity + 2 * i, 3, "%02x",
                 static_cast<unsigned char>(state->properties.uuid.bytes[i]));
    return CS_OK;
}
