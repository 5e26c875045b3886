#include "kernels/cuda/search/cell_powers.cuh"
#include "kernels/cuda/search/running_sum.cuh"
#include "kernels/shared/point.h"
#include "kernels/shared/rounded_edges.h"

extern __shared__ float cs_power_sums[];

namespace {

constexpr int ROUNDS = CS_ROUNDED_TERMS / CS_WARP;

__device__ float add_rounded(const cs_wave &wave, cs_psd_view psd, int32_t begin, int32_t end,
                             float running) {
    const float base = cs_rounding_base(running);
    float powers[ROUNDS], rounded = 0;
    cs_placed_piece placed = cs_piece_at(&wave, begin);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const int32_t k = begin + round * CS_WARP + cs_lane();
        if (k < end && k >= placed.end_bin)
            placed = cs_piece_at(&wave, k);
        powers[round] = k < end ? cs_piece_power(&placed, psd.inverse, k) : 0;
        rounded += (powers[round] + base) - base;
    }
    rounded = cs_warp_sum(rounded);
    if (running + rounded < 2 * base)
        return running + rounded;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        for (int lane = 0; lane < CS_WARP; lane++)
            running += __shfl_sync(CS_ALL_LANES, powers[round], lane);
    return running;
}

__device__ void find_rounded_edges(const cs_wave &wave, cs_psd_view psd, int32_t bins,
                                   int32_t *edges) {
    float *sums = cs_power_sums;
    const cs_band band = wave.band;
    const int32_t spacing = cs_partial_sum_spacing(band);
    float running = 0;
    for (int32_t k = band.first_bin; k < band.end_bin; k += CS_ROUNDED_TERMS) {
        if (cs_lane() == 0 && (k - band.first_bin) % spacing == 0)
            sums[(k - band.first_bin) / spacing] = running;
        running = add_rounded(wave, psd, k, CS_MIN(k + CS_ROUNDED_TERMS, band.end_bin), running);
    }
    __syncwarp();
    for (int32_t j = 1 + cs_lane(); j < bins; j += CS_WARP)
        edges[j] = cs_rounded_edge(&wave, psd, sums, (double)j * running / bins);
}

__device__ int32_t find_edge(cs_psd_view psd, cs_edge_search search) {
    return cs_first_double_above(psd.inspiral_sums, search.bins.begin, search.bins.end,
                                 search.target);
}

__device__ void find_cell_edges(const cs_wave &wave, cs_psd_view psd, int32_t bins,
                                int32_t *edges) {
    const cs_cell_range cells = cs_band_cells(wave.band), smooth = cs_smooth_cells(&wave);
    for (int32_t first = cells.begin; first < cells.end; first += CS_WARP) {
        const float power = cs_warp_cell_powers(wave, psd, smooth, first, cells.end);
        if (first + cs_lane() < cells.end)
            cs_power_sums[first + cs_lane() - cells.begin] = power;
    }
    const int32_t count = cells.end - cells.begin;
    const float total = cs_running_sum<CS_WARP>(cs_power_sums, count);
    for (int32_t j = 1 + cs_lane(); j < bins; j += CS_WARP) {
        const double sum = (double)j * total / bins;
        const int32_t cell = cs_first_float_above(cs_power_sums, 1, count, sum) - 1;
        edges[j] = find_edge(psd, cs_cell_edge(&wave, psd, cs_power_sums, cell, sum));
    }
}

/* Of the warps whose points share a member and a PSD, the first to come does the work. */
__global__ void find_edges(const __grid_constant__ cs_exact_inputs inputs,
                           const __grid_constant__ cs_evaluation job) {
    const cs_point *point = &job.points[job.requests[blockIdx.x]];
    const bool first = threadIdx.x == 0 && cs_point_needs_edges(&inputs, &job, point) &&
                       cs_count_up(&inputs.edges_found[cs_point_norm(&inputs, point)]) == 0;
    if (!__syncthreads_or(first))
        return;
    const cs_wave wave = cs_wave_of(&inputs.table, point->member);
    const cs_psd_view psd = cs_psd_of(&inputs.data, inputs.data.windows[point->segment].psd);
    const int32_t bins = inputs.table.entries[point->member].chisq_bins;
    int32_t *edges = cs_point_edges(&inputs, point);
    if (threadIdx.x == 0) {
        edges[0] = wave.band.first_bin;
        edges[bins] = wave.band.end_bin;
    }
    if (wave.band.shares_power)
        for (int32_t j = 1 + threadIdx.x; j < bins; j += blockDim.x)
            edges[j] = find_edge(psd, cs_shared_edge(wave.band, psd, j, bins));
    else if (inputs.data.pycbc_rounding)
        find_rounded_edges(wave, psd, bins, edges);
    else
        find_cell_edges(wave, psd, bins, edges);
}

} // namespace

cs_status cs_cuda_find_edges(cs_device *device, const cs_exact_inputs *inputs,
                             const cs_evaluation *job) {
    const int32_t sums = CS_MAX(cs_most_band_cells(&inputs->data) + 1, (int32_t)CS_PARTIAL_SUMS);
    return cs_launch(device, find_edges, (unsigned)job->count, CS_WARP, sums * sizeof(float),
                     *inputs, *job);
}
