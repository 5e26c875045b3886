/* The power chi-squared (Allen, arXiv:gr-qc/0405045): the SNR, summed in bins of equal power.
 *
 * The sum up to a bin's edge is the sum of the cells up to the nearest boundary between cells, and
 * a remainder that is summed frequency by frequency. */
#ifndef CS_KERNELS_SHARED_CHISQ_H
#define CS_KERNELS_SHARED_CHISQ_H

#include <math.h>

#include "kernels/shared/cell.h"

typedef struct {
    int32_t cells; /* of the band, below the boundary */
    cs_bin_range bins;
    float sign;
} cs_remainder;

CS_INLINE cs_remainder cs_remainder_at(cs_band band, int32_t edge) {
    const int32_t cell = cs_cell_of(edge), below = cell - cs_cell_of(band.first_bin);
    const cs_bin_range whole = cs_cell_bins(band, cell);
    const cs_remainder up = {below, {whole.begin, edge}, 1},
                       down = {below + 1, {edge, whole.end}, -1};
    return edge - whole.begin <= whole.end - edge ? up : down;
}

/* `squares` is the sum of |z_j|^2. */
CS_INLINE float cs_chisq(int32_t bins, float squares, cs_complex z) {
    return fmaxf((float)bins * squares - cs_power(z), 0);
}

#endif
