/* How far a candidate's SNR may lie from the exact one. */
#ifndef CS_KERNELS_SHARED_MARGIN_H
#define CS_KERNELS_SHARED_MARGIN_H

#include <math.h>

#include "kernels/shared/wave.h"

CS_INLINE float cs_missing_power(const cs_filter_check *check, int32_t member, int32_t band) {
    return check->errors[(int64_t)member * CS_ERROR_BANDS + band] * check->band_noise[band];
}

/* The sum of |h|^2 / S for a template that shares it; PyCBC leaves out the first frequency. */
CS_INLINE float cs_shared_power(const cs_template_table *table, const cs_segment_set *data,
                                int32_t member) {
    const cs_band band = table->entries[member].band;
    const int32_t k = band.first_bin;
    const cs_stretch stretch = cs_stretch_at(table, member, k);
    const float amplitude = cs_stretch_amplitude(&stretch, k);
    return amplitude * amplitude * powf((float)(k + 1) * data->delta_f, 7 / 3.0f) *
           (data->shared_power[band.end_bin - 1] - data->shared_power[band.first_bin]);
}

/* From the sum of |h|^2 / S, and of cs_missing_power over the bands. */
CS_INLINE cs_template_norm cs_norm_from_sums(const cs_segment_set *data, float power,
                                             float missing) {
    const float sigmasq = 4 * data->delta_f * power;
    const cs_template_norm norm = {sigmasq, missing / sigmasq};
    return norm;
}

/* The mean, over a sample of the group, of the share of a member's error that a unit of noise
 * power in this band would cause. */
CS_INLINE float cs_loudness_weight(const cs_filter_check *check, const cs_template_norm *norms,
                                   int32_t group, int32_t band) {
    const cs_member_range members = check->groups[group];
    const int32_t samples = CS_MIN(members.member_count, 32);
    float sum = 0;
    for (int32_t i = 0; i < samples; i++) {
        const int32_t member = members.first_member + i * members.member_count / samples;
        const float missing = norms[member].missing_power * norms[member].sigmasq;
        if (missing > 0)
            sum += check->errors[(int64_t)member * CS_ERROR_BANDS + band] / missing;
    }
    return sum / (float)samples;
}

/* From the sum of weight x |bin|^2 over a block: a complex bin holds two units of noise power, and
 * each weight is for a whole band. */
CS_INLINE float cs_block_loudness(const cs_block_cut *cut, float weighted_power) {
    return sqrtf(weighted_power * (float)CS_ERROR_BANDS / (float)cut->block_length);
}

/* A filter's error rings for longer than a block, so a loud block widens its neighbours' margins.
 */
CS_INLINE float cs_block_margin(const cs_block_cut *cut, int32_t block) {
    const int32_t reach = 4, last = CS_MIN(block + reach, cut->block_count - 1);
    float margin = 1;
    for (int32_t other = CS_MAX(block - reach, 0); other <= last; other++) {
        const float distance = fabsf((float)(other - block));
        margin = fmaxf(margin, cut->loudness[other] / (1 + distance));
    }
    return margin;
}

/* cut->loudness ends with a flag for each segment: whether one of its blocks was too loud. */
CS_INLINE float *cs_too_loud(const cs_block_cut *cut, int32_t segment) {
    return &cut->loudness[cut->block_count + segment];
}

CS_INLINE cs_data_placement cs_place_block(const cs_segment_set *data, const cs_block_cut *cut,
                                           int32_t block) {
    const cs_row_source source = cut->sources[block];
    const bool left = *cs_too_loud(cut, source.segment) != 0;
    const cs_data_placement placement = {source.start - data->analyse_begin[source.segment],
                                         left ? 0 : data->analyse_span[source.segment],
                                         left ? 1 : cs_block_margin(cut, block)};
    return placement;
}

#endif
