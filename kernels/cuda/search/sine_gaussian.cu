#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/sine_gaussian.h"

namespace {

/* A warp takes one trigger. */
__global__ void sum_tiles(cs_template_table table, cs_segment_set data, cs_settlement job,
                          cs_point *points, int64_t count) {
    if (cs_warp_index() >= count)
        return;
    const cs_point point = points[cs_warp_index()];
    const cs_table_entry *entry = &table.entries[point.member];
    if (!cs_wants_tiles(&data, &job, entry, &point))
        return;
    const cs_complex *spectrum = cs_spectrum_of(&data, point.segment);
    const cs_instant time = cs_point_instant(&data, &point);
    cs_tile_band band = {entry->band.first_bin, 0, 0, 0};
    float total = 0;
    for (int32_t i = 0; i < entry->tile_count; i++) {
        band = cs_tile_band_of(&data, &job, entry, i, band.first_bin);
        cs_complex sum = {0, 0};
        float power = 0;
#pragma unroll 8
        for (int32_t k = band.first_bin + cs_lane(); k < band.end_bin; k += CS_WARP) {
            const float tile = cs_tile_at(band, k);
            const cs_complex term =
                cs_multiply(spectrum[k], cs_phasor(cs_instant_turns(time, 2 * k)));
            sum = cs_add(sum, cs_scale(term, tile));
            power += tile * tile * data.inverse_psd[k];
        }
        total += cs_tile_snr_squared(&data, cs_warp_sum(sum), cs_warp_sum(power));
    }
    if (cs_lane() == 0)
        points[cs_warp_index()].sg_chisq = total / (float)(2 * entry->tile_count);
}

} // namespace

cs_status cs_veto_sine_gaussian(cs_device *device, const cs_template_table *table,
                                const cs_segment_set *data, const cs_settlement *job,
                                cs_point *points, int64_t count) {
    return cs_launch_warps(device, sum_tiles, count, *table, *data, *job, points, count);
}
