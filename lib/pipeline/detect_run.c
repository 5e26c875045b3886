/* The order of a network search's steps, and the feeds that they share. */
#include <string.h>

#include "base/clock.h"
#include "lib/detect/catalogue.h"
#include "lib/pipeline/detect.h"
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
static cs_status list_injected_times(cs_detect *detect, cs_intervals *times) {
    const cs_injections injections = detect->request.injections;
    const double reach = CS_INJECTION_REACH + detect->options.candidate_window + 0.25;
    for (int64_t i = 0; i < injections.count; i++)
        CS_TRY(cs_intervals_add(&detect->pool, times, injections.items[i].time - reach,
                                injections.items[i].time + reach));
    cs_intervals_tidy(times);
    return CS_OK;
}

static int chooser_of_unit(const void *context, int64_t unit) {
    const cs_detect *detect = context;
    return cs_chooser_of_chunk(&detect->request.queue,
                               detect->searched[unit / detect->templates.plan.slice_count].chunk);
}

static cs_status choose(cs_detect *detect, int run) {
    const cs_work_queue *queue = &detect->request.queue;
    const cs_unit_store *triggers = &detect->stores[run][CS_STORE_TRIGGERS],
                        *briefs = &detect->stores[run][CS_STORE_BRIEFS];
    CS_TRY(cs_unit_store_deal(triggers, queue, chooser_of_unit, detect));
    if (run == CS_RUN_INJECTED) {
        cs_intervals times = {0};
        CS_TRY(cs_team_agree(queue, list_injected_times(detect, &times)));
        return cs_choose_near(&detect->choice, times, triggers, briefs);
    }
    CS_TRY(cs_team_agree(queue, cs_task_result(&detect->prior)));
    detect->choice = (cs_choice){.options = &detect->options,
                                 .observing = &detect->observing,
                                 .bank = &detect->templates.bank,
                                 .log_priors = detect->log_priors,
                                 .slice_count = detect->templates.plan.slice_count,
                                 .queue = queue,
                                 .threads = detect->own.request.threads};
    return cs_choose_triggers(&detect->choice, triggers, briefs);
}

/* Each detector's leads need a series of each other one. */
static int64_t follow_up_cost(const cs_observing *observing, int64_t unit) {
    const int32_t chunk = (int32_t)(unit / observing->most_segments);
    int64_t detectors = 0;
    for (int d = 0; d < observing->count; d++)
        detectors += cs_observes(observing, d, chunk);
    return unit % observing->most_segments < observing->chunks[chunk].segment_count
               ? detectors * detectors
               : 0;
}

/* A follow-up's cost is bounded and even, so each rank gets one stretch of the unfinished units. */
static cs_status share_follow_up(cs_detect *detect, const cs_unit_store *events, int32_t **owners) {
    const cs_work_queue *queue = &detect->request.queue;
    cs_unit_set finished;
    CS_TRY(cs_unit_store_survey(events, queue, &detect->pool, &finished));
    CS_TRY(CS_HOST_ARRAY(&detect->pool, *owners, events->unit_count));
    int64_t total = 1, before = 0;
    for (int64_t unit = 0; unit < events->unit_count; unit++)
        total += cs_unit_set_has(finished, unit) ? 0 : follow_up_cost(&detect->observing, unit);
    for (int64_t unit = 0; unit < events->unit_count; unit++) {
        (*owners)[unit] = -1;
        if (cs_unit_set_has(finished, unit))
            continue;
        const int64_t cost = follow_up_cost(&detect->observing, unit);
        (*owners)[unit] = (int32_t)((before + cost / 2) * queue->count / total);
        before += cost;
    }
    return CS_OK;
}

static void prepare_first_followed(cs_detect *detect, const int32_t *owners) {
    const cs_unit_grid *grid = &detect->follow_grid;
    int64_t unit = 0;
    while (unit < cs_unit_count(grid) && owners[unit] != detect->request.queue.rank)
        unit++;
    for (int d = 0; d < detect->observing.count && unit < cs_unit_count(grid); d++)
        cs_detect_prepare_chunk(detect, (cs_detector_chunk){(int32_t)(unit / grid->parts), d});
}

typedef struct {
    const int32_t *owners;
    int rank;
} brief_route;

static int reader_of_brief(const void *context, int64_t unit) {
    const brief_route *route = context;
    return route->owners[unit] < 0 ? route->rank : route->owners[unit];
}

static cs_status do_run(cs_detect *detect, int run) {
    const cs_work_queue *queue = &detect->request.queue;
    CS_TRY(open_store(detect, run, CS_STORE_TRIGGERS));
    CS_TRY(cs_detect_search(detect, run));
    const double searched = cs_now();
    CS_TRY(open_store(detect, run, CS_STORE_BRIEFS));
    CS_TRY(open_store(detect, run, CS_STORE_EVENTS));
    int32_t *owners = NULL;
    const cs_status status =
        share_follow_up(detect, &detect->stores[run][CS_STORE_EVENTS], &owners);
    if (status == CS_OK)
        prepare_first_followed(detect, owners);
    CS_TRY(cs_team_agree(queue, status));
    CS_TRY(choose(detect, run));
    CS_TRY(cs_unit_store_deal(&detect->stores[run][CS_STORE_BRIEFS], queue, reader_of_brief,
                              &(brief_route){owners, queue->rank}));
    const double chosen = cs_now();
    CS_TRY(cs_detect_follow_up(detect, run, owners));
    detect->choosing_seconds += chosen - searched;
    detect->following_seconds += cs_now() - chosen;
    return CS_OK;
}

static cs_status start_prior(cs_detect *detect) {
    CS_TRY(CS_HOST_ARRAY(&detect->pool, detect->log_priors, detect->templates.bank.count));
    return cs_task_start(&detect->prior, weigh_templates, detect);
}

cs_status cs_detect_run(cs_detect *detect) {
    const cs_work_queue *queue = &detect->request.queue;
    const cs_unit_store *triggers = &detect->stores[CS_RUN_PLAIN][CS_STORE_TRIGGERS];
    CS_TRY(cs_team_agree(queue, start_prior(detect)));
    CS_TRY(do_run(detect, CS_RUN_PLAIN));
    CS_TRY(cs_unit_store_collect(triggers, queue, CS_PART_GATES, &detect->pool, &detect->gates));
    CS_TRY(cs_unit_store_collect(triggers, queue, CS_PART_PSDS, &detect->pool, &detect->psds));
    CS_TRY(cs_team_agree(queue, cs_detect_warn_of_shared_gates(detect)));
    if (!detect->request.injections.items)
        return CS_OK;
    if (queue->rank == 0)
        cs_note("searching again, with %lld injections",
                (long long)detect->request.injections.count);
    CS_TRY(cs_team_agree(queue, cs_detect_start_feeds(detect, CS_RUN_INJECTED)));
    return do_run(detect, CS_RUN_INJECTED);
}

cs_status cs_detect_catalogue(const cs_detect *detect, cs_candidates *result) {
    const cs_injections injections = detect->request.injections;
    const cs_catalogue_request request = {
        .options = &detect->options,
        .observing = &detect->observing,
        .bank = &detect->templates.bank,
        .queue = &detect->request.queue,
        .events = &detect->stores[CS_RUN_PLAIN][CS_STORE_EVENTS],
        .injected_events =
            injections.items ? &detect->stores[CS_RUN_INJECTED][CS_STORE_EVENTS] : NULL,
        .injections = injections};
    return cs_catalogue_make(&request, result);
}

cs_status cs_detect_load(const cs_detect *detect, int detector, cs_record_part part, cs_pool *pool,
                         void *array, int64_t *count) {
    const cs_collected_items *all = part == CS_PART_GATES ? &detect->gates : &detect->psds;
    const size_t size = cs_record_item_size(part);
    char *items = NULL;
    *count = 0;
    for (int64_t i = 0; i < all->count; i++)
        if (detect->searched[all->units[i] / detect->templates.plan.slice_count].detector ==
            detector) {
            CS_TRY(CS_GROW_HOST_ARRAY(pool, items, (*count + 1) * size));
            memcpy(items + (*count)++ * size, (const char *)all->items + i * size, size);
        }
    memcpy(array, &items, sizeof items);
    return CS_OK;
}
