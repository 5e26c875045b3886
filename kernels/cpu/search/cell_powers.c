#include "kernels/cpu/search/cell_powers.h"

#include <string.h>

enum { BATCH = 64 };

static float sum_bins(const cs_wave *wave, const float *inverse_psd, cs_bin_range bins) {
    float sum = 0;
    while (bins.begin < bins.end) {
        const cs_placed_piece placed = cs_piece_at(wave, bins.begin);
        const int32_t stop = CS_MIN(placed.end_bin, bins.end);
#pragma omp simd reduction(+ : sum)
        for (int32_t k = bins.begin; k < stop; k++)
            sum += cs_piece_power(&placed, inverse_psd, k);
        bins.begin = stop;
    }
    return sum;
}

void CS_STEP(cell_powers)(const cs_wave *wave, cs_psd_view psd, float *powers) {
    const cs_cell_range cells = cs_band_cells(wave->band), smooth = cs_smooth_cells(wave);
    const int32_t resolution = wave->grid.resolution;
    for (int32_t cell = cells.begin; cell < smooth.begin; cell++)
        *powers++ = sum_bins(wave, psd.inverse, cs_cell_bins(wave->band, cell));
    for (int32_t first = smooth.begin; first < smooth.end; first += BATCH) {
        const int32_t count = CS_MIN(BATCH, smooth.end - first);
        cs_piece pieces[BATCH];
        for (int32_t i = 0; i < count; i++)
            pieces[i] = *cs_cell_piece(wave, first + i);
        for (int32_t i = 0; i < count; i++)
            powers[i] = cs_cell_power(&pieces[i], resolution, first + i, psd);
        powers += count;
    }
    for (int32_t cell = smooth.end; cell < cells.end; cell++)
        *powers++ = sum_bins(wave, psd.inverse, cs_cell_bins(wave->band, cell));
}

float CS_STEP(band_power)(const cs_wave *wave, cs_psd_view psd) {
    const cs_cell_range cells = cs_band_cells(wave->band);
    float powers[CS_MOST_CELLS], sum = 0;
    memset(powers, 0, CS_MAX(cells.end - cells.begin, 0) * sizeof *powers);
    CS_STEP(cell_powers)(wave, psd, powers);
#pragma omp simd reduction(+ : sum)
    for (int32_t i = 0; i < cells.end - cells.begin; i++)
        sum += powers[i];
    return sum;
}
