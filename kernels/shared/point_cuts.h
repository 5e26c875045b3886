/* Which points cs_point_cuts lets through. */
#ifndef CS_KERNELS_SHARED_POINT_CUTS_H
#define CS_KERNELS_SHARED_POINT_CUTS_H

#include "kernels/exact.h"
#include "kernels/shared/reweighted_snr.h"

CS_INLINE float cs_least_snr(const cs_point *point) {
    return point->snr - point->margin;
}

CS_INLINE float cs_most_snr(const cs_point *point) {
    return point->snr + point->margin;
}

CS_INLINE bool cs_near_an_end(int32_t position, int32_t span, int32_t cluster_window) {
    return position <= cluster_window || span - position <= cluster_window;
}

CS_INLINE bool cs_is_spared(const cs_point_cuts *cuts, const cs_point *point) {
    return cs_near_an_end(point->position, cuts->windows[point->segment].analyse_span,
                          cuts->cluster_window);
}

/* Whether an SNR would be too low for a trigger at this point. */
CS_INLINE bool cs_below_floor(const cs_point_cuts *cuts, const cs_point *point, float snr) {
    if (!cuts->has_floors || cs_is_spared(cuts, point))
        return false;
    const int64_t row = (int64_t)cuts->floor_rows[point->member] * cuts->segment_count;
    return snr <
           cuts->floors[(row + point->segment) * cuts->ticks + point->position / CS_FLOOR_TICK];
}

CS_INLINE bool cs_point_is_trigger(const cs_point_selection *job, const cs_point *point) {
    const cs_point_cuts *cuts = &job->cuts;
    if (!(point->state & CS_POINT_KEPT) ||
        (job->redo && job->redo[(int64_t)point->segment * job->member_count + point->member]) ||
        cs_below_floor(cuts, point, point->snr))
        return false;
    const int32_t bins =
        point->snr > cuts->chisq_threshold ? cuts->entries[point->member].chisq_bins : 0;
    return cs_is_spared(cuts, point) ||
           !(cs_reweighted_snr(point->snr, cs_reduced_chisq(point->chisq, bins)) <
             cuts->newsnr_threshold);
}

#endif
