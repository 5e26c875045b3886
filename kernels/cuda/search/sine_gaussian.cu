#include "kernels/cuda/search/band_sum.cuh"
#include "kernels/cuda/search/cell_powers.cuh"
#include "kernels/shared/sine_gaussian.h"

extern __shared__ cs_piece cs_tile_pieces[];

namespace {

constexpr int THREADS = 128, WARPS = THREADS / CS_WARP;

__device__ float tile_snr_squared(const cs_segment_set &data, const cs_point *point,
                                  cs_tile_band tile) {
    __shared__ cs_complex warp_sums[WARPS];
    __shared__ float warp_powers[WARPS];
    const cs_band_summer<THREADS> state = {
        cs_band_sum_at(&data, point, cs_tile_wave(tile, cs_tile_pieces))};
    const cs_wave &wave = state.wave;
    if (wave.grid.count == 0)
        return 0;
    for (int32_t i = threadIdx.x; i < wave.grid.count; i += THREADS)
        cs_tile_pieces[i] = cs_tile_piece(tile, wave.grid.first + i);
    __syncthreads();
    const cs_psd_view psd = cs_psd_of(&data, data.windows[point->segment].psd);
    const cs_cell_range cells = cs_band_cells(wave.band), smooth = cs_smooth_cells(&wave);
    cs_complex sum = {0, 0};
    float power = 0;
    for (int32_t first = cells.begin + threadIdx.x - cs_lane(); first < cells.end;
         first += THREADS) {
        const cs_complex own = state.sum_cells(first, cells.end, smooth);
        sum = first + cs_lane() < cells.end ? cs_add(sum, own) : sum;
        power += cs_warp_cell_powers(wave, psd, smooth, first, cells.end);
    }
    warp_sums[threadIdx.x / CS_WARP] = cs_warp_sum(sum);
    warp_powers[threadIdx.x / CS_WARP] = cs_warp_sum(power);
    __syncthreads();
    const bool held = cs_lane() < WARPS;
    return cs_tile_snr_squared(&data,
                               cs_warp_sum(held ? warp_sums[cs_lane()] : cs_make_complex(0, 0)),
                               cs_warp_sum(held ? warp_powers[cs_lane()] : 0));
}

/* A block of threads takes one trigger. */
__global__ void __launch_bounds__(THREADS)
    sum_tiles(const __grid_constant__ cs_exact_inputs inputs, cs_sine_gaussian_veto job) {
    cs_point *point = &job.points[blockIdx.x];
    if (!cs_wants_tiles(&inputs, &job, point))
        return;
    const cs_table_entry *entry = &inputs.table.entries[point->member];
    cs_tile_band tile = {entry->band.first_bin, 0, 0, 0};
    float total = 0;
    for (int32_t i = 0; i < entry->tile_count; i++) {
        tile = cs_tile_band_of(&inputs, &job, point, i, tile.first_bin);
        total += tile_snr_squared(inputs.data, point, tile);
    }
    if (threadIdx.x == 0)
        point->sg_chisq = total / (float)(2 * entry->tile_count);
}

} // namespace

cs_status cs_cuda_veto_sine_gaussian(cs_device *device, const cs_exact_inputs *inputs,
                                     const cs_sine_gaussian_veto *job) {
    const cs_piece_grid grid =
        cs_grid_covering(CS_MIN_RESOLUTION, inputs->data.first_bin, inputs->data.samples / 2);
    return cs_launch(device, sum_tiles, (unsigned)job->count, THREADS,
                     grid.count * sizeof(cs_piece), *inputs, *job);
}
