/* From a request to a plan. */
#include <stdatomic.h>

#include "base/clock.h"
#include "lib/pipeline/search.h"

enum { MOST_OMISSIONS_LOGGED = 20 };

/* All that the strain's thread can reach. */
typedef struct {
    const cs_search_request *request;
    cs_device_request device;
    cs_search_strain *data;
    double started;
    atomic_bool abandoned;
} strain_opening;

static void log_omissions(const cs_strain_plan *plan) {
    for (int32_t i = 0; i < CS_MIN(plan->omission_count, MOST_OMISSIONS_LOGGED); i++) {
        const cs_omission *omission = &plan->omissions[i];
        cs_note("left out GPS %lld to %lld (%lld s): %s", (long long)omission->span.start,
                (long long)omission->span.end, (long long)cs_span_length(omission->span),
                omission->reason);
    }
    if (plan->omission_count > MOST_OMISSIONS_LOGGED)
        cs_note("left out %d more spans, which the output lists in /skipped",
                plan->omission_count - MOST_OMISSIONS_LOGGED);
}

static cs_status start_feed(const strain_opening *opening) {
    const cs_work_queue *queue = &opening->request->queue;
    cs_search_strain *data = opening->data;
    const int32_t chunk_count = data->plan->chunk_count;
    data->hooks = cs_campaign_hooks(&data->campaign);
    cs_feed_request request = {
        .strain = data->strain,
        .chunks = data->plan->chunks,
        .hooks = &data->hooks,
        .device = opening->device,
        .opening = cs_schedule_opening(queue->rank, queue->count, chunk_count),
        .muted = queue->rank >= chunk_count,
    };
    if (opening->request->options->dry_run)
        request.opening.next_chunk = CS_NO_CHUNK;
    return cs_feed_start(&request, &data->feed);
}

static bool should_end_survey(void *context) {
    const strain_opening *opening = context;
    const cs_work_queue *queue = &opening->request->queue;
    /* A short one runs on, so that the ranks meet after it and none has to be killed. */
    return (opening->abandoned || queue->stopping(queue->context)) &&
           cs_now() > opening->started + 1;
}

static cs_status open_strain(void *context) {
    strain_opening *opening = context;
    const cs_search_request *request = opening->request;
    const cs_work_queue *queue = &request->queue;
    cs_search_strain *data = opening->data;
    cs_log_mute(queue->rank != 0);
    const cs_strain_request wanted = {
        .options = &request->options->strain,
        .threads = opening->device.threads,
        .team = {queue->rank, queue->count, queue->combine, queue->context},
        .should_stop = should_end_survey,
        .context = opening};
    CS_TRY(cs_strain_open(request->strain, &wanted, &data->strain));
    data->survey_seconds = cs_now() - opening->started;
    data->plan = cs_strain_plan_of(data->strain);
    log_omissions(data->plan);
    if (request->strain_opened)
        CS_TRY(request->strain_opened(request->context, data->plan, opening->device.threads,
                                      &data->campaign));
    return start_feed(opening);
}

/* `data` may be read only after `strain` has ended. */
static cs_status measure_bank(cs_search *search, cs_task *strain) {
    const cs_search_request *request = &search->request;
    const int threads = search->own.request.threads;
    CS_TRY(cs_planned_bank_read(&search->templates, request->options, request->bank, threads));
    if (request->options->injections.chirp_time_window > 0) {
        CS_TRY(cs_task_result(strain));
        CS_TRY(cs_campaign_thin_bank(&search->data.campaign, &search->templates.bank));
    }
    CS_TRY(cs_planned_bank_measure(&search->templates, &request->queue, threads));
    return cs_task_result(strain);
}

static cs_status read_inputs(cs_search *search) {
    strain_opening opening = {.request = &search->request,
                              .device = search->own.request,
                              .data = &search->data,
                              .started = cs_now()};
    cs_task strain;
    CS_TRY(cs_task_start(&strain, open_strain, &opening));
    const cs_status status = measure_bank(search, &strain);
    opening.abandoned = true;
    cs_task_join(&strain);
    return status;
}

static cs_status lay_out_units(cs_search *search) {
    const cs_strain_plan *plan = search->data.plan;
    double *seconds = NULL;
    CS_TRY(CS_HOST_ARRAY(&search->pool, seconds, plan->chunk_count));
    for (int32_t i = 0; i < plan->chunk_count; i++)
        seconds[i] = (double)cs_span_length(plan->chunks[i].analysed);
    search->grid = (cs_unit_grid){.chunk_count = plan->chunk_count,
                                  .chunk_seconds = seconds,
                                  .plan = &search->templates.plan};
    return cs_planned_bank_group(&search->templates, &search->request.queue, &search->own,
                                 search->request.options->slice_size, plan->chunk_count);
}

size_t cs_search_memory(const cs_search *search) {
    const cs_search_job job =
        cs_planned_bank_job(&search->templates, &search->request.queue, search->grid.chunk_count);
    return cs_searcher_memory(&job, search->data.plan->most_segments);
}

cs_status cs_search_prepare(const cs_search_request *request, cs_search *search) {
    search->request = *request;
    CS_TRY(cs_rank_device_start(&search->own, request->device));
    CS_TRY(read_inputs(search));
    CS_TRY(lay_out_units(search));
    CS_TRY(cs_rank_device_await(&search->own, &request->queue));
    return cs_rank_device_budget(&search->own, cs_search_memory(search),
                                 cs_feed_memory(search->data.plan));
}

cs_stage_times cs_search_setup_times(const cs_search *search) {
    return (cs_stage_times){.seconds = {[CS_STAGE_READ] = search->data.survey_seconds,
                                        [CS_STAGE_BUILD] = search->templates.seconds}};
}

void cs_search_release(cs_search *search) {
    cs_feed_stop(search->data.feed);
    cs_pool_release(&search->data.campaign.pool);
    if (search->data.strain)
        cs_strain_close(search->data.strain);
    cs_planned_bank_release(&search->templates);
    cs_rank_device_close(&search->own);
    cs_pool_release(&search->pool);
}
