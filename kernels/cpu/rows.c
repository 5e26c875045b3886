#include "kernels/rows.h"

cs_status cs_scale_rows(cs_device *device, const cs_row_scaling *rows) {
#ifdef CS_HAVE_CUDA
    if (device->kind == CS_DEVICE_GPU)
        return cs_cuda_scale_rows(device, rows);
#endif
    const int64_t length = rows->length;
    const float factor = rows->factor;
#pragma omp parallel for num_threads(device->threads) if (rows->count > 1)
    for (int64_t row = 0; row < rows->count; row++) {
        const cs_complex *from = rows->from + row * length;
        cs_complex *to = rows->to + row * length;
        double power = 0;
        for (int64_t bin = 0; bin < length; bin++) {
            const cs_complex value = to[bin] = cs_scale(from[bin], factor);
            power += (double)value.re * value.re + (double)value.im * value.im;
        }
        rows->powers[row] = power;
    }
    return CS_OK;
}
