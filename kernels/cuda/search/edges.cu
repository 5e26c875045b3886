#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/chisq.h"

namespace {

constexpr int ROUNDS = CS_POWER_STRIP / CS_WARP;

__device__ float add_strip(const cs_template_table &table, const cs_segment_set &data,
                           int32_t member, int32_t begin, int32_t end, float running) {
    const float base = cs_rounding_base(running);
    float powers[ROUNDS], rounded = 0;
    cs_stretch stretch = cs_stretch_at(&table, member, begin);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const int32_t k = begin + round * CS_WARP + cs_lane();
        if (k < end && k >= stretch.end_bin)
            stretch = cs_stretch_at(&table, member, k);
        powers[round] = k < end ? cs_stretch_power(&stretch, &data, k) : 0;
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

/* The warp of each member's first candidate does the work. */
__global__ void find_edges(cs_template_table table, cs_segment_set data, cs_settlement job,
                           const uint32_t *order) {
    __shared__ float all_marks[CS_SEARCH_THREADS / CS_WARP][CS_POWER_MARKS];
    const int64_t i = cs_warp_index();
    if (i >= job.peak_count)
        return;
    const int32_t member = job.peaks[order[i]].templ;
    if (i > 0 && job.peaks[order[i - 1]].templ == member)
        return;
    const cs_table_entry entry = table.entries[member];
    const cs_band band = entry.band;
    const int32_t spacing = cs_mark_spacing(band);
    float *marks = all_marks[threadIdx.x / CS_WARP], running = 0;
    for (int32_t k = band.first_bin; cs_needs_marks(&entry) && k < band.end_bin;
         k += CS_POWER_STRIP) {
        if (cs_lane() == 0 && (k - band.first_bin) % spacing == 0)
            marks[(k - band.first_bin) / spacing] = running;
        running =
            add_strip(table, data, member, k, CS_MIN(k + CS_POWER_STRIP, band.end_bin), running);
    }
    __syncwarp();
    for (int32_t j = cs_lane(); j <= cs_chisq_bin_count(&entry); j += CS_WARP)
        job.edges[entry.first_edge + j] = cs_chisq_edge(&table, &data, member, j, marks, running);
}

} // namespace

cs_status cs_find_edges(cs_device *device, const cs_template_table *table,
                        const cs_segment_set *data, const cs_settlement *job,
                        const uint32_t *order) {
    return cs_launch_warps(device, find_edges, job->peak_count, *table, *data, *job, order);
}
