/* Segments of overwhitened data as a device holds them, with what follows from their PSDs.
 *
 * Bin k of a segment is the frequency k delta_f. The data d(k) is the strain's Fourier transform,
 * in 1/Hz, divided by the one-sided PSD S(k), also in 1/Hz. */
#ifndef CS_KERNELS_SEGMENT_SET_H
#define CS_KERNELS_SEGMENT_SET_H

#include <stdbool.h>

#include "base/numeric.h"

enum { CS_MOMENTS = 8 }; /* nodes in a cell */

/* Triggers lie at samples analyse_begin + position, for 0 <= position < analyse_span. */
typedef struct {
    int32_t analyse_begin, analyse_span;
    int32_t psd;
    int32_t first_block, block_count; /* among those of each root */
} cs_segment_window;

typedef struct {
    int32_t samples;   /* in a segment; a spectrum has samples / 2 + 1 bins */
    int32_t first_bin; /* the data is zero below it */
    int32_t count, psd_count;
    float delta_f;       /* Hz */
    bool pycbc_rounding; /* running sums of power are in single precision */
    /* For each segment: */
    const cs_segment_window *windows;
    const cs_complex *spectra;
    const cs_complex *moments; /* samples x CS_MOMENTS; see shared/cell.h */
    /* For each PSD: */
    const float *inverse_psds; /* 1 / S(k) */
    /* The sum of ((j + 1) delta_f)^(-7/3) / S(j) up to j = k, from the bank's lowest bin. */
    const double *inspiral_sums;
    const float *cell_weights; /* for each cell, the sums of 1 / S times 1, x and x^2 */
    int32_t cell_count;
} cs_segment_set;

/* One PSD's arrays. */
typedef struct {
    const float *inverse;
    const double *inspiral_sums;
    const float *cell_weights;
} cs_psd_view;

CS_INLINE cs_psd_view cs_psd_of(const cs_segment_set *data, int32_t psd) {
    const int64_t first = (int64_t)psd * (data->samples / 2 + 1);
    const cs_psd_view view = {data->inverse_psds + first, data->inspiral_sums + first,
                              data->cell_weights + (int64_t)psd * 3 * data->cell_count};
    return view;
}

CS_INLINE const cs_complex *cs_spectrum_of(const cs_segment_set *data, int32_t segment) {
    return data->spectra + (int64_t)segment * (data->samples / 2 + 1);
}

#endif
