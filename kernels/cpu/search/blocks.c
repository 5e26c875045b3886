#include <string.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/search/steps.h"
#include "kernels/shared/block.h"
#include "kernels/shared/excess.h"

static cs_status transform_block(const cs_segment_set *data, const cs_block_cut *cut, int32_t group,
                                 int32_t block, cs_complex *spectrum) {
    const int32_t length = data->samples / 2, steps = cut->block_length / 2;
    const int32_t first = cs_block_start(data, cut, block);
    cs_complex *series = (cs_complex *)cs_block_series(data, cut, group, block);
    if (first + steps <= length)
        return cs_cpu_fft_row(CS_FFT_FORWARD, steps, series + first, spectrum);
    memcpy(spectrum, series + first, (length - first) * sizeof *series);
    memcpy(spectrum + length - first, series, (first + steps - length) * sizeof *series);
    return cs_cpu_fft_row(CS_FFT_FORWARD, steps, spectrum, spectrum);
}

static void turn_round(const cs_block_cut *cut, cs_complex *spectrum) {
    const int32_t moved = cut->first_step, rest = cut->block_length / 2 - moved;
    cs_complex lowest[CS_MOST_FIRST_STEP];
    memcpy(lowest, spectrum, moved * sizeof *spectrum);
    memmove(spectrum, spectrum + moved, rest * sizeof *spectrum);
    memcpy(spectrum + rest, lowest, moved * sizeof *spectrum);
}

static float weighted_power(const cs_block_cut *cut, const float *weights,
                            const cs_complex *spectrum) {
    enum { LANES = 8 }; /* floats; the shortest block has this many in a band */
    const int32_t band_floats = cut->block_length / CS_ERROR_BANDS;
    const float *parts = &spectrum->re;
    float sums[LANES] = {0}, total = 0;
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++)
        for (int32_t first = band * band_floats; first < (band + 1) * band_floats; first += LANES)
#pragma omp simd
            for (int i = 0; i < LANES; i++)
                sums[i] += weights[band] * parts[first + i] * parts[first + i];
    for (int i = 0; i < LANES; i++)
        total += sums[i];
    return total;
}

cs_status CS_STEP(cut_blocks)(cs_device *device, const cs_template_table *table,
                              const cs_segment_set *data, const cs_norm_set *norms,
                              const cs_block_cut *cut) {
    int failures = 0;
    memset(cut->too_loud, 0, (size_t)cut->group_count * data->count);
#pragma omp parallel for num_threads(device->threads) reduction(+ : failures)
    for (int32_t row = 0; row < cut->group_count * cut->block_count; row++) {
        const int32_t group = row / cut->block_count, block = row % cut->block_count;
        const int64_t at = cs_group_norm(table, data, cut, group, block);
        cs_complex *spectrum = cut->blocks + (int64_t)row * (cut->block_length / 2);
        failures += transform_block(data, cut, group, block, spectrum) != CS_OK;
        turn_round(cut, spectrum);
        const float power =
            weighted_power(cut, norms->loudness_weights + at * CS_ERROR_BANDS, spectrum);
        cs_store_loudness(cut, group, block, power, norms->loudness_limits[at]);
    }
    for (int32_t group = 0; group < cut->group_count; group++) {
        for (int32_t block = 0; block < cut->block_count; block++)
            cs_place_block(data, cut, group, block);
        cs_leave_loud_segments(table, data, norms, cut, group, 0, 1);
        cs_unscreen_glitches(table, data, norms, cut, group, 0, 1);
    }
    return cs_cpu_fft_status(failures);
}
