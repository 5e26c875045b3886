#include "lib/cluster/highlights.h"

#include <stdlib.h>

#include "lib/rank/ranking.h"

static bool beats(const cs_highlights *best, int place, const cs_trigger *trigger,
                  float statistic) {
    return statistic > best->statistics[place] ||
           (statistic == best->statistics[place] &&
            cs_trigger_order(trigger, &best->triggers[place]) < 0);
}

static void offer(cs_highlights *best, const cs_trigger *trigger, int32_t sample_rate) {
    const float statistic = cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger));
    const int last = CS_COUNT_OF(best->triggers) - 1;
    if (best->count > last && !beats(best, last, trigger, statistic))
        return;
    const int64_t second = trigger->sample / sample_rate * sample_rate;
    int place = 0;
    while (place < CS_MIN(best->count, last) &&
           (uint64_t)(best->triggers[place].sample - second) >= (uint64_t)sample_rate)
        place++;
    if (place == best->count)
        best->count++;
    else if (!beats(best, place, trigger, statistic))
        return;
    for (; place > 0 && beats(best, place - 1, trigger, statistic); place--) {
        best->triggers[place] = best->triggers[place - 1];
        best->statistics[place] = best->statistics[place - 1];
    }
    best->triggers[place] = *trigger;
    best->statistics[place] = statistic;
}

void cs_highlights_offer(cs_highlights *best, const cs_trigger *triggers, int64_t count,
                         int32_t sample_rate) {
    const int last = CS_COUNT_OF(best->triggers) - 1;
    for (const cs_trigger *trigger = triggers; trigger < triggers + count; trigger++)
        if (best->count <= last || trigger->snr >= best->statistics[last])
            offer(best, trigger, sample_rate);
}

void cs_highlights_finish(cs_highlights *best, int32_t sample_rate) {
    int kept = 0;
    for (int i = 0; i < best->count && kept < CS_HIGHLIGHTS_SHOWN; i++) {
        bool apart = true;
        for (int j = 0; j < kept; j++)
            apart &= llabs(best->triggers[j].sample - best->triggers[i].sample) > sample_rate;
        best->triggers[kept] = best->triggers[i];
        best->statistics[kept] = best->statistics[i];
        kept += apart;
    }
    best->count = kept;
}
