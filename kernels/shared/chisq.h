/* The power chi-squared (Allen, arXiv:gr-qc/0405045): the SNR, summed in bins of equal power.
 *
 * PyCBC cuts the bins from a running sum of |h|^2 / S in single precision, whose rounding moves
 * them by up to hundreds of frequencies in a long segment. A chi-squared changes by a percent when
 * they move by a few, so that rounding is reproduced here. */
#ifndef CS_KERNELS_SHARED_CHISQ_H
#define CS_KERNELS_SHARED_CHISQ_H

#include <math.h>

#include "kernels/shared/wave.h"

/* The running sum is taken a strip of frequencies at a time, and noted at so many marks. */
enum { CS_POWER_STRIP = 256, CS_POWER_MARKS = 1024 };

CS_INLINE int32_t cs_chisq_bin_count(const cs_table_entry *entry) {
    return CS_MAX(entry->chisq_bins, 1);
}

CS_INLINE float cs_stretch_power(const cs_stretch *stretch, const cs_segment_set *data, int32_t k) {
    const float amplitude = cs_stretch_amplitude(stretch, k);
    return amplitude * amplitude * data->inverse_psd[k];
}

CS_INLINE float cs_bin_power(const cs_template_table *table, const cs_segment_set *data,
                             int32_t member, int32_t k) {
    const cs_stretch stretch = cs_stretch_at(table, member, k);
    return cs_stretch_power(&stretch, data, k);
}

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

/* Frequencies between marks: whole strips. */
CS_INLINE int32_t cs_mark_spacing(cs_band band) {
    return CS_POWER_STRIP *
           (int32_t)cs_divide_up(band.end_bin - band.first_bin, CS_POWER_STRIP * CS_POWER_MARKS);
}

/* The first index in [begin, end) at which a rising series exceeds `target`, or else `end`. */
CS_INLINE int32_t cs_first_above(const float *series, int32_t begin, int32_t end, double target) {
    while (begin < end) {
        const int32_t middle = begin + (end - begin) / 2;
        if (series[middle] > target)
            end = middle;
        else
            begin = middle + 1;
    }
    return begin;
}

/* Where bin j starts: at the first frequency whose running sum exceeds j / bins of the total.
 * marks[i] is the sum below mark i; neither it nor `total` is read where the sum is shared. */
CS_INLINE int32_t cs_chisq_edge(const cs_template_table *table, const cs_segment_set *data,
                                int32_t member, int32_t j, const float *marks, float total) {
    const cs_band band = table->entries[member].band;
    const int32_t bins = cs_chisq_bin_count(&table->entries[member]);
    if (j == 0 || j == bins)
        return j == 0 ? band.first_bin : band.end_bin;
    if (band.shares_power)
        return cs_first_above(data->shared_power, band.first_bin, band.end_bin,
                              (double)j * data->shared_power[band.end_bin - 1] / bins);
    const double target = (double)j * total / bins;
    const int32_t spacing = cs_mark_spacing(band);
    const int32_t count = (int32_t)cs_divide_up(band.end_bin - band.first_bin, spacing);
    const int32_t mark = cs_first_above(marks, 1, count, target) - 1;
    int32_t k = band.first_bin + mark * spacing;
    const int32_t end = CS_MIN(k + spacing, band.end_bin);
    for (float running = marks[mark]; k < end; k++) {
        running += cs_bin_power(table, data, member, k);
        if (running > target)
            break;
    }
    return k;
}

CS_INLINE bool cs_needs_marks(const cs_table_entry *entry) {
    return entry->chisq_bins > 1 && !entry->band.shares_power;
}

/* From the sum of the bins' sums, and of their squares. */
CS_INLINE void cs_chisq_finish(const cs_segment_set *data, const cs_settlement *job, int32_t bins,
                               cs_complex sum, float squares, cs_point *point) {
    const float scale = 4 * data->delta_f / sqrtf(job->norms[point->member].sigmasq);
    point->snr = cs_scale(sum, scale);
    point->chisq = fmaxf((float)bins * squares * scale * scale - cs_power(point->snr), 0);
}

#endif
