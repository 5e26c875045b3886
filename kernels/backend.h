/* Opens a device (base/device.h) on one of the back ends. */
#ifndef CS_KERNELS_BACKEND_H
#define CS_KERNELS_BACKEND_H

#include "base/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { CS_SIMD_BEST, CS_SIMD_PORTABLE, CS_SIMD_AVX2, CS_SIMD_AVX512 } cs_simd;

typedef struct {
    cs_device_kind kind;
    int gpu_index;       /* among the visible GPUs, wrapping round */
    int threads;         /* 0: every core this process may use */
    cs_simd simd;        /* asking for one that the CPU lacks is an error */
    size_t memory_limit; /* bytes of device memory; 0: no limit */
    int host_sharers;    /* without one, so many processes divide the host's memory; 0 is 1 */
} cs_device_request;

/* GPUs that this process can use: 0 without CUDA or without a driver. */
int cs_gpu_count(void);

/* CS_DEVICE_AUTO takes the CPU if there is no GPU, or with a warning if the GPU cannot be used. */
cs_status cs_device_open(const cs_device_request *request, cs_device **device);
void cs_device_close(cs_device *device);

/* For cs_device_open. */
cs_status cs_cpu_open(const cs_device_request *request, cs_device *device);
/* Fails if the GPU is absent, or if this program can never run on it or with its driver. */
cs_status cs_cuda_check(int gpu_index, bool *absent);
cs_status cs_cuda_open(const cs_device_request *request, cs_device *device);

#ifdef __cplusplus
}
#endif
#endif
