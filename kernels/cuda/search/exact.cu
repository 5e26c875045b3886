/* A warp evaluates one candidate, 32 cells or frequencies at a time. */
#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cell.h"
#include "kernels/shared/chisq.h"
#include "kernels/shared/cluster.h"

namespace {

/* Each function returns this lane's share of a sum. */
struct evaluation {
    const cs_template_table &table;
    int32_t member;
    cs_instant time;
    const cs_complex *spectrum, *moments;

    __device__ __forceinline__ cs_complex sum_bins(int32_t begin, int32_t end) const {
        cs_complex sum = {0, 0};
        for (int32_t k = begin + cs_lane(); k < end;) {
            const cs_stretch stretch = cs_stretch_at(&table, member, k);
#pragma unroll 2
            for (; k < CS_MIN(end, stretch.end_bin); k += CS_WARP) {
                const cs_complex h =
                    cs_stretch_conjugate(&stretch, k, cs_instant_turns(time, 2 * k));
                sum = cs_add(sum, cs_multiply(spectrum[k], h));
            }
        }
        return sum;
    }

    __device__ __forceinline__ cs_complex sum_cell(int32_t cell, bool &rough) const {
        const cs_piece piece = *cs_cell_piece(&table, member, cell);
        const cs_cell_model model = cs_model_cell(&piece, table.grid.resolution, cell, time);
        const float4 *row = (const float4 *)(moments + (int64_t)model.moment_row * CS_MOMENTS);
        cs_complex terms[CS_MOMENTS];
#pragma unroll
        for (int q = 0; q < CS_MOMENTS; q += 2) {
            const float4 two = __ldg(row + q / 2);
            terms[q] = cs_make_complex(two.x, two.y);
            terms[q + 1] = cs_make_complex(two.z, two.w);
        }
        rough = model.roughness > 1;
        return rough ? cs_make_complex(0, 0) : cs_cell_sum(model, terms);
    }

    __device__ __forceinline__ cs_complex sum_range(int32_t begin, int32_t end) const {
        const cs_cell_range cells = cs_whole_cells(begin, end);
        cs_complex sum = cs_add(sum_bins(begin, CS_MIN(cs_cell_start(cells.begin), end)),
                                sum_bins(cs_cell_start(cells.end), end));
        for (int32_t first = cells.begin; first < cells.end; first += CS_WARP) {
            bool rough = false;
            if (first + cs_lane() < cells.end)
                sum = cs_add(sum, sum_cell(first + cs_lane(), rough));
            for (unsigned lanes = __ballot_sync(CS_ALL_LANES, rough); lanes; lanes &= lanes - 1) {
                const int32_t cell = first + __ffs(lanes) - 1;
                sum = cs_add(sum, sum_bins(cs_cell_start(cell), cs_cell_start(cell + 1)));
            }
        }
        return sum;
    }
};

__global__ void __launch_bounds__(CS_SEARCH_THREADS, 4)
    evaluate_points(const __grid_constant__ cs_template_table table, cs_segment_set data,
                    cs_settlement job, const uint32_t *order, cs_point *points) {
    const int64_t i = cs_warp_index();
    if (i >= job.peak_count)
        return;
    const cs_peak *peak = &job.peaks[order[i]];
    cs_point point = cs_point_of(&job, peak);
    const evaluation state = {table, point.member, cs_point_instant(&data, &point),
                              cs_spectrum_of(&data, point.segment),
                              cs_moments_of(&data, point.segment)};
    const int32_t bins = cs_chisq_bin_count(&table.entries[point.member]);
    const int32_t *edges = job.edges + table.entries[point.member].first_edge;
    cs_complex sum = {0, 0};
    float squares = 0;
    for (int32_t j = 0; j < bins; j++) {
        const cs_complex part = cs_warp_sum(state.sum_range(edges[j], edges[j + 1]));
        sum = cs_add(sum, part);
        squares += cs_power(part);
    }
    cs_chisq_finish(&data, &job, bins, sum, squares, &point);
    if (cs_lane() == 0) {
        points[i] = point;
        cs_check_margin(&table, &job, peak, &point);
    }
}

} // namespace

cs_status cs_evaluate_points(cs_device *device, const cs_template_table *table,
                             const cs_segment_set *data, const cs_settlement *job,
                             const uint32_t *order, cs_point *points) {
    return cs_launch_warps(device, evaluate_points, job->peak_count, *table, *data, *job, order,
                           points);
}
