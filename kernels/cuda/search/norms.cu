#include "kernels/cuda/search/cell_powers.cuh"
#include "kernels/shared/norm.h"

namespace {

__device__ float own_power(const cs_wave &wave, cs_psd_view psd) {
    const cs_cell_range cells = cs_band_cells(wave.band), smooth = cs_smooth_cells(&wave);
    float sum = 0;
    for (int32_t first = cells.begin; first < cells.end; first += CS_WARP)
        sum += cs_warp_cell_powers(wave, psd, smooth, first, cells.end);
    return cs_warp_sum(sum);
}

/* A warp takes one member under one PSD. Neighbours share the member's pieces in the cache. */
__global__ void measure_members(cs_template_table table, cs_segment_set data, cs_norm_set norms) {
    const int32_t member = (int32_t)(cs_warp_index() / data.psd_count),
                  psd = (int32_t)(cs_warp_index() % data.psd_count);
    if (member >= table.member_count)
        return;
    const cs_wave wave = cs_wave_of(&table, member);
    const float power = wave.band.shares_power
                            ? cs_shared_power(&wave, &data, cs_psd_of(&data, psd))
                            : own_power(wave, cs_psd_of(&data, psd));
    float missing = 0;
    for (int32_t band = cs_lane(); norms.errors && band < CS_ERROR_BANDS; band += CS_WARP)
        missing += cs_missing_power(&norms, psd, member, band);
    missing = cs_warp_sum(missing);
    if (cs_lane() == 0)
        cs_store_norm(&table, &data, &norms, psd, member, power, missing);
}

/* The grid is groups x PSDs, and a thread takes one band. */
__global__ void measure_groups(cs_template_table table, cs_norm_set norms) {
    const int32_t group = blockIdx.x, psd = blockIdx.y;
    const int64_t at = (int64_t)psd * table.group_count + group;
    norms.loudness_weights[at * CS_ERROR_BANDS + threadIdx.x] =
        cs_loudness_weight(&table, &norms, psd, group, threadIdx.x);
    if (threadIdx.x >= CS_WARP)
        return;
    const cs_member_range members = table.groups[group];
    const cs_template_placement *placements =
        norms.placements + (int64_t)psd * table.member_count + members.first_member;
    float widest = 0;
    for (int32_t i = threadIdx.x; i < members.member_count; i += CS_WARP)
        widest = fmaxf(widest, placements[i].margin);
    widest = cs_warp_max(widest);
    if (threadIdx.x == 0)
        norms.loudness_limits[at] = cs_loudness_limit(widest);
}

} // namespace

cs_status cs_cuda_measure_norms(cs_device *device, const cs_template_table *table,
                                const cs_segment_set *data, const cs_norm_set *norms) {
    CS_TRY(cs_launch_warps(device, measure_members, (int64_t)table->member_count * data->psd_count,
                           *table, *data, *norms));
    const dim3 grid(norms->errors ? table->group_count : 0, data->psd_count);
    return cs_launch(device, measure_groups, grid, (int)CS_ERROR_BANDS, 0, *table, *norms);
}
