/* One template's part of a cs_threshold_job. */
#ifndef CS_KERNELS_SHARED_SCREEN_THRESHOLDS_H
#define CS_KERNELS_SHARED_SCREEN_THRESHOLDS_H

#include "kernels/filter.h"

CS_INLINE void cs_list_new_class(const cs_threshold_job *job, int32_t index) {
#ifdef __CUDA_ARCH__
    job->new_classes[atomicAdd(job->new_count, 1)] = index;
#else
    job->new_classes[__atomic_fetch_add(job->new_count, 1, __ATOMIC_RELAXED)] = index;
#endif
}

CS_INLINE void cs_set_thresholds(const cs_threshold_job *job, int64_t templ) {
    const cs_profile_moments moments = cs_profile_moments_of(&job->profiles[templ]);
    /* A template a little under unit norm has a series that is lower by as much. */
    const float norm = sqrtf(moments.power < 1 ? moments.power : 1);
    for (int stage = 0; stage < job->stage_count; stage++) {
        const cs_screen_class found = cs_screen_class_of(
            cs_view_of(&job->probes[stage], &job->profiles[templ], moments), false);
        const float *levels = cs_levels_of(job->table, found.index);
        if (levels)
            job->thresholds[templ * job->stage_count + stage] =
                found.scale * norm * levels[job->parts[stage] - 1];
        else
            cs_list_new_class(job, found.index);
    }
}

#endif
