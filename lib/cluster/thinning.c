#include "lib/cluster/thinning.h"

#include <stdlib.h>

int64_t cs_cluster_and_cut(const cs_trigger_cuts *cuts, int32_t cluster_samples,
                           cs_trigger *triggers, int64_t count) {
    int64_t kept = 0;
    for (const cs_trigger *next = triggers, *end = triggers + count; next < end;) {
        const cs_trigger *peak = next++;
        for (; next < end && next->templ == peak->templ &&
               next->sample - peak->sample <= cluster_samples;
             next++)
            if (next->snr > peak->snr)
                peak = next;
        if (cs_passes_cuts(cuts, peak))
            triggers[kept++] = *peak;
    }
    return kept;
}

typedef struct {
    cs_trigger trigger; /* first, for cs_trigger_order */
    cs_contest_key key;
    float statistic;
} contender;

static cs_status hold_contest(cs_contest *contest, const cs_bank *bank, cs_trigger *triggers,
                              int64_t *count) {
    const cs_trigger_rules *rules = contest->rules;
    contender *contenders = NULL;
    CS_TRY(CS_HOST_ARRAY(&contest->pool, contenders, *count));
    int64_t entered = 0;
    for (const cs_trigger *trigger = triggers; trigger < triggers + *count; trigger++) {
        const cs_template templ = cs_bank_template(bank, trigger->templ);
        const contender entry = {
            *trigger,
            {cs_contest_interval(rules, trigger->sample), cs_contest_chirp_bin(rules, &templ)},
            cs_rank(rules->cuts.keep_loudest_stat, cs_trigger_terms(trigger))};
        const float floor = cs_contest_floor(contest, entry.key);
        if (entry.statistic > floor)
            CS_TRY(cs_contest_enter(contest, entry.key, entry.statistic));
        if (entry.statistic >= floor)
            contenders[entered++] = entry;
    }
    int64_t kept = 0, tied = 0;
    for (const contender *entry = contenders; entry < contenders + entered; entry++) {
        const float floor = cs_contest_floor(contest, entry->key);
        if (entry->statistic > floor)
            triggers[kept++] = entry->trigger;
        else if (entry->statistic == floor)
            contenders[tied++] = *entry;
    }
    qsort(contenders, tied, sizeof *contenders, cs_trigger_order);
    for (const contender *entry = contenders; entry < contenders + tied; entry++)
        if (cs_contest_take_place(contest, entry->key, entry->statistic))
            triggers[kept++] = entry->trigger;
    *count = kept;
    return CS_OK;
}

cs_status cs_keep_loudest(const cs_trigger_rules *rules, const cs_bank *bank, cs_trigger *triggers,
                          int64_t *count) {
    cs_contest contest = {.rules = rules};
    const cs_status status = hold_contest(&contest, bank, triggers, count);
    cs_pool_release(&contest.pool);
    return status;
}
