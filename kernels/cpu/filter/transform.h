/* A pair's whole series in single precision: product, inverse FFT and a first look for peaks. */
#ifndef CS_KERNELS_CPU_FILTER_TRANSFORM_H
#define CS_KERNELS_CPU_FILTER_TRANSFORM_H

#include "kernels/cpu/simd.h"
#include "kernels/filter.h"

typedef struct {
    const cs_complex *data, *spectrum;
    float gain;
} cs_pair_spectra;

typedef struct {
    cs_filter_shape shape;
    int radix;   /* of the fused kernel; 0: FFTW does this length */
    int segment; /* lags that share an entry of `loudest` */
    size_t work_bytes;
    void *twiddles, *lane_twiddles;
} cs_transform;

cs_status CS_VARIANT(cs_transform_prepare)(cs_pool *pool, cs_filter_shape shape,
                                           cs_transform *transform);

/* `work` is aligned to 64 bytes. `loudest` receives each segment's largest |z|^2. */
cs_status CS_VARIANT(cs_transform_run)(const cs_transform *transform, cs_pair_spectra pair,
                                       void *work, cs_complex *series, float *loudest);

#endif
