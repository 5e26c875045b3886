#include "lib/search/trigger_list.h"

#include <stdlib.h>
#include <string.h>

typedef struct cs_found_trigger {
    cs_trigger trigger;
    int32_t member;
} found_trigger;

static cs_trigger trigger_of(const cs_unit *unit, const cs_point *point) {
    const cs_segment *segment = &unit->batch->segments[point->segment];
    const int32_t row = unit->slice->members[point->member].templ;
    const bool has_chisq = point->snr > (float)unit->job->settings->chisq_snr_threshold;
    const int64_t sample = segment->first_sample + segment->analyse_begin + point->position;
    const cs_chunk *chunk = unit->batch->chunk;
    return (cs_trigger){.sample = sample,
                        .templ = row,
                        .snr = point->snr,
                        .phase = point->phase,
                        .chisq = point->chisq,
                        .chisq_bins = has_chisq ? cs_bank_chisq_bins(unit->job->bank, row) : 0,
                        .sigmasq = point->sigmasq,
                        .sg_chisq = point->sg_chisq,
                        .psd_variation =
                            chunk->variation.count > 0 ? cs_chunk_psd_variation(chunk, sample) : 0};
}

cs_status cs_trigger_list_add(cs_trigger_list *list, cs_early_cuts *cuts, const cs_point *points,
                              int64_t count) {
    const cs_unit *unit = cuts->unit;
    CS_TRY(CS_GROW_HOST_ARRAY(&list->pool, list->found, list->count + count));
    const bool judged = cs_early_cuts_need_host(cuts);
    for (const cs_point *point = points; point < points + count; point++) {
        found_trigger *added = &list->found[list->count];
        *added = (found_trigger){trigger_of(unit, point), point->member};
        bool kept = true;
        if (judged)
            CS_TRY(cs_early_cuts_judge(cuts, point, &added->trigger, &kept));
        list->count += kept;
    }
    return CS_OK;
}

/* A member's triggers come in order, but for segments that were left to direct filtering. */
static void sort_each_template(cs_trigger *triggers, int64_t count) {
    for (int64_t begin = 0, end = 1; begin < count; begin = end++) {
        bool in_order = true;
        for (; end < count && triggers[end].templ == triggers[begin].templ; end++)
            in_order &= triggers[end - 1].sample < triggers[end].sample;
        if (!in_order)
            qsort(triggers + begin, end - begin, sizeof *triggers, cs_trigger_order);
    }
}

cs_status cs_trigger_list_sort(cs_trigger_list *list, const cs_loaded_slice *slice) {
    const int32_t members = slice->table.member_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&list->pool, list->offsets, members));
    CS_TRY(CS_GROW_HOST_ARRAY(&list->pool, list->sorted, list->count));
    int64_t *offsets = memset(list->offsets, 0, members * sizeof *offsets), next = 0;
    for (int64_t i = 0; i < list->count; i++)
        offsets[list->found[i].member]++;
    for (int32_t rank = 0; rank < members; rank++) {
        const int64_t count = offsets[slice->by_row[rank]];
        offsets[slice->by_row[rank]] = next;
        next += count;
    }
    for (int64_t i = 0; i < list->count; i++)
        list->sorted[offsets[list->found[i].member]++] = list->found[i].trigger;
    sort_each_template(list->sorted, list->count);
    return CS_OK;
}
