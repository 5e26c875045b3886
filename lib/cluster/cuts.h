/* The cuts that PyCBC makes on clustered triggers. */
#ifndef CS_LIB_CLUSTER_CUTS_H
#define CS_LIB_CLUSTER_CUTS_H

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

/* The cuts of one search. */
typedef struct {
    cs_trigger_cuts cuts;
    int32_t sample_rate;
    int64_t first_sample; /* where the intervals of keep-loudest start */
} cs_trigger_rules;

/* Those that judge a trigger by itself. */
static inline bool cs_passes_cuts(const cs_trigger_cuts *cuts, const cs_trigger *trigger) {
    if (cuts->chisq_threshold > 0 && trigger->chisq_bins > 1) {
        const double allowance =
            2 * trigger->chisq_bins - 2 + cuts->chisq_delta * trigger->snr * trigger->snr;
        if (trigger->chisq > cuts->chisq_threshold * allowance)
            return false;
    }
    return cuts->newsnr_threshold <= 0 ||
           cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger)) >= cuts->newsnr_threshold;
}

#endif
