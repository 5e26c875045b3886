#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cell.h"
#include "kernels/shared/margin.h"

namespace {

/* This lane's share. */
__device__ float bin_power(const cs_template_table &table, const cs_segment_set &data,
                           int32_t member, int32_t begin, int32_t end) {
    float sum = 0;
    for (int32_t k = begin + cs_lane(); k < end; k += CS_WARP) {
        const cs_stretch stretch = cs_stretch_at(&table, member, k);
        const float amplitude = cs_stretch_amplitude(&stretch, k);
        sum += amplitude * amplitude * data.inverse_psd[k];
    }
    return sum;
}

__global__ void weigh_members(cs_template_table table, cs_segment_set data, cs_filter_check check,
                              cs_template_norm *norms) {
    const int32_t member = (int32_t)cs_warp_index();
    if (member >= table.member_count)
        return;
    const cs_band band = table.entries[member].band;
    const cs_cell_range cells = cs_whole_cells(band.norm_first_bin, band.end_bin);
    const int32_t low_end = CS_MIN(cs_cell_start(cells.begin), band.end_bin);
    float power = bin_power(table, data, member, band.norm_first_bin, low_end) +
                  bin_power(table, data, member, cs_cell_start(cells.end), band.end_bin);
    for (int32_t cell = cells.begin + cs_lane(); cell < cells.end; cell += CS_WARP) {
        const cs_piece piece = *cs_cell_piece(&table, member, cell);
        float log_amplitude[4];
        cs_recentre(piece.log_amplitude, table.grid.resolution, cell, log_amplitude);
        power += cs_cell_power(log_amplitude, data.cell_weights + 3 * cell);
    }
    const float skipped = bin_power(table, data, member, band.first_bin, band.norm_first_bin);
    float missing = 0;
    for (int32_t b = cs_lane(); check.errors && b < CS_ERROR_BANDS; b += CS_WARP)
        missing += cs_missing_power(&check, member, b);
    const cs_template_norm norm =
        cs_norm_from_sums(&data, cs_warp_sum(power), cs_warp_sum(skipped), cs_warp_sum(missing));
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
