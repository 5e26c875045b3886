/* Points (kernels/exact.h): their making, their place in the data, and their exact values. */
#ifndef CS_KERNELS_SHARED_POINT_H
#define CS_KERNELS_SHARED_POINT_H

#include <math.h>

#include "kernels/exact.h"
#include "kernels/shared/cell.h"

CS_INLINE void cs_list_candidate(const cs_found_peaks *found, const cs_candidate_list *list,
                                 int64_t i) {
    const cs_peak *peak = &found->peaks[i];
    const int32_t segment =
        found->places ? found->places[peak->data % found->place_count].segment : peak->data;
    const cs_estimate estimate = {sqrtf(cs_power(peak->value)), peak->margin};
    list->keys[list->count + i] =
        ((uint64_t)segment * list->member_count + peak->templ) * list->samples + peak->position;
    list->estimates[list->count + i] = estimate;
}

/* How many of a key's bits can be set. */
static inline int cs_key_bits(const cs_candidate_list *list) {
    return 64 - __builtin_clzll((uint64_t)list->segment_count * list->member_count * list->samples);
}

CS_INLINE cs_point cs_candidate_point(const cs_candidate_list *list, uint64_t key,
                                      cs_estimate estimate) {
    const uint64_t series = key / (uint64_t)list->samples;
    const uint64_t segment = series / (uint64_t)list->member_count;
    const cs_point point = {(int32_t)(series - segment * list->member_count),
                            (int32_t)segment,
                            (int32_t)(key - series * list->samples),
                            0,
                            estimate.snr,
                            estimate.margin,
                            0,
                            0,
                            0,
                            1};
    return point;
}

/* What the sum of a wave and the data at one time is made of. */
typedef struct {
    cs_wave wave;
    cs_instant time;
    const cs_complex *spectrum, *moments;
} cs_band_sum;

CS_INLINE cs_band_sum cs_band_sum_at(const cs_segment_set *data, const cs_point *point,
                                     cs_wave wave) {
    const int32_t sample = data->windows[point->segment].analyse_begin + point->position;
    const cs_band_sum sum = {wave, cs_instant_of(sample, data->samples),
                             cs_spectrum_of(data, point->segment),
                             cs_moments_of(data, point->segment)};
    return sum;
}

/* Its place in arrays of PSDs x members. */
CS_INLINE int64_t cs_point_norm(const cs_exact_inputs *inputs, const cs_point *point) {
    return (int64_t)inputs->data.windows[point->segment].psd * inputs->table.member_count +
           point->member;
}

CS_INLINE int32_t *cs_point_edges(const cs_exact_inputs *inputs, const cs_point *point) {
    return inputs->edges +
           (int64_t)inputs->data.windows[point->segment].psd * inputs->table.edge_count +
           inputs->table.entries[point->member].first_edge;
}

/* What turns a sum of d conj(h) into z. */
CS_INLINE float cs_point_scale(const cs_exact_inputs *inputs, const cs_point *point) {
    return 4 * inputs->data.delta_f / sqrtf(inputs->sigmasq[cs_point_norm(inputs, point)]);
}

CS_INLINE bool cs_point_wants_chisq(const cs_exact_inputs *inputs, const cs_point *point) {
    return (point->state & CS_POINT_WANTS_CHISQ) &&
           inputs->table.entries[point->member].chisq_bins > 1;
}

CS_INLINE bool cs_point_needs_edges(const cs_exact_inputs *inputs, const cs_evaluation *job,
                                    const cs_point *point) {
    return ((point->state & CS_POINT_WANTS_CHISQ) || job->spectrogram.length > 0) &&
           inputs->table.entries[point->member].chisq_bins > 1;
}

/* Stores z and its chi-squared, and holds the margin to account. */
CS_INLINE void cs_point_finish(const cs_exact_inputs *inputs, const cs_evaluation *job,
                               cs_complex z, float chisq, cs_point *point) {
    const float snr = sqrtf(cs_power(z));
    if (job->redo && point->margin > 0 && !(fabsf(snr - point->snr) <= point->margin))
        job->redo[(int64_t)point->segment * inputs->table.member_count + point->member] = 1;
    point->snr = snr;
    point->margin = 0;
    point->phase = atan2f(z.im, z.re);
    point->sigmasq = inputs->sigmasq[cs_point_norm(inputs, point)];
    point->chisq = chisq;
    point->state &= ~(uint32_t)CS_POINT_REQUESTED;
    if (point->state & CS_POINT_WANTS_CHISQ)
        point->state |= CS_POINT_HAS_CHISQ;
}

#endif
