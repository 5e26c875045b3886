/* PyCBC's two ways of clustering a template's triggers within a segment, on sorted points. */
#ifndef CS_KERNELS_SHARED_CLUSTER_H
#define CS_KERNELS_SHARED_CLUSTER_H

#include <math.h>

#include "kernels/search.h"

enum { CS_POSITION_BITS = 28, CS_SEGMENT_BITS = 10 };

/* Sorts by member, then time. */
CS_INLINE uint64_t cs_peak_key(const cs_settlement *job, const cs_peak *peak) {
    const uint64_t series =
        (uint64_t)peak->templ << CS_SEGMENT_BITS | (uint64_t)job->sources[peak->data].segment;
    return series << CS_POSITION_BITS | (uint64_t)peak->position;
}

CS_INLINE cs_point cs_point_of(const cs_settlement *job, const cs_peak *peak) {
    const cs_point point = {
        peak->templ, job->sources[peak->data].segment, peak->position, {0, 0}, 0, 1};
    return point;
}

CS_INLINE uint8_t *cs_redo_flag(const cs_template_table *table, const cs_settlement *job,
                                const cs_point *point) {
    return &job->redo[(int64_t)point->segment * table->member_count + point->member];
}

/* Holds the margin to account, wherever the truth is known. */
CS_INLINE void cs_check_margin(const cs_template_table *table, const cs_settlement *job,
                               const cs_peak *peak, const cs_point *point) {
    const float error = sqrtf(cs_power(peak->value)) - sqrtf(cs_power(point->snr));
    if (job->redo && !(fabsf(error) <= peak->margin))
        *cs_redo_flag(table, job, point) = 1;
}

CS_INLINE bool cs_same_series(const cs_point *a, const cs_point *b) {
    return a->member == b->member && a->segment == b->segment;
}

CS_INLINE bool cs_is_eligible(const cs_template_table *table, const cs_settlement *job,
                              const cs_point *point) {
    return cs_power(point->snr) > job->threshold * job->threshold &&
           !(job->redo && *cs_redo_flag(table, job, point));
}

/* The loudest of its own window and the two beside it; the earlier of equals. */
CS_INLINE bool cs_wins_windows(const cs_settlement *job, const cs_point *points, int64_t i) {
    const int32_t window = points[i].position / job->window;
    const float power = cs_power(points[i].snr);
    for (int64_t j = i - 1; j >= 0 && cs_same_series(&points[j], &points[i]) &&
                            points[j].position / job->window >= window - 1;
         j--)
        if (cs_power(points[j].snr) >= power)
            return false;
    for (int64_t j = i + 1; j < job->peak_count && cs_same_series(&points[j], &points[i]) &&
                            points[j].position / job->window <= window + 1;
         j++)
        if (cs_power(points[j].snr) > power)
            return false;
    return true;
}

/* FINDCHIRP's rule (Allen et al., arXiv:gr-qc/0509116), for the series that starts at `first`: a
 * point within the window of the last one kept replaces it if louder, and else is dropped. */
CS_INLINE void cs_chain_series(const cs_template_table *table, const cs_settlement *job,
                               const cs_point *points, int64_t first, uint8_t *keep) {
    int64_t last = -1;
    for (int64_t i = first; i < job->peak_count && cs_same_series(&points[i], &points[first]);
         i++) {
        keep[i] = cs_is_eligible(table, job, &points[i]);
        if (keep[i] && last >= 0 && points[i].position - points[last].position <= job->window)
            keep[cs_power(points[i].snr) > cs_power(points[last].snr) ? last : i] = 0;
        if (keep[i])
            last = i;
    }
}

/* Called for every point, in any order, this sets all of `keep`. */
CS_INLINE void cs_cluster_point(const cs_template_table *table, const cs_settlement *job,
                                const cs_point *points, int64_t i, uint8_t *keep) {
    if (job->window == 0 || !job->findchirp)
        keep[i] = cs_is_eligible(table, job, &points[i]) &&
                  (job->window == 0 || cs_wins_windows(job, points, i));
    else if (i == 0 || !cs_same_series(&points[i - 1], &points[i]))
        cs_chain_series(table, job, points, i, keep);
}

#endif
