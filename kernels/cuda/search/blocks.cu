#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/block.h"
#include "kernels/shared/excess.h"

namespace {

/* The grid is blocks x groups. */
__global__ void copy_blocks(cs_segment_set data, cs_block_cut cut) {
    const int32_t length = data.samples / 2, steps = cut.block_length / 2;
    const int32_t block = blockIdx.x, group = blockIdx.y;
    const int32_t first = cs_block_start(&data, &cut, block);
    const cs_complex *__restrict__ series = cs_block_series(&data, &cut, group, block);
    cs_complex *__restrict__ row = cut.blocks + ((int64_t)group * cut.block_count + block) * steps;
#pragma unroll 4
    for (int32_t i = threadIdx.x; i < steps; i += CS_SEARCH_THREADS)
        row[i] = cs_multiply(series[first + i - (first + i >= length ? length : 0)],
                             cs_phasor((float)(-cut.first_step * i) / (float)steps));
    if (threadIdx.x == 0 && block < data.count)
        *cs_too_loud(&cut, group, block) = 0;
}

__global__ void measure_loudness(cs_template_table table, cs_segment_set data, cs_norm_set norms,
                                 cs_block_cut cut) {
    const int32_t row = (int32_t)cs_warp_index(), pairs = cut.block_length / 4;
    const int32_t group = row / cut.block_count;
    if (group >= cut.group_count)
        return;
    const int64_t at = cs_group_norm(&table, &data, &cut, group, row % cut.block_count);
    const float *weights = norms.loudness_weights + at * CS_ERROR_BANDS;
    const float4 *bins = (const float4 *)cut.blocks + (int64_t)row * pairs;
    const int band_bits = cs_octave_of(pairs / CS_ERROR_BANDS);
    float sum = 0;
#pragma unroll 8
    for (int32_t i = cs_lane(); i < pairs; i += CS_WARP) {
        const float4 two = bins[i];
        sum += weights[i >> band_bits] *
               (two.x * two.x + two.y * two.y + two.z * two.z + two.w * two.w);
    }
    sum = cs_warp_sum(sum);
    if (cs_lane() == 0)
        cs_store_loudness(&cut, group, row % cut.block_count, sum, norms.loudness_limits[at]);
}

/* The grid is runs of blocks x groups. */
__global__ void place_blocks(cs_template_table table, cs_segment_set data, cs_norm_set norms,
                             cs_block_cut cut) {
    const int32_t i = (int32_t)cs_thread_index();
    if (i < cut.block_count)
        cs_place_block(&data, &cut, blockIdx.y, i);
    cs_leave_loud_segments(&table, &data, &norms, &cut, blockIdx.y, i, gridDim.x * blockDim.x);
}

__global__ void unscreen_glitches(cs_template_table table, cs_segment_set data, cs_norm_set norms,
                                  cs_block_cut cut) {
    cs_unscreen_glitches(&table, &data, &norms, &cut, blockIdx.y, (int32_t)cs_thread_index(),
                         gridDim.x * blockDim.x);
}

} // namespace

cs_status cs_cuda_cut_blocks(cs_device *device, const cs_template_table *table,
                             const cs_segment_set *data, const cs_norm_set *norms,
                             const cs_block_cut *cut) {
    const int64_t rows = (int64_t)cut->group_count * cut->block_count;
    CS_TRY(cs_launch(device, copy_blocks, dim3(cut->block_count, cut->group_count),
                     CS_SEARCH_THREADS, 0, *data, *cut));
    CS_TRY(cs_fft(device, CS_FFT_FORWARD, cut->block_length / 2, rows, cut->blocks, cut->blocks));
    CS_TRY(cs_launch_warps(device, measure_loudness, rows, *table, *data, *norms, *cut));
    const dim3 grid((unsigned)cs_divide_up(cut->block_count, CS_SEARCH_THREADS), cut->group_count);
    CS_TRY(
        cs_launch(device, place_blocks, grid, CS_SEARCH_THREADS, 0, *table, *data, *norms, *cut));
    return cs_launch(device, unscreen_glitches, dim3(16, cut->group_count), CS_SEARCH_THREADS, 0,
                     *table, *data, *norms, *cut);
}
