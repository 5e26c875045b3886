/* What a unit of a search is, and how the units' triggers become the search's. */
#include "lib/pipeline/search.h"
#include "lib/pipeline/slice_worker.h"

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

cs_status cs_search_merge_shares(const cs_search *search, const cs_unit_store *store,
                                 int most_sharers, cs_trigger_share *merged) {
    const cs_search_settings *settings = &search->templates.settings;
    const bool cuts_by_time = search->request.options->injections.injection_window > 0;
    const cs_merge_request request = {.queue = &search->request.queue,
                                      .store = store,
                                      .bank = &search->templates.bank,
                                      .rules = rules_of(search),
                                      .last_sample =
                                          search->data.plan->span.end * settings->sample_rate,
                                      .cluster_samples = settings->cluster_samples,
                                      .campaign = cuts_by_time ? &search->data.campaign : NULL,
                                      .most_sharers = most_sharers,
                                      .threads = search->own.request.threads,
                                      .sizes = CS_USUAL_MERGE_SIZES};
    return cs_trigger_merge(&request, merged);
}

cs_status cs_search_merge(const cs_search *search, const cs_unit_store *store,
                          cs_trigger_sink sink) {
    cs_trigger_share merged = {0};
    cs_status status = cs_search_merge_shares(search, store, 1, &merged);
    if (status == CS_OK)
        status = cs_buckets_pour(&merged.buckets, sink);
    cs_pool_release(&merged.buckets.pool);
    return status;
}
