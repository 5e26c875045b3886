/* Each member's norm under a PSD, and how far its filtered SNR may then lie from the exact one. */
#ifndef CS_KERNELS_SHARED_NORM_H
#define CS_KERNELS_SHARED_NORM_H

#include <math.h>

#include "kernels/candidates.h"
#include "kernels/shared/wave.h"

/* A candidate's margin, in standard deviations of its filter's error: one in 3e7 falls outside. */
#define CS_MARGIN_SIGMAS 5.5f
#define CS_ROUNDING_MARGIN 2e-3f

/* Beyond these margins, direct filtering is cheaper than the candidates would be: for a template in
 * any noise, and for a group in a segment with a loud block. */
#define CS_WIDEST_TEMPLATE_MARGIN 0.8f
#define CS_WIDEST_BLOCK_MARGIN 1.6f

/* A shift that takes every lag out of the analysed span. */
enum { CS_SKIPPED = -(1 << 30) };

CS_INLINE float cs_missing_power(const cs_norm_set *norms, int32_t psd, int32_t member,
                                 int32_t band) {
    return norms->errors[(int64_t)member * CS_ERROR_BANDS + band] *
           norms->band_noise[psd * CS_ERROR_BANDS + band];
}

/* The sum of |h|^2 / S for a template that shares it; PyCBC leaves out the first frequency. */
CS_INLINE float cs_shared_power(const cs_wave *wave, const cs_segment_set *data, cs_psd_view psd) {
    const int32_t k = wave->band.first_bin;
    return cs_inspiral_scale(wave, k, data->delta_f) *
           (float)(psd.inspiral_sums[wave->band.end_bin - 1] - psd.inspiral_sums[k]);
}

/* From the sum of |h|^2 / S, and of cs_missing_power over the bands. */
CS_INLINE void cs_store_norm(const cs_template_table *table, const cs_segment_set *data,
                             const cs_norm_set *norms, int32_t psd, int32_t member, float power,
                             float missing) {
    const int64_t at = (int64_t)psd * table->member_count + member;
    const float sigmasq = norms->sigmasq[at] = 4 * data->delta_f * power;
    if (!(sigmasq > 0 && sigmasq < INFINITY))
        *norms->unusable = 1 + member;
    if (!norms->errors)
        return;
    const float margin = CS_MARGIN_SIGMAS * sqrtf(missing / sigmasq) + CS_ROUNDING_MARGIN;
    const bool usable = margin <= CS_WIDEST_TEMPLATE_MARGIN;
    norms->gains[at] = 1 / sqrtf(sigmasq);
    norms->missing_power[at] = usable ? missing / sigmasq : 0;
    norms->placements[at].shift = usable ? table->entries[member].shift : CS_SKIPPED;
    norms->placements[at].margin = usable ? margin : 0;
    for (int32_t segment = 0; !usable && segment < data->count; segment++)
        if (data->windows[segment].psd == psd)
            norms->redo[(int64_t)segment * table->member_count + member] = 1;
}

/* The mean, over a sample of the group, of the share of a member's error that a unit of noise
 * power in this band would cause. */
CS_INLINE float cs_loudness_weight(const cs_template_table *table, const cs_norm_set *norms,
                                   int32_t psd, int32_t group, int32_t band) {
    const cs_member_range members = table->groups[group];
    const int32_t samples = CS_MIN(members.member_count, 32);
    float sum = 0, usable = 0;
    for (int32_t i = 0; i < samples; i++) {
        const int32_t member = members.first_member + i * members.member_count / samples;
        const int64_t at = (int64_t)psd * table->member_count + member;
        const float missing = norms->missing_power[at] * norms->sigmasq[at];
        sum += missing > 0 ? norms->errors[(int64_t)member * CS_ERROR_BANDS + band] / missing : 0;
        usable += missing > 0;
    }
    return sum / fmaxf(usable, 1);
}

/* From the widest margin in a group. */
CS_INLINE float cs_loudness_limit(float widest) {
    return fmaxf(CS_WIDEST_BLOCK_MARGIN / fmaxf(widest, CS_ROUNDING_MARGIN), 4);
}

#endif
