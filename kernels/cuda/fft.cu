#include "kernels/cuda/fft.cuh"

#include "kernels/cuda/device.cuh"

#define CUFFT_TRY(call)                                                                            \
    do {                                                                                           \
        const cufftResult result_ = (call);                                                        \
        if (result_ != CUFFT_SUCCESS)                                                              \
            return cs_fail(CS_FAILED, "cuFFT failed with code %d, in %s", (int)result_, __func__); \
    } while (0)

using plan_entry = cs_cuda_fft_cache::entry;

static cufftType type_of(cs_fft_kind kind) {
    switch (kind) {
    case CS_FFT_REAL_FORWARD:
        return CUFFT_R2C;
    case CS_FFT_REAL_INVERSE:
        return CUFFT_C2R;
    case CS_FFT_DOUBLE_REAL_FORWARD:
        return CUFFT_D2Z;
    case CS_FFT_DOUBLE_REAL_INVERSE:
        return CUFFT_Z2D;
    default:
        return CUFFT_C2C;
    }
}

static cs_status plan(cs_device *device, plan_entry *entry) {
    long long length = entry->length;
    CUFFT_TRY(cufftSetAutoAllocation(entry->handle, 0));
    CUFFT_TRY(cufftMakePlanMany64(entry->handle, 1, &length, nullptr, 1, 0, nullptr, 1, 0,
                                  entry->type, entry->batch, &entry->work_bytes));
    /* Planning sends its tables on the default stream, for which ours does not wait. */
    CS_CUDA_TRY(cudaStreamSynchronize(cudaStreamLegacy));
    CUFFT_TRY(cufftSetStream(entry->handle, cs_cuda_stream(device)));
    return CS_OK;
}

static cs_status find_plan(cs_cuda_fft_cache *cache, cufftType type, int64_t length, int64_t batch,
                           plan_entry **found) {
    for (plan_entry &entry : cache->entries) {
        *found = &entry;
        if (entry.type == type && entry.length == length && entry.batch == batch)
            return CS_OK;
    }
    plan_entry *entry = *found = &cache->entries[cache->next];
    cache->next = (cache->next + 1) % cs_cuda_fft_cache::capacity;
    if (entry->length > 0) {
        CS_TRY(cs_device_wait(cache->pool.device));
        cufftDestroy(entry->handle);
    }
    *entry = {};
    CUFFT_TRY(cufftCreate(&entry->handle));
    *entry = {type, length, batch, entry->handle, 0};
    const cs_status status = plan(cache->pool.device, entry);
    if (status != CS_OK) {
        cufftDestroy(entry->handle);
        *entry = {};
    }
    return status;
}

cs_status cs_cuda_fft(cs_cuda_fft_cache *cache, cs_fft_kind kind, int64_t length, int64_t batch,
                      void *input, void *output) {
    if (batch == 0)
        return CS_OK;
    plan_entry *entry = nullptr;
    CS_TRY(find_plan(cache, type_of(kind), length, batch, &entry));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&cache->pool, cache->work, entry->work_bytes));
    const cufftHandle handle = entry->handle;
    CUFFT_TRY(cufftSetWorkArea(handle, cache->work));
    switch (kind) {
    case CS_FFT_FORWARD:
    case CS_FFT_INVERSE:
        CUFFT_TRY(cufftExecC2C(handle, (cufftComplex *)input, (cufftComplex *)output,
                               kind == CS_FFT_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE));
        break;
    case CS_FFT_REAL_FORWARD:
        CUFFT_TRY(cufftExecR2C(handle, (cufftReal *)input, (cufftComplex *)output));
        break;
    case CS_FFT_REAL_INVERSE:
        CUFFT_TRY(cufftExecC2R(handle, (cufftComplex *)input, (cufftReal *)output));
        break;
    case CS_FFT_DOUBLE_REAL_FORWARD:
        CUFFT_TRY(cufftExecD2Z(handle, (cufftDoubleReal *)input, (cufftDoubleComplex *)output));
        break;
    case CS_FFT_DOUBLE_REAL_INVERSE:
        CUFFT_TRY(cufftExecZ2D(handle, (cufftDoubleComplex *)input, (cufftDoubleReal *)output));
        break;
    }
    return CS_OK;
}

void cs_cuda_fft_release(cs_cuda_fft_cache *cache) {
    for (const plan_entry &entry : cache->entries)
        if (entry.length > 0)
            cufftDestroy(entry.handle);
    cs_pool_release(&cache->pool);
}
