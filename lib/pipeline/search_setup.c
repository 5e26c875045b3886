/* From a request to a plan. */
#include "base/clock.h"
#include "lib/pipeline/input_setup.h"
#include "lib/pipeline/search.h"

static cs_status start_feed(cs_search *search) {
    const cs_work_queue *queue = &search->request.queue;
    cs_search_strain *data = &search->data;
    const int32_t chunk_count = data->plan->chunk_count;
    data->hooks = cs_campaign_hooks(&data->campaign);
    cs_feed_request request = {
        .strain = data->strain,
        .chunks = data->plan->chunks,
        .hooks = &data->hooks,
        .device = search->own.request,
        .opening = cs_schedule_opening(queue->rank, queue->count, chunk_count),
        .muted = queue->rank >= chunk_count,
    };
    if (search->request.options->dry_run)
        request.opening.next_chunk = CS_NO_CHUNK;
    return cs_feed_start(&request, &data->feed);
}

/* Its thread has search->data to itself. */
static cs_status open_strain(void *context, cs_strain_request wanted) {
    cs_search *search = context;
    const cs_search_request *request = &search->request;
    cs_search_strain *data = &search->data;
    const double started = cs_now();
    wanted.options = &request->options->strain;
    CS_TRY(cs_strain_open(request->strain, &wanted, &data->strain));
    data->survey_seconds = cs_now() - started;
    data->plan = cs_strain_plan_of(data->strain);
    cs_log_omissions(data->plan, "");
    if (request->strain_opened)
        CS_TRY(
            request->strain_opened(request->context, data->plan, wanted.threads, &data->campaign));
    return start_feed(search);
}

static cs_status lay_out_units(cs_search *search) {
    const cs_strain_plan *plan = search->data.plan;
    double *seconds = NULL;
    CS_TRY(CS_HOST_ARRAY(&search->pool, seconds, plan->chunk_count));
    for (int32_t i = 0; i < plan->chunk_count; i++)
        seconds[i] = (double)cs_span_length(plan->chunks[i].analysed);
    search->grid = (cs_unit_grid){.chunk_count = plan->chunk_count,
                                  .chunk_seconds = seconds,
                                  .plan = &search->templates.plan,
                                  .bank = &search->templates.bank};
    return cs_planned_bank_cut(&search->templates, plan->chunk_count, plan->most_segments);
}

size_t cs_search_memory(const cs_search *search) {
    const cs_search_job job = cs_planned_bank_job(&search->templates);
    return cs_searcher_memory(&job);
}

cs_status cs_search_prepare(const cs_search_request *request, cs_search *search) {
    const bool thins = request->options->injections.chirp_time_window > 0;
    const cs_input_setup inputs = {request->bank, open_strain, search,
                                   thins ? &search->data.campaign : NULL};
    search->request = *request;
    search->templates = (cs_planned_bank){
        .options = request->options, .queue = &search->request.queue, .own = &search->own};
    CS_TRY(cs_rank_device_start(&search->own, request->device));
    CS_TRY(cs_set_up_inputs(&inputs, &search->templates));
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
