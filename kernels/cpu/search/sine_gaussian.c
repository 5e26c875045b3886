#include "kernels/shared/sine_gaussian.h"
#include "kernels/cpu/search/band_sum.h"
#include "kernels/cpu/search/cell_powers.h"

static float tile_snr_squared(const cs_segment_set *data, const cs_point *point,
                              cs_tile_band tile) {
    cs_piece pieces[CS_MOST_TILE_PIECES];
    cs_complex below[CS_MOST_CELLS + 1];
    const cs_band_sum sum = cs_band_sum_at(data, point, cs_tile_wave(tile, pieces));
    if (sum.wave.grid.count == 0)
        return 0;
    for (int32_t i = 0; i < sum.wave.grid.count; i++)
        pieces[i] = cs_tile_piece(tile, sum.wave.grid.first + i);
    const cs_psd_view psd = cs_psd_of(data, data->windows[point->segment].psd);
    return cs_tile_snr_squared(data, CS_STEP(sum_band)(&sum, below),
                               CS_STEP(band_power)(&sum.wave, psd));
}

static void sum_tiles(const cs_exact_inputs *inputs, const cs_sine_gaussian_veto *job,
                      cs_point *point) {
    const cs_table_entry *entry = &inputs->table.entries[point->member];
    cs_tile_band band = {.first_bin = entry->band.first_bin};
    float sum = 0;
    for (int32_t i = 0; i < entry->tile_count; i++) {
        band = cs_tile_band_of(inputs, job, point, i, band.first_bin);
        sum += tile_snr_squared(&inputs->data, point, band);
    }
    point->sg_chisq = sum / (float)(2 * entry->tile_count);
}

cs_status CS_STEP(veto_sine_gaussian)(cs_device *device, const cs_exact_inputs *inputs,
                                      const cs_sine_gaussian_veto *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 4)
    for (int64_t i = 0; i < job->count; i++)
        if (cs_wants_tiles(inputs, job, &job->points[i]))
            sum_tiles(inputs, job, &job->points[i]);
    return CS_OK;
}
