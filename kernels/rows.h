/* Scales and measures spectra as they enter the filter library. */
#ifndef CS_KERNELS_ROWS_H
#define CS_KERNELS_ROWS_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const cs_complex *from;
    cs_complex *to; /* from x factor; may be `from` itself */
    int32_t count, length;
    float factor;
    double *powers; /* each row's sum of |to|^2 */
} cs_row_scaling;

cs_status cs_scale_rows(cs_device *device, const cs_row_scaling *rows);

/* For cs_scale_rows. */
cs_status cs_cuda_scale_rows(cs_device *device, const cs_row_scaling *rows);

#ifdef __cplusplus
}
#endif
#endif
