#include "lib/cluster/thinning.h"

enum { LEAST_CONTENDERS_TO_TRIM = 1 << 16 };

typedef struct cs_contender {
    cs_contest_key key;
    float statistic;
    cs_trigger trigger;
} contender;

static void trim_contenders(cs_thinning *thinning) {
    contender *all = thinning->contenders;
    int64_t kept = 0;
    for (int64_t i = 0; i < thinning->contender_count; i++)
        if (all[i].statistic >= cs_contest_floor(&thinning->contest, all[i].key))
            all[kept++] = all[i];
    thinning->contender_count = thinning->contenders_when_trimmed = kept;
}

static cs_status contend(cs_thinning *thinning, const cs_trigger *trigger) {
    const cs_trigger_rules *rules = thinning->contest.rules = &thinning->rules;
    const cs_template templ = cs_bank_template(thinning->bank, trigger->templ);
    const contender entry = {
        {cs_contest_interval(rules, trigger->sample), cs_contest_chirp_bin(rules, &templ)},
        cs_rank(rules->cuts.keep_loudest_stat, cs_trigger_terms(trigger)),
        *trigger};
    if (!(entry.statistic > cs_contest_floor(&thinning->contest, entry.key)))
        return CS_OK;
    CS_TRY(cs_contest_enter(&thinning->contest, entry.key, entry.statistic));
    CS_TRY(
        CS_GROW_HOST_ARRAY(&thinning->pool, thinning->contenders, thinning->contender_count + 1));
    thinning->contenders[thinning->contender_count++] = entry;
    if (thinning->contender_count >=
        CS_MAX(2 * thinning->contenders_when_trimmed, LEAST_CONTENDERS_TO_TRIM))
        trim_contenders(thinning);
    return CS_OK;
}

static cs_status end_cluster(cs_thinning *thinning) {
    const cs_trigger *peak = &thinning->cluster_peak;
    if (!thinning->clustering || !cs_passes_cuts(&thinning->rules.cuts, peak))
        return CS_OK;
    if (thinning->rules.cuts.keep_loudest_interval > 0)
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
    for (int64_t i = 0; i < thinning->contender_count; i++) {
        const contender *entry = &thinning->contenders[i];
        if (cs_contest_take_place(&thinning->contest, entry->key, entry->statistic))
            CS_TRY(thinning->sink.take(thinning->sink.context, &entry->trigger));
    }
    return CS_OK;
}

void cs_thinning_release(cs_thinning *thinning) {
    cs_pool_release(&thinning->contest.pool);
    cs_pool_release(&thinning->pool);
}
