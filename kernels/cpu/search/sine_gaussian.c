#include "kernels/shared/sine_gaussian.h"
#include "kernels/cpu/search/steps.h"

static float tile_snr_squared(const cs_segment_set *data, const cs_point *point,
                              cs_tile_band band) {
    const cs_complex *spectrum = cs_spectrum_of(data, point->segment);
    const float *inverse_psd = cs_psd_of(data, data->windows[point->segment].psd).inverse;
    const cs_instant time = cs_point_instant(data, point);
    float re = 0, im = 0, power = 0;
#pragma omp simd reduction(+ : re, im, power)
    for (int32_t k = band.first_bin; k < band.end_bin; k++) {
        const float tile = cs_tile_at(band, k);
        const cs_complex term = cs_multiply(spectrum[k], cs_phasor(cs_instant_turns(time, 2 * k)));
        re += tile * term.re;
        im += tile * term.im;
        power += tile * tile * inverse_psd[k];
    }
    return cs_tile_snr_squared(data, cs_make_complex(re, im), power);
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
