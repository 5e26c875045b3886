/* The order of a network search's steps, and the feeds that they share. */
#include <string.h>

#include "base/clock.h"
#include "lib/detect/catalogue.h"
#include "lib/pipeline/detect.h"
#include "lib/pipeline/unit_sharing.h"
#include "lib/rank/template_prior.h"

cs_status cs_detect_start_feeds(cs_detect *detect, int run) {
    const cs_work_queue *queue = &detect->request.queue;
    const int32_t count = detect->search_grid.chunk_count;
    const cs_assignment opening = cs_schedule_opening(queue->rank, queue->count, count);
    for (int d = 0; d < detect->observing.count; d++) {
        struct cs_detect_feed *own = &detect->feeds[d];
        cs_feed_stop(own->feed);
        own->hooks =
            run == CS_RUN_INJECTED ? cs_campaign_hooks(&own->campaign) : (cs_chunk_hooks){0};
        own->taken = CS_NO_CHUNK;
        cs_feed_request request = {.strain = detect->observing.detectors[d].strain,
                                   .chunks = detect->observing.detectors[d].chunks,
                                   .hooks = &own->hooks,
                                   .device = detect->own.request,
                                   .opening = {.chunk = CS_NO_CHUNK, .next_chunk = CS_NO_CHUNK},
                                   .muted = queue->rank >= count};
        if (detect->searched[opening.chunk].detector == d)
            request.opening.chunk = detect->searched[opening.chunk].chunk;
        if (opening.next_chunk != CS_NO_CHUNK && detect->searched[opening.next_chunk].detector == d)
            request.opening.next_chunk = detect->searched[opening.next_chunk].chunk;
        CS_TRY(cs_feed_start(&request, &own->feed));
    }
    return CS_OK;
}

cs_status cs_detect_take_chunk(cs_detect *detect, cs_detector_chunk wanted, const cs_chunk **chunk,
                               cs_stage_times *times) {
    struct cs_detect_feed *own = &detect->feeds[wanted.detector];
    own->taken = wanted.chunk;
    return cs_feed_take(own->feed, wanted.chunk, chunk, times);
}

void cs_detect_prepare_chunk(cs_detect *detect, cs_detector_chunk wanted) {
    const struct cs_detect_feed *own = &detect->feeds[wanted.detector];
    if (wanted.chunk != CS_NO_CHUNK && wanted.chunk != own->taken &&
        cs_observes(&detect->observing, wanted.detector, wanted.chunk))
        cs_feed_prepare(own->feed, wanted.chunk);
}

static cs_status open_store(cs_detect *detect, int run, cs_store_kind kind) {
    const cs_detect_request *request = &detect->request;
    const int64_t units =
        cs_unit_count(kind == CS_STORE_TRIGGERS ? &detect->search_grid : &detect->follow_grid);
    cs_unit_store *store = &detect->stores[run][kind];
    return request->open_store ? request->open_store(request->context, run, kind, units, store)
                               : cs_unit_store_in_memory(&detect->pool, units, store);
}

static cs_status weigh_templates(void *context) {
    const cs_detect *detect = context;
    return cs_template_prior(&detect->templates.bank, detect->request.population,
                             detect->own.request.threads, detect->log_priors);
}

/* A trigger further off could neither find an injection nor hide the event that does. */
static cs_status choose_near_injections(cs_detect *detect) {
    const cs_injections injections = detect->request.injections;
    const double reach = CS_INJECTION_REACH + detect->options.candidate_window + 0.25;
    const cs_unit_store *stores = detect->stores[CS_RUN_INJECTED];
    cs_intervals times = {0};
    for (int64_t i = 0; i < injections.count; i++)
        CS_TRY(cs_intervals_add(&detect->pool, &times, injections.items[i].time - reach,
                                injections.items[i].time + reach));
    cs_intervals_tidy(&times);
    return cs_choose_near(&detect->choice, times, &stores[CS_STORE_TRIGGERS],
                          &stores[CS_STORE_BRIEFS]);
}

static cs_status choose_triggers(cs_detect *detect) {
    const cs_unit_store *stores = detect->stores[CS_RUN_PLAIN];
    CS_TRY(cs_task_result(&detect->prior));
    detect->choice = (cs_choice){.options = &detect->options,
                                 .observing = &detect->observing,
                                 .bank = &detect->templates.bank,
                                 .log_priors = detect->log_priors,
                                 .slice_count = detect->templates.plan.slice_count,
                                 .queue = &detect->request.queue,
                                 .threads = detect->own.request.threads};
    return cs_choose_triggers(&detect->choice, &stores[CS_STORE_TRIGGERS],
                              &stores[CS_STORE_BRIEFS]);
}

static cs_status choose(cs_detect *detect, int run) {
    const cs_work_queue *queue = &detect->request.queue;
    const cs_assignment opening =
        cs_schedule_opening(queue->rank, queue->count, detect->follow_grid.chunk_count);
    for (int d = 0; d < detect->observing.count; d++)
        cs_detect_prepare_chunk(detect, (cs_detector_chunk){opening.chunk, d});
    cs_status status = CS_OK;
    if (queue->rank == 0)
        status = run == CS_RUN_PLAIN ? choose_triggers(detect) : choose_near_injections(detect);
    return queue->agree ? queue->agree(queue->context, status) : status;
}

static int first_rank(const void *context, int64_t unit) {
    (void)context, (void)unit;
    return 0;
}

static cs_status gather(const cs_detect *detect, int run, cs_store_kind kind) {
    return cs_unit_store_deal(&detect->stores[run][kind], &detect->request.queue, first_rank, NULL);
}

static cs_status do_run(cs_detect *detect, int run) {
    CS_TRY(open_store(detect, run, CS_STORE_TRIGGERS));
    CS_TRY(cs_detect_search(detect, run));
    CS_TRY(gather(detect, run, CS_STORE_TRIGGERS));
    const double searched = cs_now();
    CS_TRY(open_store(detect, run, CS_STORE_BRIEFS));
    CS_TRY(choose(detect, run));
    const double chosen = cs_now();
    CS_TRY(open_store(detect, run, CS_STORE_EVENTS));
    CS_TRY(cs_detect_follow_up(detect, run));
    CS_TRY(gather(detect, run, CS_STORE_EVENTS));
    detect->choosing_seconds += chosen - searched;
    detect->following_seconds += cs_now() - chosen;
    return CS_OK;
}

cs_status cs_detect_run(cs_detect *detect) {
    if (detect->request.queue.rank == 0) {
        CS_TRY(CS_HOST_ARRAY(&detect->pool, detect->log_priors, detect->templates.bank.count));
        CS_TRY(cs_task_start(&detect->prior, weigh_templates, detect));
    }
    CS_TRY(do_run(detect, CS_RUN_PLAIN));
    if (!detect->request.injections.items)
        return CS_OK;
    if (detect->request.queue.rank == 0)
        cs_note("searching again, with %lld injections",
                (long long)detect->request.injections.count);
    CS_TRY(cs_detect_start_feeds(detect, CS_RUN_INJECTED));
    return do_run(detect, CS_RUN_INJECTED);
}

cs_status cs_detect_catalogue(const cs_detect *detect, cs_candidates *result) {
    const cs_injections injections = detect->request.injections;
    const cs_catalogue_request request = {
        .options = &detect->options,
        .observing = &detect->observing,
        .bank = &detect->templates.bank,
        .events = &detect->stores[CS_RUN_PLAIN][CS_STORE_EVENTS],
        .injected_events =
            injections.items ? &detect->stores[CS_RUN_INJECTED][CS_STORE_EVENTS] : NULL,
        .injections = injections};
    return cs_catalogue_make(&request, result);
}

cs_status cs_detect_load(const cs_detect *detect, int detector, cs_record_part part, cs_pool *pool,
                         void *array, int64_t *count) {
    const cs_unit_store *store = &detect->stores[CS_RUN_PLAIN][CS_STORE_TRIGGERS];
    const size_t size = cs_record_item_size(part);
    char *items = NULL;
    *count = 0;
    for (int64_t index = 0; index < detect->search_grid.chunk_count; index++) {
        if (detect->searched[index].detector != detector)
            continue;
        const int64_t unit = index * detect->templates.plan.slice_count;
        const int64_t held = cs_unit_items(store, unit, part);
        CS_TRY(CS_GROW_HOST_ARRAY(pool, items, (*count + held) * size));
        CS_TRY(store->read(store->context, unit, part, 0, held, items + *count * size));
        *count += held;
    }
    memcpy(array, &items, sizeof items);
    return CS_OK;
}
