/* A device: memory, library FFTs and tables of kernels, on the CPU or on one GPU.
 *
 * Work on a device is queued in order and may finish later; downloading and cs_device_wait wait
 * for it. One thread uses a cs_device at a time: a second thread opens its own. Unless a header
 * says otherwise, every array given to a kernel lives in the device's memory. */
#ifndef CS_BASE_DEVICE_H
#define CS_BASE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/numeric.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { CS_DEVICE_AUTO, CS_DEVICE_CPU, CS_DEVICE_GPU } cs_device_kind;

typedef enum {
    CS_MEMORY_DEVICE,
    CS_MEMORY_MAPPED /* pinned host memory, which kernels can address too */
} cs_memory_kind;

typedef enum { CS_COPY_UPLOAD, CS_COPY_DOWNLOAD, CS_COPY_WITHIN } cs_copy_kind;

/* All unnormalised. Real transforms have length / 2 + 1 complex bins and are out of place, and the
 * inverse ones destroy their input. */
typedef enum {
    CS_FFT_FORWARD,
    CS_FFT_INVERSE,
    CS_FFT_REAL_FORWARD,
    CS_FFT_REAL_INVERSE,
    CS_FFT_DOUBLE_REAL_FORWARD,
    CS_FFT_DOUBLE_REAL_INVERSE
} cs_fft_kind;

typedef struct cs_device cs_device;

typedef struct {
    void (*close)(cs_device *device);
    cs_status (*allocate)(cs_device *device, cs_memory_kind kind, size_t bytes, void **memory);
    void (*release)(cs_device *device, cs_memory_kind kind, void *memory);
    cs_status (*copy)(cs_device *device, cs_copy_kind kind, void *to, const void *from,
                      size_t bytes);
    cs_status (*clear)(cs_device *device, void *memory, size_t bytes);
    cs_status (*wait)(cs_device *device);
    cs_status (*fft)(cs_device *device, cs_fft_kind kind, int64_t length, int64_t batch,
                     void *input, void *output);
    /* A clock in the queue: record_time returns a ticket, and waits for nothing. */
    cs_status (*record_time)(cs_device *device, int *ticket);
    /* Waits; stores each ticket's time in seconds since ticket 0; starts the tickets again. */
    cs_status (*read_times)(cs_device *device, double *seconds);
} cs_device_ops;

struct cs_device {
    cs_device_kind kind;             /* CPU or GPU */
    char name[128];                  /* the processor's own name */
    char identity[48];               /* a GPU's UUID: equal where two ranks share one */
    const char *variant;             /* "avx2", "sm_90", ... */
    int threads;                     /* for host work, on either kind */
    size_t memory_limit;             /* the request's, or what was free when the device opened */
    size_t memory_used, memory_peak; /* device memory held through pools */
    const cs_device_ops *ops;
    const struct cs_filter_ops *filter;       /* kernels/filter.h */
    const struct cs_search_ops *search;       /* kernels/search.h */
    const struct cs_condition_ops *condition; /* kernels/condition.h */
    const struct cs_match_ops *match;         /* kernels/match.h */
    const struct cs_follow_ops *follow;       /* kernels/follow.h */
    void *state;
};

/* `from` may be in either memory. The host array may be reused as soon as this returns, unless it
 * is mapped memory. */
static inline cs_status cs_upload(cs_device *device, void *to, const void *from, size_t bytes) {
    return device->ops->copy(device, CS_COPY_UPLOAD, to, from, bytes);
}

static inline cs_status cs_download(cs_device *device, void *to, const void *from, size_t bytes) {
    return device->ops->copy(device, CS_COPY_DOWNLOAD, to, from, bytes);
}

/* Either array may be the host's, but then wait before using it. */
static inline cs_status cs_copy(cs_device *device, void *to, const void *from, size_t bytes) {
    return device->ops->copy(device, CS_COPY_WITHIN, to, from, bytes);
}

static inline cs_status cs_clear(cs_device *device, void *memory, size_t bytes) {
    return device->ops->clear(device, memory, bytes);
}

static inline cs_status cs_device_wait(cs_device *device) {
    return device->ops->wait(device);
}

/* FFTW or cuFFT on `batch` packed rows. The device keeps the plans; results repeat exactly. */
static inline cs_status cs_fft(cs_device *device, cs_fft_kind kind, int64_t length, int64_t batch,
                               void *input, void *output) {
    return device->ops->fft(device, kind, length, batch, input, output);
}

#ifdef __cplusplus
}
#endif
#endif
