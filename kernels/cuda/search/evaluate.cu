/* A block of threads takes one point: the sum in each cell, their running sum, and from that the
 * sum up to each edge of the chi-squared bins. */
#include "kernels/cuda/search/band_sum.cuh"
#include "kernels/cuda/search/running_sum.cuh"
#include "kernels/shared/chisq.h"
#include "kernels/shared/chisq_bound.h"

extern __shared__ cs_complex cs_cell_sums[];

namespace {

constexpr int THREADS = 128;

#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int MOST_RESIDENT_BLOCKS = 32;
#else
constexpr int MOST_RESIDENT_BLOCKS = 16; /* what every card's multiprocessor can hold */
#endif
constexpr int EDGE_LANES = 8; /* share one edge's remainder */

/* Unscaled. It leaves the running sum in cs_cell_sums. */
template <int Threads>
__device__ __forceinline__ cs_complex sum_band(const cs_band_summer<Threads> &state) {
    const cs_cell_range cells = cs_band_cells(state.wave.band),
                        smooth = cs_smooth_cells(&state.wave);
    for (int32_t first = cells.begin + threadIdx.x - cs_lane(); first < cells.end;
         first += Threads) {
        const cs_complex sum = state.sum_cells(first, cells.end, smooth);
        if (first + cs_lane() < cells.end)
            cs_cell_sums[first + cs_lane() - cells.begin] = sum;
    }
    return cs_running_sum<Threads>(cs_cell_sums, cells.end - cells.begin);
}

/* The warp's share of the sum of |z_j|^2, unscaled, once cs_cell_sums holds the running sum. */
template <int Threads>
__device__ __forceinline__ float sum_squares(const cs_band_summer<Threads> &state,
                                             const int32_t *edges, int32_t bins) {
    __shared__ cs_complex below[Threads + 1];
    cs_complex carried = {0, 0};
    float squares = 0;
    for (int32_t first = 1; first <= bins; first += Threads) {
        const int count = CS_MIN(Threads, bins + 1 - first);
        for (int round = 0; round < count; round += Threads / EDGE_LANES) {
            const int i = round + threadIdx.x / EDGE_LANES;
            const cs_remainder rest = cs_remainder_at(
                state.wave.band, i < count ? edges[first + i] : state.wave.band.first_bin);
            const cs_complex sum =
                cs_warp_sum<EDGE_LANES>(state.template sum_bins<EDGE_LANES>(rest.bins));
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
    return cs_warp_sum(squares);
}

__device__ __forceinline__ float sum_over_warps(float own) {
    __shared__ float sums[THREADS / CS_WARP];
    if (cs_lane() == 0)
        sums[threadIdx.x / CS_WARP] = own;
    __syncthreads();
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

__global__ void __launch_bounds__(THREADS, 8)
    evaluate_points(const __grid_constant__ cs_exact_inputs inputs,
                    const __grid_constant__ cs_evaluation job) {
    cs_point *point = &job.points[job.requests[blockIdx.x]];
    if (!(point->state & CS_POINT_REQUESTED))
        return;
    const cs_band_summer<THREADS> state = {
        cs_band_sum_at(&inputs.data, point, cs_wave_of(&inputs.table, point->member))};
    const bool wants_chisq = cs_point_wants_chisq(&inputs, point);
    const float scale = cs_point_scale(&inputs, point);
    const cs_complex z = cs_scale(sum_band(state), scale);
    float chisq = 0;
    if (wants_chisq && sqrtf(cs_power(z)) > job.chisq_threshold) {
        const int32_t bins = inputs.table.entries[point->member].chisq_bins;
        const float squares =
            sum_over_warps(sum_squares(state, cs_point_edges(&inputs, point), bins));
        chisq = cs_chisq(bins, scale * scale * squares, z);
    }
    if (threadIdx.x == 0)
        cs_point_finish(&inputs, &job, z, chisq, point);
}

__global__ void __launch_bounds__(CS_WARP, MOST_RESIDENT_BLOCKS)
    bound_points(const __grid_constant__ cs_exact_inputs inputs,
                 const __grid_constant__ cs_evaluation job) {
    cs_point *point = &job.points[job.requests[blockIdx.x]];
    if (!cs_worth_bounding(&job, point))
        return;
    const int32_t crossing = cs_crossing_bin(&inputs, &job, {cs_lane(), CS_WARP}, point);
    float squares = 0;
    bool vetoed = false;
    for (int32_t i = 0; crossing >= 0 && !vetoed && i < CS_BOUND_RUNS; i++) {
        const cs_bin_run run = cs_bin_run_of(&inputs, point, crossing, i);
        if (run.bins == 0)
            continue;
        const cs_band_summer<CS_WARP> state = {run.sum};
        sum_band(state);
        squares += sum_squares(state, run.edges, run.bins);
        vetoed = cs_bound_vetoes(&inputs, &job, point, squares);
    }
    if (threadIdx.x == 0)
        cs_note_bound(point, vetoed);
}

} // namespace

cs_status cs_cuda_evaluate(cs_device *device, const cs_exact_inputs *inputs,
                           const cs_evaluation *job) {
    return cs_launch(device, evaluate_points, (unsigned)job->count, THREADS,
                     (cs_most_band_cells(&inputs->data) + 1) * sizeof(cs_complex), *inputs, *job);
}

cs_status cs_cuda_bound_chisq(cs_device *device, const cs_exact_inputs *inputs,
                              const cs_evaluation *job) {
    return cs_launch(device, bound_points, (unsigned)job->count, CS_WARP,
                     (CS_MOST_RUN_CELLS + 1) * sizeof(cs_complex), *inputs, *job);
}
