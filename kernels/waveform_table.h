/* The one form in which kernels see a waveform: log-amplitude and phase as piecewise cubics.
 *
 * Frequency is counted in bins k of the segment's spectrum. Each octave 2^e <= k < 2^(e+1) is cut
 * into 2^resolution equal pieces. Within a piece, with u running from -1 at its lower edge to 1 at
 * its upper edge, h(k) = exp(log_amplitude(u)) exp(2 pi i turns(u)). */
#ifndef CS_KERNELS_WAVEFORM_TABLE_H
#define CS_KERNELS_WAVEFORM_TABLE_H

#include <stdbool.h>

#include "base/numeric.h"

/* A finer table than these is filtered directly, and summed frequency by frequency. */
enum { CS_MIN_RESOLUTION = 5, CS_MAX_RESOLUTION = 8 };

enum { CS_PIECE_NODES = 4 }; /* through which each cubic is fitted */

/* Coefficients of 1, u, u^2, u^3. Whole turns are taken off turns[0], so floats are enough. */
typedef struct __attribute__((aligned(16))) {
    float turns[4];
    float log_amplitude[4];
} cs_piece;

/* A table holds pieces first to first + count - 1, numbered from the one that starts at k = 1. */
typedef struct {
    int32_t resolution;
    int32_t first, count;
} cs_piece_grid;

/* A template is zero outside first_bin <= k < end_bin. */
typedef struct {
    int32_t first_bin, end_bin;
    /* As for PyCBC's SPAtmplt: the amplitude goes as (k + 1)^(-7/6), and sigmasq and the
     * chi-squared bins come from one running sum that all such templates share. */
    bool shares_power;
} cs_band;

/* For k >= 1. */
CS_INLINE int32_t cs_octave_of(int32_t k) {
#ifdef __CUDA_ARCH__
    return 31 - __clz(k);
#else
    return 31 - __builtin_clz((unsigned)k);
#endif
}

CS_INLINE int32_t cs_piece_number(int32_t resolution, int32_t k) {
    const int32_t octave = cs_octave_of(k);
    return ((octave - 1) * (1 << resolution)) + (int32_t)(((int64_t)k << resolution) >> octave);
}

/* The lower edge of a piece, in bins; below k = 2^resolution it is fractional. */
CS_INLINE double cs_piece_start(int32_t resolution, int32_t number) {
    const int32_t per_octave = 1 << resolution;
    return (double)((int64_t)(per_octave + number % per_octave) << (number / per_octave)) /
           per_octave;
}

/* The grid that covers first_bin <= k < end_bin, where first_bin >= 1. */
CS_INLINE cs_piece_grid cs_grid_covering(int32_t resolution, int32_t first_bin, int32_t end_bin) {
    const int32_t first = cs_piece_number(resolution, first_bin);
    const cs_piece_grid grid = {resolution, first,
                                cs_piece_number(resolution, end_bin - 1) - first + 1};
    return grid;
}

#endif
