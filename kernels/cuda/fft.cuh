/* cuFFT behind cs_fft: a cache of plans that share one work area. */
#ifndef CS_KERNELS_CUDA_FFT_CUH
#define CS_KERNELS_CUDA_FFT_CUH

#include <cufft.h>

#include "base/pool.h"

struct cs_cuda_fft_cache {
    static constexpr int capacity = 64;
    struct entry {
        cufftType type;
        int64_t length, batch; /* a length of 0 marks an unused entry */
        cufftHandle handle;
        size_t work_bytes;
    } entries[capacity];
    int next; /* the oldest entry, once all are used */
    cs_pool pool;
    char *work;
};

cs_status cs_cuda_fft(cs_cuda_fft_cache *cache, cs_fft_kind kind, int64_t length, int64_t batch,
                      void *input, void *output);
void cs_cuda_fft_release(cs_cuda_fft_cache *cache);

#endif
