/* For --pycbc-rounding. PyCBC cuts the chi-squared bins from a running sum in single precision,
 * whose rounding moves the edges by up to hundreds of frequencies in a long segment. To follow it,
 * the sum is taken CS_ROUNDED_TERMS frequencies at a time, and at most CS_PARTIAL_SUMS of its
 * values are stored. */
#ifndef CS_KERNELS_SHARED_ROUNDED_EDGES_H
#define CS_KERNELS_SHARED_ROUNDED_EDGES_H

#include "kernels/shared/edges.h"

enum { CS_ROUNDED_TERMS = 256, CS_PARTIAL_SUMS = 1024 };

/* The power of two at or below a positive number. While a running sum stays below twice that, it
 * takes each term as (term + base) - base, and adds these exactly, in any order. */
CS_INLINE float cs_rounding_base(float running) {
    union {
        float value;
        uint32_t bits;
    } number = {running};
    number.bits &= 0x7f800000U;
    return number.value;
}

/* Frequencies from one stored sum to the next. */
CS_INLINE int32_t cs_partial_sum_spacing(cs_band band) {
    return CS_ROUNDED_TERMS *
           (int32_t)cs_divide_up(band.end_bin - band.first_bin, CS_ROUNDED_TERMS * CS_PARTIAL_SUMS);
}

/* sums[i] is the sum of the first i x spacing frequencies. */
CS_INLINE int32_t cs_rounded_edge(const cs_wave *wave, cs_psd_view psd, const float *sums,
                                  double target) {
    const cs_band band = wave->band;
    const int32_t spacing = cs_partial_sum_spacing(band);
    const int32_t count = (int32_t)cs_divide_up(band.end_bin - band.first_bin, spacing);
    const int32_t last = cs_first_float_above(sums, 1, count, target) - 1;
    int32_t k = band.first_bin + last * spacing;
    const int32_t end = CS_MIN(k + spacing, band.end_bin);
    for (float running = sums[last]; k < end; k++) {
        const cs_placed_piece placed = cs_piece_at(wave, k);
        running += cs_piece_power(&placed, psd.inverse, k);
        if (running > target)
            break;
    }
    return k;
}

#endif
