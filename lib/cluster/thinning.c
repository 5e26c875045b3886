#include "lib/cluster/thinning.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_CONTENDERS_TO_TRIM = 1 << 16 };

typedef struct cs_contender {
    int64_t interval, chirp_bin;
    float statistic;
    cs_trigger trigger;
} contender;

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_row_and_time(const void *first, const void *second) {
    return cs_trigger_order(&((const contender *)first)->trigger,
                            &((const contender *)second)->trigger);
}

static int by_cell(const contender *a, const contender *b) {
    return a->interval != b->interval ? ORDER(a->interval, b->interval)
                                      : ORDER(a->chirp_bin, b->chirp_bin);
}

static int by_cell_loudest_first(const void *first, const void *second) {
    const contender *a = first, *b = second;
    if (by_cell(a, b) != 0)
        return by_cell(a, b);
    return a->statistic != b->statistic ? ORDER(b->statistic, a->statistic) : by_row_and_time(a, b);
}

static void trim_contenders(cs_thinning *thinning) {
    contender *all = thinning->contenders;
    qsort(all, thinning->contender_count, sizeof *all, by_cell_loudest_first);
    const int64_t most = thinning->cuts.keep_loudest_num;
    int64_t kept = 0;
    for (int64_t i = 0; i < thinning->contender_count; i++)
        if (kept < most || by_cell(&all[kept - most], &all[i]) != 0)
            all[kept++] = all[i];
    thinning->contender_count = thinning->contenders_when_trimmed = kept;
}

static int64_t chirp_bin(const cs_template *templ, double width) {
    const double log_chirp_mass =
        0.6 * log(templ->mass1 * templ->mass2) - 0.2 * log(templ->mass1 + templ->mass2);
    return width > 0 ? (int64_t)(log_chirp_mass / width) : 0;
}

static cs_status contend(cs_thinning *thinning, const cs_trigger *trigger) {
    const cs_trigger_cuts *cuts = &thinning->cuts;
    const double interval_samples = cuts->keep_loudest_interval * thinning->sample_rate;
    CS_TRY(
        CS_GROW_HOST_ARRAY(&thinning->pool, thinning->contenders, thinning->contender_count + 1));
    thinning->contenders[thinning->contender_count++] = (contender){
        .interval =
            (int64_t)((double)(trigger->sample - thinning->first_sample) / interval_samples),
        .chirp_bin =
            chirp_bin(&thinning->templates[trigger->templ], cuts->keep_loudest_log_chirp_window),
        .statistic = cs_rank(cuts->keep_loudest_stat, cs_trigger_terms(trigger)),
        .trigger = *trigger};
    if (thinning->contender_count >=
        CS_MAX(2 * thinning->contenders_when_trimmed, LEAST_CONTENDERS_TO_TRIM))
        trim_contenders(thinning);
    return CS_OK;
}

static bool passes(const cs_trigger_cuts *cuts, const cs_trigger *trigger) {
    if (cuts->chisq_threshold > 0 && trigger->chisq_bins > 1) {
        const double allowance =
            2 * trigger->chisq_bins - 2 + cuts->chisq_delta * trigger->snr * trigger->snr;
        if (trigger->chisq > cuts->chisq_threshold * allowance)
            return false;
    }
    return cuts->newsnr_threshold <= 0 ||
           cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger)) >= cuts->newsnr_threshold;
}

static cs_status end_cluster(cs_thinning *thinning) {
    const cs_trigger *peak = &thinning->cluster_peak;
    if (!thinning->clustering || !passes(&thinning->cuts, peak))
        return CS_OK;
    if (thinning->cuts.keep_loudest_interval > 0)
        return contend(thinning, peak);
    return thinning->sink.take(thinning->sink.context, peak);
}

cs_status cs_thinning_add(cs_thinning *thinning, const cs_trigger *trigger) {
    cs_trigger *peak = &thinning->cluster_peak;
    if (thinning->clustering && trigger->templ == peak->templ &&
        trigger->sample - peak->sample <= thinning->cluster_samples) {
        if (trigger->snr > peak->snr)
            *peak = *trigger;
        return CS_OK;
    }
    CS_TRY(end_cluster(thinning));
    *peak = *trigger;
    thinning->clustering = true;
    return CS_OK;
}

cs_status cs_thinning_finish(cs_thinning *thinning) {
    CS_TRY(end_cluster(thinning));
    thinning->clustering = false;
    if (thinning->contender_count == 0)
        return CS_OK;
    trim_contenders(thinning);
    qsort(thinning->contenders, thinning->contender_count, sizeof(contender), by_row_and_time);
    for (int64_t i = 0; i < thinning->contender_count; i++)
        CS_TRY(thinning->sink.take(thinning->sink.context, &thinning->contenders[i].trigger));
    return CS_OK;
}
