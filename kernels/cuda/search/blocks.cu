#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/margin.h"

namespace {

__global__ void copy_blocks(cs_segment_set data, cs_block_cut cut) {
    const int32_t length = data.samples / 2, steps = cut.block_length / 2;
    const cs_row_source source = cut.sources[blockIdx.x];
    const int32_t first = (source.start / 2 + length) % length;
    const cs_complex *__restrict__ series = cut.series + (int64_t)source.segment * length;
    cs_complex *__restrict__ block = cut.blocks + (int64_t)blockIdx.x * steps;
#pragma unroll 4
    for (int32_t i = threadIdx.x; i < steps; i += CS_SEARCH_THREADS)
        block[i] = series[first + i - (first + i >= length ? length : 0)];
    if (threadIdx.x == 0 && (int32_t)blockIdx.x < data.count)
        *cs_too_loud(&cut, blockIdx.x) = 0;
}

__global__ void measure_loudness(cs_block_cut cut) {
    const int32_t block = (int32_t)cs_warp_index(), pairs = cut.block_length / 4;
    if (block >= cut.block_count)
        return;
    const float4 *bins = (const float4 *)cut.blocks + (int64_t)block * pairs;
    const int band_bits = cs_octave_of(pairs / CS_ERROR_BANDS);
    float sum = 0;
#pragma unroll 8
    for (int32_t i = cs_lane(); i < pairs; i += CS_WARP) {
        const float4 two = bins[i];
        sum += cut.loudness_weights[i >> band_bits] *
               (two.x * two.x + two.y * two.y + two.z * two.z + two.w * two.w);
    }
    const float loudness = cs_block_loudness(&cut, cs_warp_sum(sum));
    if (cs_lane() > 0)
        return;
    cut.loudness[block] = loudness;
    if (!(loudness <= cut.loudness_limit))
        atomicExch(cs_too_loud(&cut, cut.sources[block].segment), 1.0f);
}

__global__ void place_blocks(cs_segment_set data, cs_block_cut cut) {
    const int32_t i = (int32_t)cs_thread_index();
    if (i < cut.block_count)
        cut.placements[i] = cs_place_block(&data, &cut, i);
    for (int32_t segment = 0; i < cut.members.member_count && segment < data.count; segment++)
        if (*cs_too_loud(&cut, segment) != 0)
            cut.redo[(int64_t)segment * cut.member_count + cut.members.first_member + i] = 1;
}

} // namespace

cs_status cs_cut_blocks(cs_device *device, const cs_segment_set *data, const cs_block_cut *cut) {
    CS_TRY(cs_launch(device, copy_blocks, cut->block_count, CS_SEARCH_THREADS, 0, *data, *cut));
    CS_TRY(cs_fft(device, CS_FFT_FORWARD, cut->block_length / 2, cut->block_count, cut->blocks,
                  cut->blocks));
    CS_TRY(cs_launch_warps(device, measure_loudness, cut->block_count, *cut));
    return cs_launch_threads(device, place_blocks,
                             CS_MAX(cut->block_count, cut->members.member_count), *data, *cut);
}
