#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/sine_gaussian.h"

namespace {

constexpr int WARPS = CS_SEARCH_THREADS / CS_WARP;

/* A block of threads takes one trigger, and a warp one of its tiles at a time. */
__global__ void sum_tiles(const __grid_constant__ cs_exact_inputs inputs,
                          cs_sine_gaussian_veto job) {
    __shared__ float totals[WARPS];
    cs_point *point = &job.points[blockIdx.x];
    if (!cs_wants_tiles(&inputs, &job, point))
        return;
    const cs_segment_set &data = inputs.data;
    const cs_table_entry *entry = &inputs.table.entries[point->member];
    const cs_complex *spectrum = cs_spectrum_of(&data, point->segment);
    const float *inverse_psd = cs_psd_of(&data, data.windows[point->segment].psd).inverse;
    const cs_instant time = cs_point_instant(&data, point);
    const int warp = threadIdx.x / CS_WARP;
    cs_tile_band band = {entry->band.first_bin, 0, 0, 0};
    float total = 0;
    for (int32_t i = 0; i < entry->tile_count; i++) {
        band = cs_tile_band_of(&inputs, &job, point, i, band.first_bin);
        if (i % WARPS != warp)
            continue;
        cs_complex sum = {0, 0};
        float power = 0;
#pragma unroll 8
        for (int32_t k = band.first_bin + cs_lane(); k < band.end_bin; k += CS_WARP) {
            const float tile = cs_tile_at(band, k);
            const cs_complex term =
                cs_multiply(spectrum[k], cs_phasor(cs_instant_turns(time, 2 * k)));
            sum = cs_add(sum, cs_scale(term, tile));
            power += tile * tile * inverse_psd[k];
        }
        total += cs_tile_snr_squared(&data, cs_warp_sum(sum), cs_warp_sum(power));
    }
    totals[warp] = total;
    __syncthreads();
    total = cs_warp_sum(cs_lane() < WARPS ? totals[cs_lane()] : 0);
    if (threadIdx.x == 0)
        point->sg_chisq = total / (float)(2 * entry->tile_count);
}

} // namespace

cs_status cs_cuda_veto_sine_gaussian(cs_device *device, const cs_exact_inputs *inputs,
                                     const cs_sine_gaussian_veto *job) {
    return cs_launch(device, sum_tiles, (unsigned)job->count, CS_SEARCH_THREADS, 0, *inputs, *job);
}
