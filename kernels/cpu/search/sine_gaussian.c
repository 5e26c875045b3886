#include "kernels/shared/sine_gaussian.h"
#include "kernels/cpu/search/steps.h"

static float tile_snr_squared(const cs_segment_set *data, const cs_point *point,
                              cs_tile_band band) {
    const cs_complex *spectrum = cs_spectrum_of(data, point->segment);
    const cs_instant time = cs_point_instant(data, point);
    float re = 0, im = 0, power = 0;
#pragma omp simd reduction(+ : re, im, power)
    for (int32_t k = band.first_bin; k < band.end_bin; k++) {
        const float tile = cs_tile_at(band, k);
        const cs_complex term = cs_multiply(spectrum[k], cs_phasor(cs_instant_turns(time, 2 * k)));
        re += tile * term.re;
        im += tile * term.im;
        power += tile * tile * data->inverse_psd[k];
    }
    return cs_tile_snr_squared(data, cs_make_complex(re, im), power);
}

void cs_veto_sine_gaussian(const cs_template_table *table, const cs_segment_set *data,
                           const cs_settlement *job, cs_point *point) {
    const cs_table_entry *entry = &table->entries[point->member];
    if (!cs_wants_tiles(data, job, entry, point))
        return;
    cs_tile_band band = {.first_bin = entry->band.first_bin};
    float sum = 0;
    for (int32_t i = 0; i < entry->tile_count; i++) {
        band = cs_tile_band_of(data, job, entry, i, band.first_bin);
        sum += tile_snr_squared(data, point, band);
    }
    point->sg_chisq = sum / (float)(2 * entry->tile_count);
}
