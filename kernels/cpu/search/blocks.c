#include <string.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/search/steps.h"
#include "kernels/shared/margin.h"

static cs_status transform_block(const cs_segment_set *data, const cs_block_cut *cut,
                                 int32_t block) {
    const int32_t length = data->samples / 2, steps = cut->block_length / 2;
    const cs_row_source source = cut->sources[block];
    const int32_t first = (source.start / 2 + length) % length;
    cs_complex *series = (cs_complex *)cut->series + (int64_t)source.segment * length;
    cs_complex *spectrum = cut->blocks + (int64_t)block * steps;
    if (first + steps <= length)
        return cs_cpu_fft_row(CS_FFT_FORWARD, steps, series + first, spectrum);
    memcpy(spectrum, series + first, (length - first) * sizeof *series);
    memcpy(spectrum + length - first, series, (first + steps - length) * sizeof *series);
    return cs_cpu_fft_row(CS_FFT_FORWARD, steps, spectrum, spectrum);
}

static float loudness_of(const cs_block_cut *cut, int32_t block) {
    enum { LANES = 8 }; /* floats; the shortest block has this many in a band */
    const int32_t band_floats = cut->block_length / CS_ERROR_BANDS;
    const float *parts = &cut->blocks[(int64_t)block * (cut->block_length / 2)].re;
    float sums[LANES] = {0}, total = 0;
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++)
        for (int32_t first = band * band_floats; first < (band + 1) * band_floats; first += LANES)
#pragma omp simd
            for (int i = 0; i < LANES; i++)
                sums[i] += cut->loudness_weights[band] * parts[first + i] * parts[first + i];
    for (int i = 0; i < LANES; i++)
        total += sums[i];
    return cs_block_loudness(cut, total);
}

cs_status cs_cut_blocks(cs_device *device, const cs_segment_set *data, const cs_block_cut *cut) {
    int failures = 0;
#pragma omp parallel for num_threads(device->threads) reduction(+ : failures)
    for (int32_t block = 0; block < cut->block_count; block++) {
        failures += transform_block(data, cut, block) != CS_OK;
        cut->loudness[block] = loudness_of(cut, block);
    }
    memset(cs_too_loud(cut, 0), 0, data->count * sizeof(float));
    for (int32_t block = 0; block < cut->block_count; block++)
        if (!(cut->loudness[block] <= cut->loudness_limit))
            *cs_too_loud(cut, cut->sources[block].segment) = 1;
    for (int32_t block = 0; block < cut->block_count; block++)
        cut->placements[block] = cs_place_block(data, cut, block);
    for (int32_t segment = 0; segment < data->count; segment++)
        if (*cs_too_loud(cut, segment) != 0)
            memset(cut->redo + (int64_t)segment * cut->member_count + cut->members.first_member, 1,
                   cut->members.member_count);
    return cs_cpu_fft_status(failures);
}
