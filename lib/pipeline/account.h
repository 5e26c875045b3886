/* How one rank spent this run. It holds no pointers, so that it can travel as bytes. */
#ifndef CS_LIB_PIPELINE_ACCOUNT_H
#define CS_LIB_PIPELINE_ACCOUNT_H

#include "base/stage_clock.h"

typedef struct {
    int64_t units, segments_filtered; /* the latter counts each template */
    double template_seconds;          /* templates x seconds of data analysed */
    /* Wall seconds. Waiting for work includes waiting for the last rank to finish. */
    double setting_up, busy, waiting_for_data, waiting_for_work;
    cs_stage_times times;
} cs_rank_account;

static inline void cs_stage_times_add(cs_stage_times *sum, const cs_stage_times *part) {
    for (int stage = 0; stage < CS_STAGE_COUNT; stage++) {
        sum->seconds[stage] += part->seconds[stage];
        sum->items[stage] += part->items[stage];
    }
}

#endif
