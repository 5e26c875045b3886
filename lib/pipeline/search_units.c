/* What a unit of a search is, and how the units' triggers become the search's. */
#include "lib/pipeline/merge.h"
#include "lib/pipeline/search.h"
#include "lib/pipeline/slice_worker.h"

enum { TRIGGERS_BETWEEN_STOP_CHECKS = 1 << 16 };

typedef struct {
    const cs_search *search;
    cs_slice_worker slices;
    int32_t chunk_index;
} worker;

static cs_status load_chunk(void *context, const cs_assignment *unit, cs_unit_output *output) {
    worker *self = context;
    cs_feed *feed = self->search->data.feed;
    if (unit->chunk != self->chunk_index) {
        CS_TRY(cs_slice_worker_build_ahead(&self->slices, feed, unit->chunk, unit, &output->times));
        const cs_chunk *chunk = NULL;
        CS_TRY(cs_feed_take(feed, unit->chunk, &chunk, &output->times));
        cs_slice_worker_set_chunk(&self->slices, chunk, unit->chunk,
                                  self->search->grid.chunk_count);
        self->chunk_index = unit->chunk;
    }
    cs_feed_prepare(feed, unit->next_chunk);
    return CS_OK;
}

static cs_status search_unit(void *context, const cs_assignment *unit, cs_unit_output *output) {
    return cs_slice_worker_run(&((worker *)context)->slices, unit, output);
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
    cs_search_job job = cs_planned_bank_job(&search->templates);
    job.rules = rules_of(search);
    /* The cut by chirp time comes first, and may take the triggers that set a floor. */
    if (search->request.options->injections.chirp_time_window > 0)
        job.rules.cuts.keep_loudest_interval = 0;
    worker self = {
        .search = search, .slices.campaign = &search->data.campaign, .chunk_index = CS_NO_CHUNK};
    search->account.times = cs_search_setup_times(search);
    cs_status status = cs_slice_worker_open(&self.slices, search->own.device, &job, &search->grid);
    if (status == CS_OK)
        status = cs_unit_loop_run(&loop, (cs_unit_worker){load_chunk, search_unit, &self},
                                  &search->account);
    cs_slice_worker_close(&self.slices);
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
                            .bank = &search->templates.bank,
                            .sink = {pass_if_kept, &cut}};
    const cs_status status = cs_trigger_merge(store, &search->templates.plan, &thinning);
    cs_thinning_release(&thinning);
    return status;
}
