/* Each rank's loop: draw a unit, search it, hand in its record. */
#include <string.h>

#include "app/ranks/dispatch.h"
#include "app/ranks/messages.h"
#include "app/search/progress.h"
#include "app/search/search.h"
#include "base/clock.h"

/* Of a long search, only this many chunks, evenly spread, have their PSDs in the output. */
enum { MOST_CHUNKS_SKETCHED = 64 };

typedef struct {
    cs_search *search;
    cs_pool pool;
    cs_searcher *searcher;
    cs_dispatch *dispatch;
    int32_t chunk_index;
    const cs_chunk *chunk;
    cs_timing timing;
    char *record;
    double last_charged;

    /* On rank 0. */
    cs_schedule schedule;
    cs_progress progress;
} worker;

/* Adds the time since the last call. */
static void charge(worker *self, double *seconds) {
    const double now = cs_now();
    *seconds += now - self->last_charged;
    self->last_charged = now;
}

static void sketch_psds(const cs_chunk *chunk, cs_spectrum_shape spectrum, cs_psd_sketch *psds) {
    const int64_t stride = cs_divide_up(spectrum.nyquist_bin, CS_PSD_SKETCH_BINS);
    memset(psds, 0, chunk->psd_count * sizeof *psds);
    for (int32_t i = 0; i < chunk->psd_count; i++) {
        const float *inverse = chunk->inverse_psds + (int64_t)i * (spectrum.nyquist_bin + 1);
        psds[i].start_time = (double)chunk->analysed.start;
        psds[i].delta_f = spectrum.delta_f * (double)stride;
        psds[i].count = cs_divide_up(spectrum.nyquist_bin, stride);
        for (int64_t bin = 0; bin < psds[i].count; bin++)
            psds[i].inverse[bin] = inverse[bin * stride];
    }
    for (int32_t i = chunk->segment_count - 1; i >= 0; i--) {
        const cs_segment *segment = &chunk->segments[i];
        psds[segment->psd].start_time =
            (double)(segment->first_sample + segment->analyse_begin) / chunk->sample_rate;
    }
}

static void fill_part(cs_unit_record *record, cs_record_part part, const void *items) {
    if (record->counts[part] > 0)
        memcpy(cs_record_items(record, part), items,
               record->counts[part] * cs_record_item_size(part));
}

static cs_status make_record(worker *self, int64_t unit, const cs_unit_result *result) {
    const cs_search *search = self->search;
    const cs_chunk *chunk = self->chunk;
    self->timing.count = 0;
    CS_TRY(cs_timing_add(&self->timing, search->ranks->rank, search->device, unit, &result->times));
    const bool is_first = unit % search->plan.slice_count == 0;
    const int64_t sketch_step = cs_divide_up(search->layout->chunk_count, MOST_CHUNKS_SKETCHED);
    const bool is_sketched = is_first && self->chunk_index % sketch_step == 0;
    const cs_unit_record head = {.unit = unit,
                                 .counts = {[CS_PART_TRIGGERS] = result->trigger_count,
                                            [CS_PART_TIMING] = self->timing.count,
                                            [CS_PART_GATES] = is_first ? chunk->auto_gate_count : 0,
                                            [CS_PART_PSDS] = is_sketched ? chunk->psd_count : 0}};
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->record, cs_record_size(&head)));
    cs_unit_record *record = (cs_unit_record *)self->record;
    *record = head;
    if (chunk->variation.count > 0)
        for (int64_t i = 0; i < result->trigger_count; i++)
            result->triggers[i].psd_variation =
                cs_chunk_psd_variation(chunk, result->triggers[i].sample);
    fill_part(record, CS_PART_TRIGGERS, result->triggers);
    fill_part(record, CS_PART_TIMING, self->timing.rows);
    fill_part(record, CS_PART_GATES, chunk->auto_gates);
    if (is_sketched)
        sketch_psds(chunk, cs_search_spectrum(search->job.settings),
                    cs_record_items(record, CS_PART_PSDS));
    record->checksum = cs_record_checksum(record);
    return CS_OK;
}

static cs_status run_unit(worker *self, const cs_assignment *next) {
    cs_search *search = self->search;
    cs_rank_account *account = cs_search_account(search);
    cs_stage_times loading = {0};
    if (next->chunk != self->chunk_index) {
        CS_TRY(cs_feed_take(search->feed, next->chunk, &self->chunk, &loading));
        cs_searcher_set_chunk(self->searcher, self->chunk);
        self->chunk_index = next->chunk;
    }
    cs_feed_prepare(search->feed, next->next_chunk);
    charge(self, &account->waiting_for_data);

    const int64_t unit = (int64_t)next->chunk * search->plan.slice_count + next->slice;
    cs_unit_result result = {0};
    if (self->chunk->segment_count > 0)
        CS_TRY(cs_searcher_run(self->searcher, next->slice, &result));
    result.trigger_count =
        cs_campaign_cut_by_chirp_time(&search->campaign, self->chunk, search->bank.templates,
                                      result.triggers, result.trigger_count);
    cs_stage_times_add(&result.times, &loading);
    CS_TRY(make_record(self, unit, &result));

    cs_stage_times_add(&account->times, &result.times);
    account->units++;
    account->template_seconds += cs_search_unit_work(search, unit);
    account->segments_filtered +=
        (int64_t)self->chunk->segment_count * search->plan.slices[next->slice].member_count;
    charge(self, &account->busy);
    return CS_OK;
}

static cs_status draw_units(worker *self) {
    for (;;) {
        cs_assignment next;
        CS_TRY(cs_dispatch_next(self->dispatch, (const cs_unit_record *)self->record, &next));
        charge(self, &cs_search_account(self->search)->waiting_for_work);
        if (next.chunk == CS_NO_CHUNK)
            return CS_OK;
        if (cs_dispatch_stopping(self->dispatch))
            return cs_fail(CS_STOPPED, "stopped early");
        CS_TRY(run_unit(self, &next));
    }
}

static bool should_stop(void *context) {
    const worker *self = context;
    return self->dispatch && cs_dispatch_stopping(self->dispatch);
}

static cs_status store(void *context, const cs_unit_record *record) {
    worker *self = context;
    CS_TRY(cs_journal_append(&self->search->journal, record));
    cs_progress_add_unit(&self->progress, cs_search_unit_work(self->search, record->unit));
    return CS_OK;
}

static cs_status schedule_unfinished_units(worker *self) {
    const cs_search *search = self->search;
    const int32_t slices = search->plan.slice_count;
    cs_progress *progress = &self->progress;
    CS_TRY(cs_schedule_create(search->ranks->count, search->layout->chunk_count, slices,
                              &self->schedule));
    for (int64_t unit = 0; unit < search->unit_count; unit++) {
        progress->total_work += cs_search_unit_work(search, unit);
        if (cs_journal_has(&search->journal, unit)) {
            cs_schedule_skip(&self->schedule, (int32_t)(unit / slices), (int32_t)(unit % slices));
            progress->work_done += cs_search_unit_work(search, unit);
        }
    }
    progress->total_units = search->unit_count;
    progress->units_done = search->journal.finished_count;
    cs_progress_start(progress);
    return CS_OK;
}

static cs_status work(worker *self) {
    cs_search *search = self->search;
    cs_rank_account *account = cs_search_account(search);
    search->job.should_stop = should_stop;
    search->job.context = self;
    CS_TRY(cs_searcher_create(search->device, &search->job, &self->searcher));
    if (search->ranks->rank == 0)
        CS_TRY(schedule_unfinished_units(self));
    const cs_dispatch_office office = {&self->schedule, store, self};
    CS_TRY(cs_dispatch_start(search->ranks, &office, &self->dispatch));
    charge(self, &account->setting_up);
    const cs_status status = cs_dispatch_end(self->dispatch, draw_units(self));
    self->dispatch = NULL;
    charge(self, &account->waiting_for_work);
    return status;
}

static cs_status share_accounts(cs_search *search) {
    const cs_ranks *ranks = search->ranks;
    cs_stage_times_add(&cs_search_account(search)->times, &search->outside_units);
    CS_TRY(cs_timing_add(&search->timing, ranks->rank, search->device, -1, &search->outside_units));
    CS_TRY(cs_ranks_share(ranks, search->accounts, sizeof search->accounts[0]));
    return cs_ranks_gather_timing(ranks, &search->timing);
}

cs_status cs_search_run_units(cs_search *search) {
    worker self = {.search = search, .chunk_index = CS_NO_CHUNK, .last_charged = search->started};
    const cs_status status = work(&self);
    cs_progress_end(&self.progress);
    search->job.should_stop = NULL;
    search->job.context = NULL;
    if (self.searcher)
        cs_searcher_destroy(self.searcher);
    cs_pool_release(&self.schedule.pool);
    cs_pool_release(&self.timing.pool);
    cs_pool_release(&self.pool);
    return status == CS_OK ? share_accounts(search) : status;
}
