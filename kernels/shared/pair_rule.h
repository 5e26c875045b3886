/* What a job, its placements and the loaded templates say of one pair. */
#ifndef CS_KERNELS_SHARED_PAIR_RULE_H
#define CS_KERNELS_SHARED_PAIR_RULE_H

#include "kernels/filter.h"

typedef struct {
    int32_t begin, end; /* the lags that count; there may be none */
    int32_t offset;     /* position - lag */
    int32_t label;
    float margin;
} cs_pair_rule;

CS_INLINE int32_t cs_row_noise(const cs_peak_job *job, int32_t row) {
    return job->data_placements ? job->data_placements[row].noise : 0;
}

CS_INLINE bool cs_row_is_unscreened(const cs_peak_job *job, int32_t row) {
    return job->data_placements && job->data_placements[row].unscreened;
}

/* A template's place in arrays of noises x templates. */
CS_INLINE int64_t cs_noise_entry(const cs_filter_templates *templates, int32_t noise,
                                 int32_t templ) {
    return (int64_t)noise * templates->count + templ;
}

CS_INLINE float cs_gain(const cs_filter_templates *templates, int32_t noise, int32_t templ) {
    return templates->gains ? templates->gains[cs_noise_entry(templates, noise, templ)] : 1.0F;
}

CS_INLINE float cs_template_missing_power(const cs_filter_templates *templates, int32_t noise,
                                          int32_t templ) {
    return templates->missing_power
               ? templates->missing_power[cs_noise_entry(templates, noise, templ)]
               : 0;
}

CS_INLINE int32_t cs_template_first_bin(const cs_filter_templates *templates, int32_t templ) {
    return templates->first_bins ? templates->first_bins[templ] : 0;
}

CS_INLINE float cs_pair_gain(const cs_peak_job *job, const cs_filter_templates *templates,
                             cs_pair pair) {
    return cs_gain(templates, cs_row_noise(job, pair.row), pair.templ);
}

CS_INLINE cs_pair_rule cs_pair_rule_of(const cs_peak_job *job, const cs_filter_templates *templates,
                                       cs_pair pair) {
    cs_pair_rule rule = {job->lag_begin, job->lag_end, -job->lag_begin, job->data_base + pair.row,
                         0};
    if (!job->data_placements)
        return rule;
    const cs_data_placement data = job->data_placements[pair.row];
    const cs_template_placement templ =
        job->template_placements[cs_noise_entry(templates, data.noise, pair.templ)];
    rule.offset = data.origin + templ.shift;
    rule.begin = CS_MAX(rule.begin, -rule.offset);
    rule.end = (int32_t)CS_MIN((int64_t)rule.end, (int64_t)data.span - rule.offset);
    rule.margin = data.margin * templ.margin;
    rule.label = data.label;
    return rule;
}

/* Templates are packed for the screen once, with their gains under the first noise. A row under
 * another is multiplied by the first factor, which keeps its values in range, and a threshold by
 * the second. */
CS_INLINE float cs_packed_row_factor(const cs_filter_templates *templates, int32_t noise) {
    return noise ? cs_gain(templates, noise, 0) / cs_gain(templates, 0, 0) : 1.0F;
}

CS_INLINE float cs_packed_threshold_factor(const cs_filter_templates *templates, int32_t noise,
                                           int32_t templ) {
    return noise ? cs_packed_row_factor(templates, noise) * cs_gain(templates, 0, templ) /
                       cs_gain(templates, noise, templ)
                 : 1.0F;
}

#endif
