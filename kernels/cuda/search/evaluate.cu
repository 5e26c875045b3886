/* A block of threads evaluates one point: the sum in each cell, their running sum, and from that
 * the sum up to each edge of the chi-squared bins. */
#include "kernels/cuda/search/band_sum.cuh"
#include "kernels/cuda/search/running_sum.cuh"
#include "kernels/shared/chisq.h"

extern __shared__ cs_complex cs_cell_sums[];

namespace {

constexpr int THREADS = cs_band_summer::THREADS, WARPS = cs_band_summer::WARPS;
constexpr int EDGE_LANES = 8; /* share one edge's remainder */

/* The sum of |z_j|^2, unscaled, once cs_cell_sums holds the running sum. */
__device__ __forceinline__ float sum_squares(const cs_band_summer &state, const int32_t *edges,
                                             int32_t bins) {
    __shared__ cs_complex below[THREADS + 1];
    __shared__ float warp_squares[WARPS];
    cs_complex carried = {0, 0};
    float squares = 0;
    for (int32_t first = 1; first <= bins; first += THREADS) {
        const int count = CS_MIN(THREADS, bins + 1 - first);
        for (int round = 0; round < count; round += THREADS / EDGE_LANES) {
            const int i = round + threadIdx.x / EDGE_LANES;
            const cs_remainder rest = cs_remainder_at(
                state.wave.band, i < count ? edges[first + i] : state.wave.band.first_bin);
            const cs_complex sum = cs_warp_sum<EDGE_LANES>(state.sum_bins<EDGE_LANES>(rest.bins));
            if (threadIdx.x % EDGE_LANES == 0)
                below[i + 1] = cs_add(cs_cell_sums[rest.cells], cs_scale(sum, rest.sign));
        }
        if (threadIdx.x == 0)
            below[0] = carried;
        __syncthreads();
        if ((int)threadIdx.x < count)
            squares += cs_power(cs_add(below[threadIdx.x + 1], cs_scale(below[threadIdx.x], -1)));
        carried = below[count];
        __syncthreads();
    }
    squares = cs_warp_sum(squares);
    if (cs_lane() == 0)
        warp_squares[threadIdx.x / CS_WARP] = squares;
    __syncthreads();
    return (warp_squares[0] + warp_squares[1]) + (warp_squares[2] + warp_squares[3]);
}

__global__ void __launch_bounds__(THREADS, 8)
    evaluate_points(const __grid_constant__ cs_exact_inputs inputs, cs_evaluation job) {
    cs_point *point = &job.points[job.requests[blockIdx.x]];
    const cs_band_summer state = {
        cs_band_sum_at(&inputs.data, point, cs_wave_of(&inputs.table, point->member))};
    const bool wants_chisq = cs_point_wants_chisq(&inputs, point);
    const cs_cell_range cells = cs_band_cells(state.wave.band),
                        smooth = cs_smooth_cells(&state.wave);
    for (int32_t first = cells.begin + threadIdx.x - cs_lane(); first < cells.end;
         first += THREADS) {
        const cs_complex sum = state.sum_cells(first, cells.end, smooth);
        if (first + cs_lane() < cells.end)
            cs_cell_sums[first + cs_lane() - cells.begin] = sum;
    }
    const float scale = cs_point_scale(&inputs, point);
    const cs_complex z =
        cs_scale(cs_running_sum<THREADS>(cs_cell_sums, cells.end - cells.begin), scale);
    float chisq = 0;
    if (wants_chisq && sqrtf(cs_power(z)) > job.chisq_threshold) {
        const int32_t bins = inputs.table.entries[point->member].chisq_bins;
        chisq = cs_chisq(
            bins, scale * scale * sum_squares(state, cs_point_edges(&inputs, point), bins), z);
    }
    if (threadIdx.x == 0)
        cs_point_finish(&inputs, &job, z, chisq, point);
}

} // namespace

cs_status cs_cuda_evaluate(cs_device *device, const cs_exact_inputs *inputs,
                           const cs_evaluation *job) {
    return cs_launch(device, evaluate_points, (unsigned)job->count, THREADS,
                     (cs_most_band_cells(&inputs->data) + 1) * sizeof(cs_complex), *inputs, *job);
}
