/* A warp evaluates one candidate, going up the spectrum 32 cells or bins at a time. */
#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cell.h"
#include "kernels/shared/chisq.h"
#include "kernels/shared/cluster.h"

namespace {

struct evaluation {
    const cs_template_table &table;
    const cs_segment_set &data;
    int32_t member, segment;
    cs_instant time;
    cs_chisq_tally tally;
    cs_complex open; /* this lane's share of the open chi-squared bin */
    float power;

    /* Adds the terms of lane `from` and on, up to the first that is blocked or that would end the
     * open bin, and returns that lane: CS_WARP if there is none. */
    __device__ __forceinline__ int advance(int from, cs_complex term, float term_power,
                                           bool blocked) {
        const bool pending = cs_lane() >= from;
        const float running = power + cs_warp_running_sum(pending && !blocked ? term_power : 0);
        const unsigned stops =
            __ballot_sync(CS_ALL_LANES, pending && (blocked || running > tally.limit));
        const int stop = stops ? __ffs(stops) - 1 : CS_WARP;
        if (pending && cs_lane() < stop)
            open = cs_add(open, term);
        if (stop > from)
            power = __shfl_sync(CS_ALL_LANES, running, stop - 1);
        return stop;
    }

    __device__ __forceinline__ void add_bins(int32_t begin, int32_t end) {
        for (int32_t first = begin; first < end; first += CS_WARP) {
            const int32_t k = first + cs_lane();
            cs_complex term = {0, 0};
            float term_power = 0;
            if (k < end) {
                const cs_stretch stretch = cs_stretch_at(&table, member, k);
                const cs_complex h =
                    cs_stretch_conjugate(&stretch, k, cs_instant_turns(time, 2 * k));
                term = cs_multiply(cs_spectrum_of(&data, segment)[k], h);
                term_power = cs_power(h) * data.inverse_psd[k];
            }
            for (int lane = 0; (lane = advance(lane, term, term_power, false)) < CS_WARP;) {
                cs_chisq_close(&tally, cs_warp_sum(open), first + lane);
                open = cs_make_complex(0, 0);
            }
        }
    }

    __device__ __forceinline__ void add_cells(int32_t first, int32_t end) {
        const int32_t cell = first + cs_lane();
        cs_complex term = {0, 0};
        float term_power = 0;
        bool rough = false;
        if (cell < end) {
            const cs_piece piece = *cs_cell_piece(&table, member, cell);
            float turns[4], log_amplitude[4];
            cs_recentre(piece.turns, table.grid.resolution, cell, turns);
            cs_recentre(piece.log_amplitude, table.grid.resolution, cell, log_amplitude);
            const cs_cell_model model = cs_model_cell(turns, log_amplitude, cell, time);
            const float4 *row = (const float4 *)(cs_moments_of(&data, segment) +
                                                 (int64_t)model.moment_row * CS_MOMENTS);
            cs_complex moments[CS_MOMENTS];
#pragma unroll
            for (int q = 0; q < CS_MOMENTS; q += 2) {
                const float4 two = __ldg(row + q / 2);
                moments[q] = cs_make_complex(two.x, two.y);
                moments[q + 1] = cs_make_complex(two.z, two.w);
            }
            term = cs_cell_sum(model, moments);
            term_power = cs_cell_power(log_amplitude, data.cell_weights + 3 * cell);
            rough = model.roughness > 1;
        }
        for (int lane = 0; (lane = advance(lane, term, term_power, rough)) < CS_WARP; lane++)
            if (first + lane < end)
                add_bins(cs_cell_start(first + lane), cs_cell_start(first + lane + 1));
    }
};

__global__ void __launch_bounds__(CS_SEARCH_THREADS, 4)
    evaluate_points(const __grid_constant__ cs_template_table table,
                    const __grid_constant__ cs_segment_set data, cs_settlement job,
                    const uint32_t *order, cs_point *points) {
    const int64_t i = cs_warp_index();
    if (i >= job.peak_count)
        return;
    const cs_peak *peak = &job.peaks[order[i]];
    cs_point point = cs_point_of(&job, peak);
    const cs_table_entry *entry = &table.entries[point.member];
    const cs_template_norm *norm = &job.norms[point.member];
    evaluation state = {table,
                        data,
                        point.member,
                        point.segment,
                        cs_point_instant(&data, &point),
                        cs_chisq_start(entry, norm, data.delta_f),
                        {0, 0},
                        0};
    const cs_band band = entry->band;
    const cs_cell_range cells = cs_whole_cells(band.first_bin, band.end_bin);
    state.add_bins(band.first_bin, CS_MIN(cs_cell_start(cells.begin), band.end_bin));
    for (int32_t first = cells.begin; first < cells.end; first += CS_WARP)
        state.add_cells(first, cells.end);
    state.add_bins(cs_cell_start(cells.end), band.end_bin);
    cs_chisq_finish(&state.tally, cs_warp_sum(state.open), norm, data.delta_f, &point);
    if (cs_lane() == 0) {
        points[i] = point;
        cs_check_slack(&table, &job, peak, &point);
    }
}

} // namespace

cs_status cs_evaluate_points(cs_device *device, const cs_template_table *table,
                             const cs_segment_set *data, const cs_settlement *job,
                             const uint32_t *order, cs_point *points) {
    return cs_launch_warps(device, evaluate_points, job->peak_count, *table, *data, *job, order,
                           points);
}
