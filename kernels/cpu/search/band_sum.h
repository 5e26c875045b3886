/* Sums of d(k) conj(h(k)) exp(2 pi i k t / samples), for one wave at one time. */
#ifndef CS_KERNELS_CPU_SEARCH_BAND_SUM_H
#define CS_KERNELS_CPU_SEARCH_BAND_SUM_H

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/point.h"

cs_complex CS_STEP(sum_bins)(const cs_band_sum *state, cs_bin_range bins);

/* below[i] becomes the sum of the band's first i cells. Returns that of all. */
cs_complex CS_STEP(sum_band)(const cs_band_sum *state, cs_complex *below);

#endif
