/* What a unit is in each pass of a network search. */
#include "base/clock.h"
#include "lib/detect/follower.h"
#include "lib/pipeline/detect.h"
#include "lib/pipeline/slice_worker.h"

typedef struct {
    cs_detect *detect;
    int run;
    int32_t index; /* among the searched chunks */
    cs_slice_worker slices;
    cs_drift drift;
} searching;

static cs_status measure_drift(const cs_detect *detect, const cs_chunk *chunk, cs_drift *drift) {
    return cs_drift_measure(drift, chunk, detect->options.search.strain.condition.psdvar_segment);
}

static cs_status load_searched(void *context, const cs_assignment *unit, cs_unit_output *output) {
    searching *self = context;
    cs_detect *detect = self->detect;
    if (unit->chunk != self->index) {
        const cs_detector_chunk wanted = detect->searched[unit->chunk];
        const cs_chunk *chunk = NULL;
        CS_TRY(cs_slice_worker_build_ahead(&self->slices, detect->feeds[wanted.detector].feed,
                                           wanted.chunk, unit, &output->times));
        CS_TRY(cs_detect_take_chunk(detect, wanted, &chunk, &output->times));
        CS_TRY(measure_drift(detect, chunk, &self->drift));
        cs_slice_worker_set_chunk(&self->slices, chunk, wanted.chunk,
                                  detect->observing.chunk_count);
        if (self->run == CS_RUN_INJECTED)
            self->slices.campaign = &detect->feeds[wanted.detector].campaign;
        self->index = unit->chunk;
    }
    if (unit->next_chunk != CS_NO_CHUNK)
        cs_detect_prepare_chunk(detect, detect->searched[unit->next_chunk]);
    return CS_OK;
}

static cs_status search_unit(void *context, const cs_assignment *unit, cs_unit_output *output) {
    searching *self = context;
    CS_TRY(cs_slice_worker_run(&self->slices, unit, output));
    cs_trigger *triggers = self->slices.triggers;
    const int32_t rate = self->slices.chunk->sample_rate;
    for (int64_t i = 0; i < output->counts[CS_PART_TRIGGERS]; i++)
        triggers[i].psd_variation =
            cs_drift_at(&self->drift, cs_second_of(triggers[i].sample, rate));
    return CS_OK;
}

cs_status cs_detect_search(cs_detect *detect, int run) {
    const cs_unit_loop loop = {.queue = &detect->request.queue,
                               .grid = &detect->search_grid,
                               .store = &detect->stores[run][CS_STORE_TRIGGERS],
                               .listener = detect->request.listener,
                               .device = detect->own.device,
                               .started = run == CS_RUN_PLAIN ? detect->request.started : cs_now()};
    cs_search_job job = cs_planned_bank_job(&detect->templates);
    job.rules = (cs_trigger_rules){detect->options.search.cuts, job.settings->sample_rate, 0};
    job.rules.cuts.keep_loudest_interval = 0;
    searching self = {.detect = detect, .run = run, .index = CS_NO_CHUNK};
    cs_status status =
        cs_slice_worker_open(&self.slices, detect->own.device, &job, &detect->search_grid);
    if (status == CS_OK)
        status = cs_unit_loop_run(&loop, (cs_unit_worker){load_searched, search_unit, &self},
                                  &detect->account);
    cs_slice_worker_close(&self.slices);
    cs_pool_release(&self.drift.pool);
    return status;
}

typedef struct {
    cs_detect *detect;
    cs_follower *follower;
    const cs_unit_store *briefs;
    cs_pool pool;
    char *bytes;
    const cs_brief *brief;
    int32_t chunk;
    cs_followed_data data[CS_NETWORK_SIZE];
} following;

static cs_follower_job follower_job(const cs_detect *detect, int run) {
    return (cs_follower_job){.observing = &detect->observing,
                             .settings = &detect->templates.settings,
                             .bank = &detect->templates.bank,
                             .candidate_window = detect->options.candidate_window,
                             .real_time_only = run == CS_RUN_INJECTED,
                             .should_stop = detect->request.queue.stopping,
                             .context = detect->request.queue.context};
}

size_t cs_detect_follow_up_memory(const cs_detect *detect) {
    const cs_follower_job job = follower_job(detect, CS_RUN_PLAIN);
    return cs_follower_memory(&job);
}

static cs_status take_chunks(following *self, int32_t chunk, cs_stage_times *times) {
    cs_detect *detect = self->detect;
    for (int d = 0; d < detect->observing.count; d++)
        cs_detect_prepare_chunk(detect, (cs_detector_chunk){chunk, d});
    for (int d = 0; d < detect->observing.count; d++) {
        cs_followed_data *data = &self->data[d];
        data->chunk = NULL;
        if (!cs_observes(&detect->observing, d, chunk))
            continue;
        CS_TRY(cs_detect_take_chunk(detect, (cs_detector_chunk){chunk, d}, &data->chunk, times));
        CS_TRY(measure_drift(detect, data->chunk, &data->drift));
    }
    self->chunk = chunk;
    return CS_OK;
}

static cs_status read_brief(following *self, int64_t unit) {
    const int64_t cells = cs_unit_items(self->briefs, unit, CS_PART_BYTES);
    CS_TRY(
        CS_GROW_HOST_ARRAY(&self->pool, self->bytes, cells * cs_record_item_size(CS_PART_BYTES)));
    self->brief = (const cs_brief *)self->bytes;
    return self->briefs->read(self->briefs->context, unit, CS_PART_BYTES, 0, cells, self->bytes);
}

static cs_status load_followed(void *context, const cs_assignment *unit, cs_unit_output *output) {
    following *self = context;
    CS_TRY(read_brief(self, cs_unit_of(&self->detect->follow_grid, unit)));
    if (self->brief->trigger_count == 0)
        return CS_OK;
    if (unit->chunk != self->chunk)
        CS_TRY(take_chunks(self, unit->chunk, &output->times));
    for (int d = 0; d < self->detect->observing.count; d++)
        cs_detect_prepare_chunk(self->detect, (cs_detector_chunk){unit->next_chunk, d});
    return CS_OK;
}

static cs_status follow_unit(void *context, const cs_assignment *unit, cs_unit_output *output) {
    const following *self = context;
    if (self->brief->trigger_count == 0)
        return CS_OK;
    const double started = cs_now();
    const cs_event *events = NULL;
    int64_t count = 0;
    CS_TRY(cs_follower_run(self->follower, self->data,
                           cs_observing_segment(&self->detect->observing, unit->chunk, unit->slice),
                           self->brief, &events, &count));
    output->items[CS_PART_BYTES] = events;
    output->counts[CS_PART_BYTES] = cs_record_cells(count * sizeof *events);
    output->times.seconds[CS_STAGE_EXACT] += cs_now() - started;
    return CS_OK;
}

cs_status cs_detect_follow_up(cs_detect *detect, int run, const int32_t *owners) {
    const cs_unit_loop loop = {.queue = &detect->request.queue,
                               .grid = &detect->follow_grid,
                               .store = &detect->stores[run][CS_STORE_EVENTS],
                               .owners = owners,
                               .listener = detect->request.listener,
                               .device = detect->own.device,
                               .started = cs_now()};
    const cs_follower_job job = follower_job(detect, run);
    following self = {
        .detect = detect, .briefs = &detect->stores[run][CS_STORE_BRIEFS], .chunk = CS_NO_CHUNK};
    cs_status status =
        cs_team_agree(loop.queue, cs_follower_create(detect->own.device, &job, &self.follower));
    if (status == CS_OK)
        status = cs_unit_loop_run(&loop, (cs_unit_worker){load_followed, follow_unit, &self},
                                  &(cs_rank_account){0});
    cs_follower_destroy(self.follower);
    cs_pool_release(&self.pool);
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        cs_pool_release(&self.data[d].drift.pool);
    return status;
}
