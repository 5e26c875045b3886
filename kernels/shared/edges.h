/* The edges of the chi-squared bins. Bin j of p starts at the first frequency at which the running
 * sum of |h|^2 / S exceeds j / p of its total. */
#ifndef CS_KERNELS_SHARED_EDGES_H
#define CS_KERNELS_SHARED_EDGES_H

#include "kernels/shared/cell.h"

/* Declares a search for the first index in [begin, end) at which a rising series exceeds `target`,
 * or else `end`. */
#define CS_FIRST_ABOVE(name, type)                                                                 \
    CS_INLINE int32_t name(const type *series, int32_t begin, int32_t end, double target) {        \
        while (begin < end) {                                                                      \
            const int32_t middle = begin + (end - begin) / 2;                                      \
            if (series[middle] > target)                                                           \
                end = middle;                                                                      \
            else                                                                                   \
                begin = middle + 1;                                                                \
        }                                                                                          \
        return begin;                                                                              \
    }

CS_FIRST_ABOVE(cs_first_float_above, float)
CS_FIRST_ABOVE(cs_first_double_above, double)

/* An edge is the first bin in the range at which the inspiral's sums exceed the target, or else the
 * range's end. */
typedef struct {
    cs_bin_range bins;
    double target;
} cs_edge_search;

/* For a template that shares its running sum; see cs_band. */
CS_INLINE cs_edge_search cs_shared_edge(cs_band band, cs_psd_view psd, int32_t j, int32_t bins) {
    const cs_edge_search search = {{band.first_bin, band.end_bin},
                                   j * psd.inspiral_sums[band.end_bin - 1] / bins};
    return search;
}

/* The log of |h(k)|^2 over an inspiral's, but for a constant. */
CS_INLINE float cs_log_excess_power(const cs_wave *wave, int32_t k, int32_t reference) {
    const cs_placed_piece placed = cs_piece_at(wave, k);
    return 2 * cs_cubic(placed.piece.log_amplitude, cs_piece_u(&placed, k)) +
           7 / 3.0f * (float)(k - reference) / (float)(reference + 1);
}

/* below[i] is the sum of the band's first i cells, and cell i is the last whose start lies at or
 * below the edge's `sum`. Within a cell, the template's power is an inspiral's times a straight
 * line, so the inspiral's sums find the frequency. */
CS_INLINE cs_edge_search cs_cell_edge(const cs_wave *wave, cs_psd_view psd, const float *below,
                                      int32_t i, double sum) {
    const cs_bin_range cell = cs_cell_bins(wave->band, cs_band_cells(wave->band).begin + i);
    const float share = (float)(sum - below[i]) / (below[i + 1] - below[i]);
    const float tilt = 0.5f * (cs_log_excess_power(wave, cell.end - 1, cell.begin) -
                               cs_log_excess_power(wave, cell.begin, cell.begin));
    const double before = psd.inspiral_sums[cell.begin - 1];
    const cs_edge_search search = {{cell.begin, cell.end - 1},
                                   before + (psd.inspiral_sums[cell.end - 1] - before) *
                                                (share + tilt * share * (1 - share))};
    return search;
}

#endif
