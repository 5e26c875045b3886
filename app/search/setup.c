/* From options to a plan. While this thread reads and measures the bank, others open the GPU, go
 * through the strain, condition the first chunks and hash the files. */
#include <omp.h>
#include <string.h>

#include "app/ranks/messages.h"
#include "app/ranks/stop_request.h"
#include "app/search/search.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/bank.h"
#include "io/injection/campaign.h"

enum { MOST_OMISSIONS_LOGGED = 20 };

static cs_status open_device(void *context) {
    cs_search *search = context;
    return cs_device_open(&search->request, &search->device);
}

static void log_omissions(const cs_strain_plan *layout) {
    for (int32_t i = 0; i < CS_MIN(layout->omission_count, MOST_OMISSIONS_LOGGED); i++) {
        const cs_omission *omission = &layout->omissions[i];
        cs_note("left out GPS %lld to %lld (%lld s): %s", (long long)omission->span.start,
                (long long)omission->span.end,
                (long long)(omission->span.end - omission->span.start), omission->reason);
    }
    if (layout->omission_count > MOST_OMISSIONS_LOGGED)
        cs_note("left out %d more spans, which the output lists in /skipped",
                layout->omission_count - MOST_OMISSIONS_LOGGED);
}

static cs_status check_outputs(const cs_search *search, const char *const *inputs, int count) {
    const cs_search_options *options = search->options;
    const char *outputs[] = {options->output, options->csv, options->timing_csv,
                             options->strain.psd_output};
    return search->ranks->rank == 0 ? cs_output_check(outputs, CS_COUNT_OF(outputs), inputs, count)
                                    : CS_OK;
}

static cs_status start_feed(cs_search *search) {
    const cs_ranks *ranks = search->ranks;
    const int32_t chunk_count = search->layout->chunk_count;
    cs_feed_request request = {
        .strain = search->strain,
        .hooks = &search->hooks,
        .device = search->request,
        .opening = cs_schedule_opening(ranks->rank, ranks->count, chunk_count),
        .muted = ranks->rank >= chunk_count,
    };
    if (search->options->dry_run)
        request.opening.next_chunk = CS_NO_CHUNK;
    return cs_feed_start(&request, &search->feed);
}

static cs_status combine_surveys(void *context, cs_status status, uint8_t *bytes, int64_t count) {
    const cs_search *search = context;
    return status == CS_OK ? cs_ranks_or(search->ranks, bytes, count) : status;
}

static cs_status load_injections(cs_search *search) {
    const cs_search_options *options = search->options;
    CS_TRY(cs_campaign_load(&options->injections, &options->strain, search->layout,
                            search->request.threads, &search->campaign));
    search->hooks = cs_campaign_hooks(&search->campaign);
    const char *path = options->injections.injection_file;
    return path ? cs_inputs_add(&search->inputs, path) : CS_OK;
}

static bool should_end_survey(void *context) {
    const cs_search *search = context;
    /* A short one runs on, so that the ranks meet after it and none has to be killed. */
    return (search->abandoned || cs_stop_requested()) && cs_now() > search->surveying_since + 1;
}

/* This task is the rank's one communicating thread until it is joined. */
static cs_status open_strain(void *context) {
    cs_search *search = context;
    const cs_ranks *ranks = search->ranks;
    search->surveying_since = cs_now();
    cs_log_mute(ranks->rank != 0);
    const cs_strain_request request = {.options = &search->options->strain,
                                       .threads = search->request.threads,
                                       .team = {ranks->rank, ranks->count, combine_surveys, search},
                                       .should_stop = should_end_survey,
                                       .context = search};
    CS_TRY(cs_strain_open(cs_strain_files, &request, &search->strain));
    search->outside_units.seconds[CS_STAGE_READ] += cs_now() - search->surveying_since;
    search->layout = cs_strain_plan_of(search->strain);
    log_omissions(search->layout);

    cs_search_inputs *inputs = &search->inputs;
    for (int32_t i = 0; i < search->layout->inputs.count; i++)
        CS_TRY(cs_inputs_add(inputs, search->layout->inputs.items[i]));
    CS_TRY(load_injections(search));
    CS_TRY(cs_ranks_agree(ranks, check_outputs(search, inputs->paths, inputs->count)));
    CS_TRY(start_feed(search));
    return cs_inputs_start_hashing(inputs, ranks, search->request.threads);
}

static cs_status read_bank(cs_search *search) {
    const double started = cs_now();
    cs_bank_file file = {.path = search->options->bank.bank_file};
    CS_TRY(cs_bank_read(&search->options->bank, cs_bank_file_source(&file), search->request.threads,
                        &search->bank));
    search->settings = search->options->search;
    search->settings.tile_sets = search->bank.tile_sets;
    search->settings.tile_set_count = search->bank.tile_set_count;
    search->outside_units.seconds[CS_STAGE_BUILD] += cs_now() - started;
    return CS_OK;
}

cs_status cs_search_read_inputs(const cs_invocation *call, cs_search *search) {
    search->call = call;
    search->ranks = call->ranks;
    search->options = call->settings;
    search->started = cs_now();
    search->exchange = search->options->exchange;
    CS_TRY(CS_HOST_ARRAY(&search->pool, search->accounts, call->ranks->count));

    const cs_texts *named = &search->options->strain.frame_files;
    CS_TRY(cs_ranks_agree(call->ranks, check_outputs(search, named->items, named->count)));

    search->request = cs_ranks_bind(call->ranks, call->device);
    if (search->request.threads == 0)
        search->request.threads = omp_get_max_threads();
    CS_TRY(cs_task_start(&search->opening, open_device, search));
    CS_TRY(cs_inputs_add(&search->inputs, search->options->bank.bank_file));
    CS_TRY(cs_task_start(&search->surveying, open_strain, search));
    return read_bank(search);
}

static cs_status await_device(cs_search *search) {
    CS_TRY(cs_task_result(&search->opening));
    CS_TRY(cs_hardware_survey(search->ranks, search->device, &search->hardware));
    return cs_exchange_choose(&search->hardware, &search->exchange);
}

static cs_status exchange_curves(cs_search *search, cs_pool *pool, cs_delay_curve *curves,
                                 int64_t share) {
    const cs_ranks *ranks = search->ranks;
    const size_t bytes = share * sizeof *curves;
    cs_delay_curve *on_device = NULL;
    pool->device = search->device;
    CS_TRY(CS_DEVICE_ARRAY(pool, on_device, share * ranks->count));
    CS_TRY(cs_upload(pool->device, on_device + share * ranks->rank, curves + share * ranks->rank,
                     bytes));
    CS_TRY(cs_exchange_share(ranks, pool->device, search->exchange, on_device, bytes));
    return cs_download(pool->device, curves, on_device, bytes * ranks->count);
}

static cs_status build_plan(cs_search *search, cs_pool *pool) {
    const cs_search_options *options = search->options;
    const cs_ranks *ranks = search->ranks;
    const int32_t count = search->bank.count;
    const int64_t share = cs_divide_up(count, ranks->count);
    const int64_t first = CS_MIN(share * ranks->rank, count);
    cs_delay_curve *curves = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, curves, share * ranks->count));
    double started = cs_now();
    CS_TRY(cs_plan_measure(&search->settings, search->bank.templates + first,
                           CS_MIN(share, count - first), search->request.threads, curves + first));
    search->outside_units.seconds[CS_STAGE_BUILD] += cs_now() - started;
    CS_TRY(cs_task_result(&search->surveying));
    /* One rank alone need not wait for its device yet. */
    const bool exchanges = ranks->count > 1 || options->exchange == CS_TRANSPORT_NCCL;
    if (exchanges) {
        CS_TRY(await_device(search));
        CS_TRY(exchange_curves(search, pool, curves, share));
    }
    started = cs_now();
    const int32_t slice_size = options->slice_size > 0
                                   ? options->slice_size
                                   : cs_plan_slice_size(count, search->layout->chunk_count);
    CS_TRY(cs_plan_build(&search->settings, curves, count, slice_size, &search->plan));
    search->outside_units.seconds[CS_STAGE_BUILD] += cs_now() - started;
    return exchanges ? CS_OK : await_device(search);
}

static int gpu_sharers(const cs_search *search) {
    int sharers = 1;
    for (int i = 0; i < search->hardware.count && search->device->kind == CS_DEVICE_GPU; i++)
        if (i != search->ranks->rank &&
            !strcmp(search->hardware.ranks[i].gpu_uuid, search->device->identity))
            sharers++;
    return sharers;
}

/* The rank's memory covers its two cs_devices; without a limit, ranks on one GPU divide it. */
static cs_status divide_memory(cs_search *search) {
    cs_device *device = search->device;
    const bool limited = search->request.memory_limit > 0;
    const size_t available = device->memory_limit / (limited ? 1 : gpu_sharers(search));
    const size_t feed = cs_search_feed_memory(search);
    const size_t least = feed + cs_searcher_memory(&search->job, search->layout->most_segments);
    if (least > available)
        return cs_fail(CS_BAD_INPUT,
                       "this search needs %.0f MB on %s, and %s %.0f MB; %s a smaller "
                       "--chunk-length or --slice-size",
                       ceil(least / 1e6), device->name,
                       limited ? "--memory-limit allows" : "this rank has", available / 1e6,
                       limited ? "raise it, or use" : "use");
    device->memory_limit = available - feed;
    return CS_OK;
}

cs_status cs_search_plan(cs_search *search) {
    if (search->options->injections.chirp_time_window > 0) {
        CS_TRY(cs_task_result(&search->surveying));
        cs_bank *bank = &search->bank;
        bank->count = cs_campaign_thin_bank(&search->campaign, bank->templates, bank->count);
    }
    cs_pool pool = {0};
    const cs_status status = build_plan(search, &pool);
    cs_pool_release(&pool);
    CS_TRY(status);
    search->unit_count = (int64_t)search->layout->chunk_count * search->plan.slice_count;
    search->job = (cs_search_job){.settings = &search->settings,
                                  .templates = search->bank.templates,
                                  .plan = &search->plan,
                                  .keep_slices = search->layout->chunk_count > 1};
    return divide_memory(search);
}

void cs_search_release(cs_search *search) {
    search->abandoned = true;
    cs_task_join(&search->opening);
    cs_task_join(&search->surveying);
    cs_inputs_release(&search->inputs);
    cs_feed_stop(search->feed);
    cs_pool_release(&search->campaign.pool);
    cs_journal_close(&search->journal);
    cs_pool_release(&search->timing.pool);
    cs_pool_release(&search->plan.pool);
    cs_pool_release(&search->bank.pool);
    if (search->strain)
        cs_strain_close(search->strain);
    cs_pool_release(&search->hardware.pool);
    cs_device_close(search->device);
    cs_pool_release(&search->pool);
}
