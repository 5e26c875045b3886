#include "lib/cluster/early_cuts.h"

#include "kernels/shared/point_cuts.h"

/* With more chirp masses in a slice, or more intervals in a tick, floors cost more than they save.
 */
enum { MOST_ROWS = 32, MOST_INTERVALS_IN_TICK = 8 };

/* The device's arithmetic may differ from the host's in the last bits. */
static const float SAFETY = 1 - 1e-5f;

static bool keeps_loudest(const cs_early_cuts *cuts) {
    return cuts->contest.rules->cuts.keep_loudest_interval > 0;
}

static cs_status bin_members(cs_early_cuts *cuts) {
    const cs_trigger_rules *rules = cuts->contest.rules;
    const cs_loaded_slice *slice = cuts->unit->slice;
    const int32_t members = slice->table.member_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&cuts->pool, cuts->chirp_bins, members));
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int32_t i = 0; i < members; i++) {
        const cs_template templ = cs_bank_template(cuts->unit->job->bank, slice->members[i].templ);
        cuts->chirp_bins[i] = cs_contest_chirp_bin(rules, &templ);
        least = CS_MIN(least, cuts->chirp_bins[i]);
        most = CS_MAX(most, cuts->chirp_bins[i]);
    }
    const double interval = rules->cuts.keep_loudest_interval * rules->sample_rate;
    if ((double)most - (double)least >= MOST_ROWS ||
        interval * MOST_INTERVALS_IN_TICK < CS_FLOOR_TICK)
        return CS_OK;
    cuts->first_chirp_bin = least;
    cuts->row_count = (int32_t)(most - least + 1);
    CS_TRY(CS_GROW_HOST_ARRAY(&cuts->pool, cuts->rows, members));
    for (int32_t i = 0; i < members; i++)
        cuts->rows[i] = (uint8_t)(cuts->chirp_bins[i] - least);
    return CS_UPLOAD_ARRAY(&cuts->pool, cuts->on_device.floor_rows, cuts->rows, members);
}

cs_status cs_early_cuts_prepare(cs_early_cuts *cuts, const cs_unit *unit) {
    const cs_search_settings *settings = unit->job->settings;
    cs_point_cuts *device = &cuts->on_device;
    cuts->unit = unit;
    cuts->row_count = 0;
    device->entries = unit->slice->table.entries;
    device->windows = unit->batch->data.windows;
    device->segment_count = unit->batch->data.count;
    device->ticks = (int32_t)cs_divide_up(settings->segment_samples, CS_FLOOR_TICK);
    device->cluster_window = settings->cluster_samples;
    device->chisq_threshold = settings->chisq_snr_threshold;
    device->newsnr_threshold = SAFETY * (float)cuts->contest.rules->cuts.newsnr_threshold;
    if (keeps_loudest(cuts))
        CS_TRY(bin_members(cuts));
    device->has_floors = cuts->row_count > 0;
    return CS_OK;
}

static void fill_floors(const cs_early_cuts *cuts, int64_t chirp_bin, const cs_segment *segment,
                        float *floors) {
    const cs_trigger_rules *rules = cuts->contest.rules;
    const int64_t start = segment->first_sample + segment->analyse_begin;
    const int64_t ticks =
        cs_divide_up(segment->analyse_end - segment->analyse_begin, CS_FLOOR_TICK);
    for (int64_t tick = 0; tick < ticks; tick++) {
        const int64_t first = start + tick * CS_FLOOR_TICK;
        const int64_t last = cs_contest_interval(rules, first + CS_FLOOR_TICK - 1);
        float floor = INFINITY;
        for (int64_t interval = cs_contest_interval(rules, first); interval <= last; interval++)
            floor = fminf(floor,
                          cs_contest_floor(&cuts->contest, (cs_contest_key){interval, chirp_bin}));
        floors[tick] = SAFETY * cs_least_snr_for(rules->cuts.keep_loudest_stat, floor);
    }
}

cs_status cs_early_cuts_update(cs_early_cuts *cuts) {
    cs_point_cuts *device = &cuts->on_device;
    const int64_t count = (int64_t)cuts->row_count * device->segment_count;
    if (count == 0)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&cuts->pool, cuts->floors, count * device->ticks));
#pragma omp parallel for num_threads(cuts->pool.device->threads)
    for (int64_t i = 0; i < count; i++)
        fill_floors(cuts, cuts->first_chirp_bin + i / device->segment_count,
                    &cuts->unit->batch->segments[i % device->segment_count],
                    cuts->floors + i * device->ticks);
    return CS_UPLOAD_ARRAY(&cuts->pool, device->floors, cuts->floors, count * device->ticks);
}

bool cs_early_cuts_need_host(const cs_early_cuts *cuts) {
    return keeps_loudest(cuts) || cuts->contest.rules->cuts.chisq_threshold > 0;
}

cs_status cs_early_cuts_judge(cs_early_cuts *cuts, const cs_point *point, const cs_trigger *trigger,
                              bool *kept) {
    const cs_trigger_rules *rules = cuts->contest.rules;
    const cs_segment *segment = &cuts->unit->batch->segments[point->segment];
    *kept = cs_near_an_end(point->position, segment->analyse_end - segment->analyse_begin,
                           cuts->on_device.cluster_window);
    if (*kept || !cs_passes_cuts(&rules->cuts, trigger))
        return CS_OK;
    *kept = true;
    if (!keeps_loudest(cuts))
        return CS_OK;
    const cs_contest_key key = {cs_contest_interval(rules, trigger->sample),
                                cuts->chirp_bins[point->member]};
    const float statistic = cs_rank(rules->cuts.keep_loudest_stat, cs_trigger_terms(trigger));
    const float floor = cs_contest_floor(&cuts->contest, key);
    /* The merge settles ties. */
    *kept = statistic >= floor;
    return statistic > floor ? cs_contest_enter(&cuts->contest, key, statistic) : CS_OK;
}

void cs_early_cuts_release(cs_early_cuts *cuts) {
    cs_pool_release(&cuts->contest.pool);
    cs_pool_release(&cuts->pool);
}
