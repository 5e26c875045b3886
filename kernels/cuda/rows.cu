#include "kernels/rows.h"

#include "kernels/cuda/device.cuh"

namespace {

constexpr int THREADS = 256;

__global__ void scale_rows(cs_row_scaling rows) {
    __shared__ double sums[THREADS];
    const int64_t start = static_cast<int64_t>(blockIdx.x) * rows.length;
    double power = 0;
    for (int bin = threadIdx.x; bin < rows.length; bin += THREADS) {
        const cs_complex value = cs_scale(rows.from[start + bin], rows.factor);
        rows.to[start + bin] = value;
        power += double{value.re} * value.re + double{value.im} * value.im;
    }
    sums[threadIdx.x] = power;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        rows.powers[blockIdx.x] = sums[0];
}

} // namespace

cs_status cs_cuda_scale_rows(cs_device *device, const cs_row_scaling *rows) {
    return cs_launch(device, scale_rows, rows->count, THREADS, 0, *rows);
}
