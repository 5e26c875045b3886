/* What PyCBC does to a job's triggers before it writes them, as a stream: clustering across
 * segments and chunks, then the cuts, then keeping only the loudest. */
#ifndef CS_LIB_CLUSTER_THINNING_H
#define CS_LIB_CLUSTER_THINNING_H

#include "lib/bank/templates.h"
#include "lib/cluster/contest.h"

typedef struct {
    cs_status (*take)(void *context, const cs_trigger *trigger);
    void *context;
} cs_trigger_sink;

/* The caller fills in the first group, leaves the rest zero, and releases it at the end. */
typedef struct {
    cs_trigger_rules rules;
    int32_t cluster_samples;
    const cs_bank *bank;
    cs_trigger_sink sink;

    cs_pool pool;
    bool clustering;
    cs_trigger cluster_peak;
    cs_contest contest;
    struct cs_contender *contenders; /* for keep-loudest, whose memory grows with what it keeps */
    int64_t contender_count, contenders_when_trimmed;
} cs_thinning;

/* Triggers come, and reach the sink, in order of bank row, then time. */
cs_status cs_thinning_add(cs_thinning *thinning, const cs_trigger *trigger);
cs_status cs_thinning_finish(cs_thinning *thinning);
void cs_thinning_release(cs_thinning *thinning);

#endif
