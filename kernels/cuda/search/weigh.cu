#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cell.h"
#include "kernels/shared/chisq.h"
#include "kernels/shared/margin.h"

namespace {

__device__ float own_power(const cs_template_table &table, const cs_segment_set &data,
                           int32_t member) {
    const cs_band band = table.entries[member].band;
    const cs_cell_range cells = cs_whole_cells(band.first_bin, band.end_bin);
    const int32_t low_end = CS_MIN(cs_cell_start(cells.begin), band.end_bin);
    float sum = 0;
    for (int32_t k = band.first_bin + cs_lane(); k < low_end; k += CS_WARP)
        sum += cs_bin_power(&table, &data, member, k);
    for (int32_t cell = cells.begin + cs_lane(); cell < cells.end; cell += CS_WARP) {
        const cs_piece piece = *cs_cell_piece(&table, member, cell);
        float log_amplitude[4];
        cs_recentre(piece.log_amplitude, table.grid.resolution, cell, log_amplitude);
        sum += cs_cell_power(log_amplitude, data.cell_weights + 3 * cell);
    }
    for (int32_t k = cs_cell_start(cells.end) + cs_lane(); k < band.end_bin; k += CS_WARP)
        sum += cs_bin_power(&table, &data, member, k);
    return cs_warp_sum(sum);
}

__global__ void weigh_members(cs_template_table table, cs_segment_set data, cs_filter_check check,
                              cs_template_norm *norms) {
    const int32_t member = (int32_t)cs_warp_index();
    if (member >= table.member_count)
        return;
    const float power = table.entries[member].band.shares_power
                            ? cs_shared_power(&table, &data, member)
                            : own_power(table, data, member);
    float missing = 0;
    for (int32_t b = cs_lane(); check.errors && b < CS_ERROR_BANDS; b += CS_WARP)
        missing += cs_missing_power(&check, member, b);
    const cs_template_norm norm = cs_norm_from_sums(&data, power, cs_warp_sum(missing));
    if (cs_lane() == 0)
        norms[member] = norm;
}

__global__ void weigh_groups(cs_filter_check check, const cs_template_norm *norms) {
    check.loudness_weights[cs_thread_index()] =
        cs_loudness_weight(&check, norms, blockIdx.x, threadIdx.x);
}

} // namespace

cs_status cs_weigh(cs_device *device, const cs_template_table *table, const cs_segment_set *data,
                   const cs_filter_check *check, cs_template_norm *norms) {
    const cs_filter_check filters = check ? *check : cs_filter_check{};
    CS_TRY(
        cs_launch_warps(device, weigh_members, table->member_count, *table, *data, filters, norms));
    return cs_launch(device, weigh_groups, filters.group_count, (int)CS_ERROR_BANDS, 0, filters,
                     norms);
}
