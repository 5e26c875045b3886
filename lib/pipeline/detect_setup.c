/* From a request to a plan, for a network search. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "lib/detect/defaults.h"
#include "lib/pipeline/detect.h"
#include "lib/pipeline/input_setup.h"

/* One that has nothing to search is left out, unless no other can have. */
static cs_status open_detector(cs_detect *detect, int index, cs_strain_request wanted) {
    const cs_detect_input *input = &detect->request.inputs[index];
    const bool has_others = detect->observing.count > 0 || index + 1 < detect->request.input_count;
    cs_observer *observer = &detect->observing.detectors[detect->observing.count++];
    observer->allowed = input->allowed;
    CS_TRY(cs_detector_find(input->detector, &observer->site));
    CS_TRY(cs_detect_input_options(&detect->options, input, &observer->options));
    wanted.options = &observer->options;
    const cs_status status = cs_strain_open(input->source, &wanted, &observer->strain);
    if (status != CS_OK && has_others && observer->strain &&
        cs_strain_plan_of(observer->strain)->is_empty) {
        cs_warn("%s is not searched: %s", input->detector, cs_error_message());
        cs_strain_close(observer->strain);
        *observer = (cs_observer){0};
        detect->observing.count--;
        return CS_OK;
    }
    if (status != CS_OK) {
        cs_error_prefix("%s", input->detector);
        return status;
    }
    observer->plan = cs_strain_plan_of(observer->strain);
    char prefix[16];
    snprintf(prefix, sizeof prefix, "%s: ", observer->plan->detector);
    cs_log_omissions(observer->plan, prefix);
    return CS_OK;
}

static cs_status list_chunks(cs_detect *detect) {
    cs_observing *observing = &detect->observing;
    const int32_t most = observing->chunk_count * observing->count;
    double *seconds = NULL;
    int32_t count = 0;
    CS_TRY(CS_HOST_ARRAY(&observing->pool, detect->searched, most));
    CS_TRY(CS_HOST_ARRAY(&observing->pool, seconds, most));
    for (int32_t chunk = 0; chunk < observing->chunk_count; chunk++)
        for (int d = 0; d < observing->count; d++)
            if (cs_observes(observing, d, chunk)) {
                seconds[count] = (double)cs_span_length(observing->chunks[chunk].analysed);
                detect->searched[count++] = (cs_detector_chunk){chunk, d};
            }
    detect->search_grid = (cs_unit_grid){.chunk_count = count,
                                         .chunk_seconds = seconds,
                                         .plan = &detect->templates.plan,
                                         .bank = &detect->templates.bank};
    detect->follow_grid =
        (cs_unit_grid){.chunk_count = observing->chunk_count, .parts = observing->most_segments};
    return CS_OK;
}

/* Its thread has the observers and the feeds to itself. */
static cs_status open_strain(void *context, cs_strain_request wanted) {
    cs_detect *detect = context;
    const cs_detect_request *request = &detect->request;
    cs_observing *observing = &detect->observing;
    const double started = cs_now();
    observing->slides = detect->options.slides;
    observing->slide_step = detect->options.slide_step;
    for (int index = 0; index < request->input_count; index++)
        CS_TRY(open_detector(detect, index, wanted));
    CS_TRY(cs_observing_lay_out(observing));
    CS_TRY(list_chunks(detect));
    detect->survey_seconds = cs_now() - started;
    if (request->strain_opened)
        CS_TRY(request->strain_opened(request->context, observing, detect->own.request.threads));
    return cs_detect_start_feeds(detect, CS_RUN_PLAIN);
}

static cs_status settle_options(cs_detect *detect) {
    const cs_detect_request *request = &detect->request;
    const cs_detect_options *given = cs_options_settings(request->options);
    const bool has_bank = request->bank.read;
    if (has_bank && cs_bank_ranges_given(&given->placement.ranges))
        return cs_fail(CS_BAD_INPUT, "give a bank or the ranges to place one for, but not both");
    if (!has_bank)
        CS_TRY(cs_detect_place_bank(detect));
    CS_TRY(cs_suggest_for_bank(request->options, request->inputs, request->input_count,
                               request->bank));
    detect->options = *(const cs_detect_options *)cs_options_settings(request->options);
    detect->options.search.stored_plan = request->stored_plan;
    if (!has_bank) /* the templates' starts have the limit in them */
        detect->options.search.bank.max_template_length = 0;
    return cs_detect_options_finish(request->options, &detect->pool, &detect->options);
}

/* A signal given by its SNR is scaled under the first detector's fixed PSD. */
static cs_status scale_by_snr(cs_detect *detect, cs_injections injections) {
    const cs_observing *observing = &detect->observing;
    const cs_condition_settings *condition = cs_observing_condition(observing);
    int64_t i = 0;
    while (i < injections.count && injections.items[i].distance > 0)
        i++;
    if (i == injections.count)
        return CS_OK;
    const cs_noise_curve *curve = observing->detectors[0].plan->noise_curve;
    if (!curve)
        return cs_fail(CS_BAD_INPUT,
                       "the injection at %.3f has an SNR but no distance, which needs a fixed PSD; "
                       "give --psd-model, --psd-file or --asd-file, or a distance (chirpsieve "
                       "simulate --csv works them out)",
                       injections.items[i].time);
    const cs_detector *sites[CS_NETWORK_SIZE];
    for (int d = 0; d < observing->count; d++)
        sites[d] = observing->detectors[d].site;
    cs_snr_meter meter;
    CS_TRY(cs_snr_meter_make(&detect->pool, curve, condition->low_frequency_cutoff,
                             condition->sample_rate, &meter));
    return cs_injections_scale(injections, sites, observing->count, &meter,
                               detect->own.request.threads);
}

/* A campaign sorts its injections, so it gets a copy. The detectors' campaigns share that. */
static cs_status prepare_campaigns(cs_detect *detect) {
    const cs_injections given = detect->request.injections;
    const cs_observing *observing = &detect->observing;
    const cs_condition_settings *condition = cs_observing_condition(observing);
    const cs_campaign_options *options = &detect->options.search.injections;
    CS_TRY(scale_by_snr(detect, given));
    cs_campaign campaign = {
        .options = *options,
        .injections.count = given.count,
        .analysed = {observing->chunks[0].analysed.start,
                     observing->chunks[observing->chunk_count - 1].analysed.end},
        .segment_length = condition->segment_length,
        .chirp_time_frequency =
            options->f_lower > 0 ? options->f_lower : condition->low_frequency_cutoff,
        .threads = detect->own.request.threads};
    campaign.options.injection_file = "the injections";
    CS_TRY(CS_HOST_ARRAY(&detect->pool, campaign.injections.items, given.count));
    memcpy(campaign.injections.items, given.items, given.count * sizeof *given.items);
    cs_campaign_start(&campaign);
    for (int d = 0; d < observing->count; d++) {
        detect->feeds[d].campaign = campaign;
        detect->feeds[d].campaign.detector = observing->detectors[d].site;
    }
    return CS_OK;
}

static cs_status budget_memory(cs_detect *detect) {
    const cs_observing *observing = &detect->observing;
    const cs_search_job job = cs_planned_bank_job(&detect->templates);
    size_t feeding = 0;
    for (int d = 0; d < observing->count; d++)
        feeding += cs_feed_memory(observing->detectors[d].plan);
    const size_t searching = cs_searcher_memory(&job);
    return cs_rank_device_budget(&detect->own,
                                 CS_MAX(searching, cs_detect_follow_up_memory(detect)), feeding);
}

cs_status cs_detect_prepare(const cs_detect_request *request, cs_detect *detect) {
    detect->request = *request;
    CS_TRY(cs_rank_device_start(&detect->own, request->device));
    CS_TRY(settle_options(detect));
    const cs_input_setup inputs = {detect->request.bank, open_strain, detect, NULL};
    detect->templates = (cs_planned_bank){
        .options = &detect->options.search, .queue = &detect->request.queue, .own = &detect->own};
    CS_TRY(cs_set_up_inputs(&inputs, &detect->templates));
    if (request->injections.items)
        CS_TRY(prepare_campaigns(detect));
    CS_TRY(cs_planned_bank_cut(&detect->templates, detect->search_grid.chunk_count,
                               detect->observing.most_segments));
    CS_TRY(cs_rank_device_await(&detect->own, &request->queue));
    return budget_memory(detect);
}

void cs_detect_stop(cs_detect *detect) {
    cs_task_join(&detect->prior);
    for (int d = 0; d < CS_NETWORK_SIZE; d++) {
        cs_feed_stop(detect->feeds[d].feed);
        detect->feeds[d].feed = NULL;
    }
}

void cs_detect_release(cs_detect *detect) {
    cs_detect_stop(detect);
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        cs_strain_close(detect->observing.detectors[d].strain);
    cs_pool_release(&detect->choice.pool);
    cs_pool_release(&detect->observing.pool);
    cs_planned_bank_release(&detect->templates);
    cs_pool_release(&detect->placed.pool);
    cs_rank_device_close(&detect->own);
    cs_pool_release(&detect->pool);
}
