/* What a unit of a search is, and how the units' triggers become the search's. */
#include <string.h>

#include "lib/pipeline/merge.h"
#include "lib/pipeline/search.h"

/* Of a long search, only this many chunks, evenly spread, have their PSDs in the output. */
enum { MOST_CHUNKS_SKETCHED = 64 };

enum { TRIGGERS_BETWEEN_STOP_CHECKS = 1 << 16 };

typedef struct {
    const cs_search *search;
    cs_pool pool;
    cs_searcher *searcher;
    int32_t chunk_index;
    const cs_chunk *chunk;
    cs_psd_sketch *psds;
} worker;

/* A GPU has nothing else to do while the first chunk is read. */
static cs_status build_while_waiting(worker *self, const cs_assignment *unit,
                                     cs_stage_times *times) {
    const cs_search *search = self->search;
    bool kept = search->own.device->kind == CS_DEVICE_GPU;
    for (int32_t slice = unit->slice; kept && slice < search->templates.plan.slice_count &&
                                      cs_feed_is_filling(search->data.feed, unit->chunk);
         slice++)
        CS_TRY(cs_searcher_build(self->searcher, slice, &kept, times));
    return CS_OK;
}

static cs_status load_chunk(void *context, const cs_assignment *unit, cs_unit_output *output) {
    worker *self = context;
    cs_feed *feed = self->search->data.feed;
    if (unit->chunk != self->chunk_index) {
        if (self->chunk_index == CS_NO_CHUNK)
            CS_TRY(build_while_waiting(self, unit, &output->times));
        CS_TRY(cs_feed_take(feed, unit->chunk, &self->chunk, &output->times));
        cs_searcher_set_chunk(self->searcher, self->chunk);
        self->chunk_index = unit->chunk;
    }
    cs_feed_prepare(feed, unit->next_chunk);
    return CS_OK;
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

static cs_status describe_chunk(worker *self, cs_unit_output *output) {
    const cs_chunk *chunk = self->chunk;
    output->items[CS_PART_GATES] = chunk->auto_gates;
    output->counts[CS_PART_GATES] = chunk->auto_gate_count;
    if (self->chunk_index % cs_divide_up(self->search->grid.chunk_count, MOST_CHUNKS_SKETCHED) != 0)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->psds, chunk->psd_count));
    sketch_psds(chunk, cs_search_spectrum(&self->search->templates.settings), self->psds);
    output->items[CS_PART_PSDS] = self->psds;
    output->counts[CS_PART_PSDS] = chunk->psd_count;
    return CS_OK;
}

static cs_status search_unit(void *context, const cs_assignment *unit, cs_unit_output *output) {
    worker *self = context;
    const cs_planned_bank *templates = &self->search->templates;
    const cs_chunk *chunk = self->chunk;
    if (unit->slice == 0)
        CS_TRY(describe_chunk(self, output));
    if (chunk->segment_count == 0)
        return CS_OK;
    cs_unit_result result;
    CS_TRY(cs_searcher_run(self->searcher, unit->slice, &result));
    const int64_t count = cs_campaign_cut_by_chirp_time(&self->search->data.campaign, chunk,
                                                        templates->bank.templates, result.triggers,
                                                        result.trigger_count);
    output->items[CS_PART_TRIGGERS] = result.triggers;
    output->counts[CS_PART_TRIGGERS] = count;
    output->segments_filtered =
        (int64_t)chunk->segment_count * templates->plan.slices[unit->slice].member_count;
    cs_stage_times_add(&output->times, &result.times);
    return CS_OK;
}

static cs_trigger_rules rules_of(const cs_search *search) {
    const int32_t sample_rate = search->templates.settings.sample_rate;
    return (cs_trigger_rules){search->request.options->cuts, sample_rate,
                              search->data.plan->span.start * sample_rate};
}

cs_status cs_search_run(cs_search *search, const cs_unit_store *store,
                        cs_progress_listener listener) {
    const cs_unit_loop loop = {.queue = &search->request.queue,
                               .grid = &search->grid,
                               .store = store,
                               .listener = listener,
                               .device = search->own.device,
                               .started = search->request.started};
    cs_search_job job =
        cs_planned_bank_job(&search->templates, loop.queue, search->grid.chunk_count);
    job.rules = rules_of(search);
    /* The cut by chirp time comes first, and may take the triggers that set a floor. */
    if (search->request.options->injections.chirp_time_window > 0)
        job.rules.cuts.keep_loudest_interval = 0;
    worker self = {.search = search, .chunk_index = CS_NO_CHUNK};
    search->account.times = cs_search_setup_times(search);
    CS_TRY(cs_searcher_create(search->own.device, &job, &self.searcher));
    const cs_status status =
        cs_unit_loop_run(&loop, (cs_unit_worker){load_chunk, search_unit, &self}, &search->account);
    cs_searcher_destroy(self.searcher);
    cs_pool_release(&self.pool);
    return status;
}

typedef struct {
    const cs_search *search;
    cs_trigger_sink sink;
    int64_t passed;
} last_cut;

static cs_status pass_if_kept(void *context, const cs_trigger *trigger) {
    last_cut *self = context;
    const cs_search *search = self->search;
    const cs_work_queue *queue = &search->request.queue;
    const double time = (double)trigger->sample / search->templates.settings.sample_rate;
    if (!cs_campaign_keeps_time(&search->data.campaign, time))
        return CS_OK;
    if (self->passed++ % TRIGGERS_BETWEEN_STOP_CHECKS == 0 && queue->stopping(queue->context))
        return cs_fail(CS_STOPPED, "stopped early");
    return self->sink.take(self->sink.context, trigger);
}

cs_status cs_search_merge(const cs_search *search, const cs_unit_store *store,
                          cs_trigger_sink sink) {
    const cs_search_settings *settings = &search->templates.settings;
    last_cut cut = {.search = search, .sink = sink};
    cs_thinning thinning = {.rules = rules_of(search),
                            .cluster_samples = settings->cluster_samples,
                            .templates = search->templates.bank.templates,
                            .sink = {pass_if_kept, &cut}};
    const cs_status status = cs_trigger_merge(store, &search->templates.plan, &thinning);
    cs_thinning_release(&thinning);
    return status;
}
