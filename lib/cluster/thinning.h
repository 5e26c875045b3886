/* What PyCBC does to a job's triggers before it writes them, as a stream: clustering across
 * segments and chunks, then the cuts, then keeping only the loudest. */
#ifndef CS_LIB_CLUSTER_THINNING_H
#define CS_LIB_CLUSTER_THINNING_H

#include "base/pool.h"
#include "lib/rank/ranking.h"
#include "lib/waveform/template.h"

/* 0 turns each step off. */
typedef struct {
    double chisq_threshold, chisq_delta; /* the most that chisq / (dof + delta x snr^2) may be */
    double newsnr_threshold;
    double keep_loudest_interval; /* s */
    int keep_loudest_num;
    cs_ranking keep_loudest_stat;
    double keep_loudest_log_chirp_window;
} cs_trigger_cuts;

typedef struct {
    cs_status (*take)(void *context, const cs_trigger *trigger);
    void *context;
} cs_trigger_sink;

/* The caller fills in the first group, leaves the rest zero, and releases the pool at the end. */
typedef struct {
    cs_trigger_cuts cuts;
    int32_t cluster_samples, sample_rate;
    int64_t first_sample; /* where the intervals of keep-loudest start */
    const cs_template *templates;
    cs_trigger_sink sink;

    cs_pool pool;
    bool clustering;
    cs_trigger cluster_peak;
    struct cs_contender *contenders; /* for keep-loudest, whose memory grows with what it keeps */
    int64_t contender_count, contenders_when_trimmed;
} cs_thinning;

/* Triggers come, and reach the sink, in order of bank row, then time. */
cs_status cs_thinning_add(cs_thinning *thinning, const cs_trigger *trigger);
cs_status cs_thinning_finish(cs_thinning *thinning);

#endif
