/* The power chi-squared (Allen, arXiv:gr-qc/0405045), tallied while the SNR is summed upward in
 * frequency. Bin j starts at the first frequency whose running power exceeds j / bins of the whole.
 */
#ifndef CS_KERNELS_SHARED_CHISQ_H
#define CS_KERNELS_SHARED_CHISQ_H

#include <math.h>

#include "kernels/search.h"

typedef struct {
    int32_t bins, closed;
    float bin_power;
    float limit; /* running power beyond which the open bin closes */
    int32_t last_edge, edge_before;
    cs_complex sum; /* of the closed bins */
    float squares;
} cs_chisq_tally;

CS_INLINE cs_chisq_tally cs_chisq_start(const cs_table_entry *entry, const cs_template_norm *norm,
                                        float delta_f) {
    const int32_t bins = CS_MAX(entry->chisq_bins, 1), first = entry->band.first_bin;
    const float bin_power = norm->band_power / (4 * delta_f * (float)bins);
    const cs_chisq_tally tally = {bins,  0,     bin_power, bins > 1 ? bin_power : INFINITY,
                                  first, first, {0, 0},    0};
    return tally;
}

CS_INLINE void cs_chisq_close(cs_chisq_tally *tally, cs_complex bin_sum, int32_t edge) {
    tally->sum = cs_add(tally->sum, bin_sum);
    tally->squares += cs_power(bin_sum);
    tally->edge_before = tally->last_edge;
    tally->last_edge = edge;
    tally->closed++;
    tally->limit =
        tally->closed + 1 < tally->bins ? tally->bin_power * (float)(tally->closed + 1) : INFINITY;
}

CS_INLINE void cs_chisq_finish(const cs_chisq_tally *tally, cs_complex last_bin_sum,
                               const cs_template_norm *norm, float delta_f, cs_point *point) {
    const float scale = 4 * delta_f / sqrtf(norm->sigmasq);
    const float squares = (tally->squares + cs_power(last_bin_sum)) * scale * scale;
    point->snr = cs_scale(cs_add(tally->sum, last_bin_sum), scale);
    point->chisq = fmaxf((float)tally->bins * squares - cs_power(point->snr), 0);
    point->peak_bin = 2 * tally->last_edge - tally->edge_before;
}

#endif
