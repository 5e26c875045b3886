/* Blocks of a root's series: where they lie, and how much their loudness widens the margins.
 * `group` counts from the cut's first, and `block` within the group. */
#ifndef CS_KERNELS_SHARED_BLOCK_H
#define CS_KERNELS_SHARED_BLOCK_H

#include <math.h>

#include "kernels/candidates.h"

/* The half-rate series that holds a block. */
CS_INLINE const cs_complex *cs_block_series(const cs_segment_set *data, const cs_block_cut *cut,
                                            int32_t group, int32_t block) {
    return cut->series +
           ((int64_t)group * data->count + cut->places[block].segment) * (data->samples / 2);
}

/* Its first value's place there. */
CS_INLINE int32_t cs_block_start(const cs_segment_set *data, const cs_block_cut *cut,
                                 int32_t block) {
    return (cut->places[block].start / 2 + data->samples / 2) % (data->samples / 2);
}

/* The group's place in arrays of PSDs x groups. */
CS_INLINE int64_t cs_group_norm(const cs_template_table *table, const cs_segment_set *data,
                                const cs_block_cut *cut, int32_t group, int32_t block) {
    return (int64_t)data->windows[cut->places[block].segment].psd * table->group_count +
           cut->first_group + group;
}

CS_INLINE uint8_t *cs_too_loud(const cs_block_cut *cut, int32_t group, int32_t segment) {
    return &cut->too_loud[segment * cut->group_count + group];
}

/* From the sum of weight x |bin|^2 over a block: a complex bin holds two units of noise power, and
 * each weight is for a whole band. */
CS_INLINE void cs_store_loudness(const cs_block_cut *cut, int32_t group, int32_t block,
                                 float weighted_power, float limit) {
    const float loudness = sqrtf(weighted_power * (float)CS_ERROR_BANDS / (float)cut->block_length);
    cut->loudness[group * cut->block_count + block] = loudness;
    if (!(loudness <= limit))
        *cs_too_loud(cut, group, cut->places[block].segment) = 1;
}

/* A filter's error rings for longer than a block, so a loud block widens its neighbours' margins.
 */
CS_INLINE float cs_block_margin(const cs_block_cut *cut, int32_t group, int32_t block) {
    const int32_t reach = 4, last = CS_MIN(block + reach, cut->block_count - 1);
    float margin = 1;
    for (int32_t other = CS_MAX(block - reach, 0); other <= last; other++) {
        const float distance = fabsf((float)(other - block));
        margin = fmaxf(margin, cut->loudness[group * cut->block_count + other] / (1 + distance));
    }
    return margin;
}

CS_INLINE void cs_place_block(const cs_segment_set *data, const cs_block_cut *cut, int32_t group,
                              int32_t block) {
    const cs_block_place place = cut->places[block];
    const cs_segment_window window = data->windows[place.segment];
    const bool left = *cs_too_loud(cut, group, place.segment);
    const cs_data_placement placement = {place.start - window.analyse_begin,
                                         left ? 0 : window.analyse_span,
                                         left ? 1 : cs_block_margin(cut, group, block),
                                         window.psd,
                                         block,
                                         false};
    cut->placements[group * cut->block_count + block] = placement;
}

/* Leaves every `step`th member from the `first`th to direct filtering, where it was too loud. */
CS_INLINE void cs_leave_loud_segments(const cs_template_table *table, const cs_segment_set *data,
                                      const cs_norm_set *norms, const cs_block_cut *cut,
                                      int32_t group, int32_t first, int32_t step) {
    const cs_member_range members = table->groups[cut->first_group + group];
    for (int32_t s = 0; s < data->count; s++)
        for (int32_t i = first; *cs_too_loud(cut, group, s) && i < members.member_count; i += step)
            norms->redo[(int64_t)s * table->member_count + members.first_member + i] = 1;
}

#endif
