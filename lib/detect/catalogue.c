#include "lib/detect/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "lib/detect/background.h"
#include "lib/pipeline/team.h"
#include "lib/rank/campaign_result.h"
#include "lib/rank/p_astro.h"

_Static_assert((int)CS_NETWORK_SIZE == CS_MAX_DETECTORS, "a candidate has each detector's values");

enum { LEAST_LISTED = 10, MOST_REMOVAL_ROUNDS = 50, LEAST_SLIDES_TO_REMOVE = 20, CURVE_STEP = 4 };
enum { SPARE_FOR_CLUSTERING = 3 };

/* Candidates are listed down to one false alarm in so many seconds. */
static const double least_ifar = 120;
static const double confident_live_times = 100;

typedef struct {
    const cs_catalogue_request *request;
    cs_candidates *result;
    cs_pool pool;
    cs_exposure exposure;
    cs_noise_tally *inclusive, *cleaned;
    cs_intervals removed;
    cs_event *events; /* in real time */
    int64_t count, count_when_trimmed;
    cs_parcels parcels;
} cataloguer;

static double time_of(const cs_event *event) {
    return event->times[event->detector];
}

static int by_time(const void *left, const void *right) {
    const cs_event *a = left, *b = right;
    if (time_of(a) != time_of(b))
        return time_of(a) > time_of(b) ? 1 : -1;
    return a->detector != b->detector ? a->detector - b->detector : a->templ - b->templ;
}

static int best_first(const void *left, const void *right) {
    const cs_event *a = left, *b = right;
    return a->stat != b->stat ? (a->stat < b->stat) - (a->stat > b->stat) : by_time(a, b);
}

static void sort(cataloguer *self, int (*order)(const void *, const void *)) {
    if (self->count > 0)
        qsort(self->events, self->count, sizeof *self->events, order);
}

static cs_status collect(void *context, const cs_event *event) {
    cataloguer *self = context;
    if (!cs_event_is_candidate(event))
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->events, self->count + 1));
    self->events[self->count++] = *event;
    return CS_OK;
}

/* Keeps the best `spare` times LEAST_LISTED in any case. Without slides, the candidates' own number
 * says how often they come. To trim parts first changes nothing, so each rank can. */
static void trim(cataloguer *self, int spare) {
    const double most = spare * (LEAST_LISTED + 2 * self->exposure.live_seconds / least_ifar);
    int64_t kept = 0, unmeasured = 0;
    sort(self, best_first);
    for (int64_t i = 0; i < self->count; i++) {
        const double ifar = cs_tally_ifar(self->cleaned, &self->events[i], true, &(bool){0});
        unmeasured += ifar == 0;
        if (i / spare < LEAST_LISTED || ifar >= least_ifar ||
            (ifar == 0 && (double)unmeasured <= most))
            self->events[kept++] = self->events[i];
    }
    self->count = self->count_when_trimmed = kept;
}

static cs_status collect_rare(void *context, const cs_event *event) {
    cataloguer *self = context;
    if (self->count > 2 * self->count_when_trimmed + 4096)
        trim(self, SPARE_FOR_CLUSTERING);
    return collect(self, event);
}

static cs_status take_parcels(cataloguer *self) {
    self->count = (int64_t)(self->parcels.size / sizeof *self->events);
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->events, self->count));
    if (self->count > 0)
        memcpy(self->events, self->parcels.data, self->parcels.size);
    return CS_OK;
}

/* What the ranks have collected goes to rank 0, or to all. */
static cs_status pool_events(cataloguer *self, cs_status status, bool to_all) {
    const cs_work_queue *queue = self->request->queue;
    CS_TRY((to_all ? cs_team_gather_all : cs_team_gather)(
        queue, status, self->events, self->count * sizeof *self->events, &self->parcels));
    return cs_team_agree(queue, take_parcels(self));
}

/* Each ring was clustered by itself, so a signal on the border of two has an event in both. */
static void cluster_across_rings(cataloguer *self) {
    const double window = self->request->options->candidate_window;
    int64_t kept = 0;
    sort(self, by_time);
    for (int64_t i = 0; i < self->count; i++) {
        const cs_event *event = &self->events[i];
        if (kept == 0 || time_of(event) - time_of(&self->events[kept - 1]) > window)
            self->events[kept++] = *event;
        else if (event->stat > self->events[kept - 1].stat)
            self->events[kept - 1] = *event;
    }
    self->count = kept;
}

static bool is_removed(const cataloguer *self, const cs_event *event) {
    return cs_intervals_find(self->removed, time_of(event)) >= 0;
}

static bool is_confident(const cataloguer *self, const cs_event *event) {
    const double given = self->request->options->confident_ifar * CS_SECONDS_PER_YEAR;
    const double enough = given > 0 ? given : confident_live_times * self->exposure.slid_seconds;
    bool is_bound = false;
    const double ifar = cs_tally_ifar(self->cleaned, event, true, &is_bound);
    return ifar >= enough ||
           (is_bound && ifar >= LEAST_SLIDES_TO_REMOVE * self->exposure.slid_seconds);
}

static cs_status collect_confident(void *context, const cs_event *event) {
    cataloguer *self = context;
    return event->slide == 0 && is_confident(self, event) && !is_removed(self, event)
               ? collect(self, event)
               : CS_OK;
}

/* The time that is removed so far, with that round the collected events. */
static cs_status widen_removal(cataloguer *self, cs_intervals *wider) {
    const double window = self->request->options->removal_window;
    cluster_across_rings(self);
    for (const cs_event *event = self->events; event < self->events + self->count; event++)
        CS_TRY(
            cs_intervals_add(&self->pool, wider, time_of(event) - window, time_of(event) + window));
    cs_intervals_tidy(wider);
    return cs_intervals_unite(&self->pool, self->removed, *wider, wider);
}

/* A signal's triggers meet noise in the slides, and hide quieter signals. So each round removes the
 * candidates that have become confident, and tallies again. */
static cs_status remove_signals(cataloguer *self) {
    const cs_catalogue_request *request = self->request;
    for (int round = 0; round < MOST_REMOVAL_ROUNDS && self->exposure.slid_seconds > 0; round++) {
        cs_intervals wider = {0};
        self->count = 0;
        CS_TRY(
            pool_events(self, cs_for_each_event(request->events, collect_confident, self), true));
        CS_TRY(cs_team_agree(request->queue, widen_removal(self, &wider)));
        if (cs_intervals_seconds(wider) == cs_intervals_seconds(self->removed))
            return CS_OK;
        if (cs_intervals_seconds(wider) > self->exposure.slid_seconds / 2) {
            if (request->queue->rank == 0)
                cs_warn("confident candidates are left in the background, as too little would "
                        "remain");
            return CS_OK;
        }
        self->removed = wider;
        CS_TRY(cs_noise_tally_take(request->queue, request->events, &self->exposure, wider,
                                   self->cleaned));
    }
    return CS_OK;
}

/* Beside coincidences, a single detector's candidate takes the stat of one that is as rare, so that
 * one list is in order of both. */
static void match_to_coincidences(const cs_noise_tally *tally, float *stat, double *ifar) {
    const double seconds = cs_tally_seconds(tally);
    if (seconds == 0 || isinf(tally->loudest))
        return;
    *ifar = fmin(*ifar, seconds);
    int low = 0, high = cs_stat_level(tally->loudest);
    while (low < high) {
        const int middle = (low + high + 1) / 2;
        if (1 / (cs_tally_rate(tally, middle) + 1 / seconds) <= *ifar)
            low = middle;
        else
            high = middle - 1;
    }
    const float top = nextafterf((float)cs_stat_of_level(low + 1), -INFINITY);
    *stat = fminf(top, tally->loudest);
}

static cs_candidate candidate_of(const cataloguer *self, const cs_event *event, bool counted) {
    const cs_template templ = cs_bank_template(self->request->bank, event->templ);
    cs_candidate candidate = {
        .time = time_of(event),
        .templ = {templ.hash, templ.mass1, templ.mass2, templ.spin1z, templ.spin2z},
        .stat = event->stat,
        .removed = counted && is_removed(self, event),
        .single_detector = event->slide == CS_ALONE,
        .coherence = event->coherence,
        .log_prior = event->log_prior,
        .eccentricity = templ.eccentricity};
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        candidate.singles[d] =
            (cs_single){event->times[d], templ.hash, event->snrs[d], event->reduced_chisqs[d]};
    bool is_bound = false;
    const double inclusive = cs_tally_ifar(self->inclusive, event, counted, &is_bound);
    double ifar = cs_tally_ifar(self->cleaned, event, counted, &is_bound);
    if (candidate.single_detector)
        match_to_coincidences(self->cleaned, &candidate.stat, &ifar);
    candidate.ifar_years = ifar / CS_SECONDS_PER_YEAR;
    candidate.ifar_inclusive_years = inclusive / CS_SECONDS_PER_YEAR;
    candidate.ifar_is_bound = is_bound;
    candidate.false_alarm_probability = -expm1(-self->exposure.live_seconds / ifar);
    return candidate;
}

static int candidates_best_first(const void *left, const void *right) {
    const cs_candidate *a = left, *b = right;
    if (a->stat != b->stat)
        return a->stat > b->stat ? -1 : 1;
    if (a->ifar_years != b->ifar_years)
        return a->ifar_years > b->ifar_years ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

static cs_status list_candidates(cataloguer *self) {
    cs_candidates *result = self->result;
    trim(self, SPARE_FOR_CLUSTERING);
    cluster_across_rings(self);
    trim(self, 1);
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->candidates, self->count));
    for (result->count = 0; result->count < self->count; result->count++)
        result->candidates[result->count] = candidate_of(self, &self->events[result->count], true);
    qsort(result->candidates, result->count, sizeof *result->candidates, candidates_best_first);
    return CS_OK;
}

/* Leaves out the flat start and the empty end. */
static cs_status trace_curve(const cataloguer *self) {
    cs_candidates *result = self->result;
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->curve, CS_STAT_LEVELS / CURVE_STEP));
    for (int level = 0; level < CS_STAT_LEVELS && self->inclusive->slid[level] > 0;
         level += CURVE_STEP) {
        if (self->inclusive->slid[level] == self->inclusive->slid[0])
            result->curve_count = 0;
        result->curve[result->curve_count++] = (cs_rate_point){
            cs_stat_of_level(level), cs_tally_rate(self->cleaned, level) * CS_SECONDS_PER_YEAR,
            cs_tally_rate(self->inclusive, level) * CS_SECONDS_PER_YEAR};
    }
    return CS_OK;
}

static cs_found_injection look_for(const cataloguer *self, double time) {
    cs_found_injection found = {.time = time,
                                .analysed = cs_intervals_find(self->result->live, time) >= 0};
    int64_t first = 0, end = self->count;
    while (first < end) {
        const int64_t middle = (first + end) / 2;
        if (time_of(&self->events[middle]) < time - CS_INJECTION_REACH)
            first = middle + 1;
        else
            end = middle;
    }
    const cs_event *best = NULL;
    for (int64_t i = first;
         i < self->count && time_of(&self->events[i]) <= time + CS_INJECTION_REACH; i++)
        best = !best || self->events[i].stat > best->stat ? &self->events[i] : best;
    if (!best)
        return found;
    const cs_candidate candidate = candidate_of(self, best, false);
    found.ifar_is_bound = candidate.ifar_is_bound;
    found.single_detector = candidate.single_detector;
    found.stat = candidate.stat;
    found.recovered_time = candidate.time;
    found.ifar_years = candidate.ifar_years;
    found.template_hash = candidate.templ.hash;
    return found;
}

static cs_status find_injections(cataloguer *self) {
    const cs_injections injections = self->request->injections;
    cs_candidates *result = self->result;
    cluster_across_rings(self);
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->injections, injections.count));
    for (int64_t i = 0; i < injections.count; i++)
        result->injections[result->injection_count++] = look_for(self, injections.items[i].time);
    return CS_OK;
}

static cs_status describe_network(cataloguer *self) {
    const cs_observing *observing = self->request->observing;
    cs_candidates *result = self->result;
    result->has_p_astro = true;
    result->detector_count = observing->count;
    result->coincident_seconds = self->exposure.live_seconds;
    for (int d = 0; d < observing->count; d++) {
        snprintf(result->detectors[d], sizeof result->detectors[d], "%s",
                 observing->detectors[d].site->name);
        result->coincident_seconds -= self->exposure.alone[d];
        CS_TRY(cs_intervals_unite(&result->pool, result->live, observing->detectors[d].searched,
                                  &result->live));
    }
    if (self->exposure.slid_seconds > 0)
        result->slides =
            (int32_t)lrint(self->exposure.background_seconds / self->exposure.slid_seconds);
    else if (result->coincident_seconds > 1e-3)
        cs_warn("no time slide was made, so nothing is known of the false-alarm rates");
    result->background_seconds = cs_tally_seconds(self->cleaned);
    return CS_OK;
}

static cs_status measure_background(cataloguer *self) {
    const cs_catalogue_request *request = self->request;
    cs_status status = cs_exposure_measure(request->observing, &self->exposure);
    if (status == CS_OK)
        status = CS_HOST_ARRAY(&self->pool, self->inclusive, 2);
    CS_TRY(cs_team_agree(request->queue, status));
    CS_TRY(cs_noise_tally_take(request->queue, request->events, &self->exposure, self->removed,
                               self->inclusive));
    self->cleaned = self->inclusive + 1;
    *self->cleaned = *self->inclusive;
    return remove_signals(self);
}

static cs_status write_up_candidates(cataloguer *self) {
    CS_TRY(describe_network(self));
    CS_TRY(list_candidates(self));
    return trace_curve(self);
}

static cs_status conclude(cataloguer *self) {
    const cs_catalogue_request *request = self->request;
    if (request->injected_events)
        CS_TRY(find_injections(self));
    cs_p_astro_assign(self->result);
    const double scale = request->options->search.injections.injection_scale_factor;
    return request->injected_events ? cs_campaign_conclude(request->injections, scale, self->result)
                                    : CS_OK;
}

static cs_status make(cataloguer *self) {
    const cs_catalogue_request *request = self->request;
    const bool is_first = request->queue->rank == 0;
    CS_TRY(measure_background(self));
    self->count = 0;
    cs_status status = cs_for_each_event(request->events, collect_rare, self);
    trim(self, SPARE_FOR_CLUSTERING);
    CS_TRY(pool_events(self, status, false));
    status = is_first ? write_up_candidates(self) : CS_OK;
    self->count = 0;
    if (status == CS_OK && request->injected_events)
        status = cs_for_each_event(request->injected_events, collect, self);
    CS_TRY(pool_events(self, status, false));
    return cs_team_agree(request->queue, is_first ? conclude(self) : CS_OK);
}

cs_status cs_catalogue_make(const cs_catalogue_request *request, cs_candidates *result) {
    cataloguer self = {.request = request, .result = result};
    const cs_status status = make(&self);
    cs_pool_release(&self.parcels.pool);
    cs_pool_release(&self.pool);
    return status;
}
