/* A block of threads evaluates one point: the sum in each cell, their running sum, and from that
 * the sum up to each edge of the chi-squared bins. */
#include "kernels/cuda/search/running_sum.cuh"
#include "kernels/shared/chisq.h"
#include "kernels/shared/point.h"

extern __shared__ cs_complex cs_cell_sums[];

namespace {

constexpr int THREADS = 128, WARPS = THREADS / CS_WARP;
constexpr int EDGE_LANES = 8;             /* share one edge's remainder */
constexpr int ROW_QUADS = CS_MOMENTS / 2; /* float4s in a row of moments */

struct evaluation {
    cs_wave wave;
    cs_instant time;
    const cs_complex *spectrum;
    const float4 *moments;

    /* One lane's share, where `Lanes` of them take turns. */
    template <int Lanes> __device__ __forceinline__ cs_complex sum_bins(cs_bin_range bins) const {
        cs_complex sum = {0, 0};
        for (int32_t k = bins.begin + threadIdx.x % Lanes; k < bins.end;) {
            const cs_placed_piece placed = cs_piece_at(&wave, k);
            const int32_t stop = CS_MIN(bins.end, placed.end_bin);
#pragma unroll 2
            for (; k < stop; k += Lanes) {
                const cs_complex h = cs_piece_conjugate(&placed, k, cs_instant_turns(time, 2 * k));
                sum = cs_add(sum, cs_multiply(spectrum[k], h));
            }
        }
        return sum;
    }

    /* Each lane gets the row that it names. Neighbouring lanes fetch a row together, since the
     * cache serves one line at a time. */
    __device__ __forceinline__ void fetch_moments(int32_t row, cs_complex terms[CS_MOMENTS]) const {
        __shared__ float4 staged[WARPS][CS_WARP][ROW_QUADS + 1];
        auto rows = staged[threadIdx.x / CS_WARP];
        const int quad = cs_lane() % ROW_QUADS;
        float4 fetched[ROW_QUADS];
#pragma unroll
        for (int i = 0; i < ROW_QUADS; i++) {
            const int owner = (i * CS_WARP + cs_lane()) / ROW_QUADS;
            const int64_t wanted = __shfl_sync(CS_ALL_LANES, row, owner);
            fetched[i] = __ldg(moments + wanted * ROW_QUADS + quad);
        }
#pragma unroll
        for (int i = 0; i < ROW_QUADS; i++)
            rows[(i * CS_WARP + cs_lane()) / ROW_QUADS][quad] = fetched[i];
        __syncwarp();
#pragma unroll
        for (int i = 0; i < ROW_QUADS; i++) {
            const float4 two = rows[cs_lane()][i];
            terms[2 * i] = cs_make_complex(two.x, two.y);
            terms[2 * i + 1] = cs_make_complex(two.z, two.w);
        }
        __syncwarp();
    }

    /* The warp takes 32 cells from `first`, and each lane gets the sum of one. */
    __device__ __forceinline__ cs_complex sum_cells(int32_t first, int32_t end,
                                                    cs_cell_range smooth) const {
        const int32_t own = first + cs_lane();
        cs_complex sum = {0, 0};
        bool rough = own < end;
        if (smooth.begin < smooth.end) {
            const int32_t cell = CS_MIN(CS_MAX(own, smooth.begin), smooth.end - 1);
            const cs_piece piece = *cs_cell_piece(&wave, cell);
            const cs_cell_model model = cs_model_cell(&piece, wave.grid.resolution, cell, time);
            cs_complex terms[CS_MOMENTS];
            fetch_moments(model.moment_row, terms);
            sum = cs_cell_sum(model, terms);
            rough &= cell != own || model.roughness > 1;
        }
        for (unsigned lanes = __ballot_sync(CS_ALL_LANES, rough); lanes; lanes &= lanes - 1) {
            const int lane = __ffs(lanes) - 1;
            const cs_complex whole =
                cs_warp_sum(sum_bins<CS_WARP>(cs_cell_bins(wave.band, first + lane)));
            sum = lane == cs_lane() ? whole : sum;
        }
        return sum;
    }

    /* The sum of |z_j|^2, unscaled, once cs_cell_sums holds the running sum. */
    __device__ __forceinline__ float sum_squares(const int32_t *edges, int32_t bins) const {
        __shared__ cs_complex below[THREADS + 1];
        __shared__ float warp_squares[WARPS];
        cs_complex carried = {0, 0};
        float squares = 0;
        for (int32_t first = 1; first <= bins; first += THREADS) {
            const int count = CS_MIN(THREADS, bins + 1 - first);
            for (int round = 0; round < count; round += THREADS / EDGE_LANES) {
                const int i = round + threadIdx.x / EDGE_LANES;
                const cs_remainder rest =
                    cs_remainder_at(wave.band, i < count ? edges[first + i] : wave.band.first_bin);
                const cs_complex sum = cs_warp_sum<EDGE_LANES>(sum_bins<EDGE_LANES>(rest.bins));
                if (threadIdx.x % EDGE_LANES == 0)
                    below[i + 1] = cs_add(cs_cell_sums[rest.cells], cs_scale(sum, rest.sign));
            }
            if (threadIdx.x == 0)
                below[0] = carried;
            __syncthreads();
            if ((int)threadIdx.x < count)
                squares +=
                    cs_power(cs_add(below[threadIdx.x + 1], cs_scale(below[threadIdx.x], -1)));
            carried = below[count];
            __syncthreads();
        }
        squares = cs_warp_sum(squares);
        if (cs_lane() == 0)
            warp_squares[threadIdx.x / CS_WARP] = squares;
        __syncthreads();
        return (warp_squares[0] + warp_squares[1]) + (warp_squares[2] + warp_squares[3]);
    }
};

__global__ void __launch_bounds__(THREADS, 8)
    evaluate_points(const __grid_constant__ cs_exact_inputs inputs, cs_evaluation job) {
    cs_point *point = &job.points[job.requests[blockIdx.x]];
    const evaluation state = {cs_wave_of(&inputs.table, point->member),
                              cs_point_instant(&inputs.data, point),
                              cs_spectrum_of(&inputs.data, point->segment),
                              (const float4 *)cs_moments_of(&inputs.data, point->segment)};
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
            bins, scale * scale * state.sum_squares(cs_point_edges(&inputs, point), bins), z);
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
