#include "lib/coinc/candidates.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

/* The background's curve is tallied from a stat of 1 to about 20,000, in steps of 0.2%. */
enum { CURVE_POINTS = 5000, CURVE_POINTS_PER_E = 500, MAX_COINCIDENCES = 1 << 28 };

typedef struct {
    cs_pool scratch;
    const cs_network *network;
    const cs_coinc_settings *settings;
    cs_candidates *result;
    float *levels; /* the candidates' stats and the curve's, in rising order */
    int64_t level_count;
    cs_background inclusive, cleaned;
} analysis;

static cs_status check_windows(const cs_network *network, const cs_background_settings *settings) {
    for (int b = 1; b < network->count; b++)
        for (int a = 0; a < b; a++) {
            const double width = 2 * network->windows[a][b];
            const bool step_fits = settings->slide_step > width;
            if (!step_fits || settings->cluster_window <= width)
                return cs_fail(CS_BAD_INPUT,
                               "%s %g must be more than %.4f s, the width of the coincidence "
                               "window of %s and %s; raise it, or lower --coinc-threshold",
                               step_fits ? "--cluster-window" : "--timeslide-interval",
                               step_fits ? settings->cluster_window : settings->slide_step, width,
                               network->detectors[a]->detector, network->detectors[b]->detector);
        }
    return CS_OK;
}

static cs_status refuse_disjoint(const cs_network *network) {
    cs_error_set("no two detectors searched the same time outside the vetoes");
    for (int d = 0; d < network->count; d++) {
        const cs_singles *singles = network->detectors[d];
        const cs_intervals searched = singles->searched;
        if (searched.count == 0)
            cs_error_set("%s; %s has none left", cs_error_message(), singles->detector);
        else
            cs_error_set("%s; %s has %.0f s from GPS %.0f to %.0f", cs_error_message(),
                         singles->detector, cs_intervals_seconds(searched), searched.items[0].start,
                         searched.items[searched.count - 1].end);
    }
    return CS_BAD_INPUT;
}

static cs_status find_live_time(analysis *work) {
    const cs_network *network = work->network;
    cs_candidates *result = work->result;
    cs_intervals searched[CS_MAX_DETECTORS] = {0};
    for (int d = 0; d < network->count; d++)
        searched[d] = network->detectors[d]->searched;
    CS_TRY(cs_intervals_shared(&result->pool, searched, network->count, &result->live));
    return result->live.count > 0 ? CS_OK : refuse_disjoint(network);
}

static cs_candidate make_candidate(const cs_network *network, const cs_coincidence *found) {
    cs_candidate candidate = {.time = found->time, .stat = found->stat};
    for (int d = 0; d < CS_MAX_DETECTORS; d++) {
        candidate.singles[d] = (cs_single){NAN, 0, NAN, NAN};
        if (found->rows[d] >= 0) {
            candidate.singles[d] = network->detectors[d]->triggers[found->rows[d]];
            candidate.templ = (cs_template_summary){candidate.singles[d].hash, NAN, NAN, NAN, NAN};
        }
    }
    return candidate;
}

static int compare_best_first(const void *left, const void *right) {
    const cs_candidate *a = left, *b = right;
    if (a->stat != b->stat)
        return a->stat > b->stat ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

static bool share_a_template(const cs_singles *a, const cs_singles *b) {
    for (int64_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->triggers[i].hash == b->triggers[j].hash)
            return true;
        a->triggers[i].hash < b->triggers[j].hash ? i++ : j++;
    }
    return false;
}

static void warn_of_different_banks(const cs_network *network) {
    for (int b = 1; b < network->count; b++)
        for (int a = 0; a < b; a++) {
            const cs_singles *first = network->detectors[a], *second = network->detectors[b];
            if (first->count > 0 && second->count > 0 && !share_a_template(first, second))
                cs_warn("no template has triggers in both %s and %s; were they searched with the "
                        "same bank?",
                        first->detector, second->detector);
        }
}

static cs_status find_foreground(analysis *work) {
    cs_candidates *result = work->result;
    const cs_background_settings *settings = &work->settings->background;
    const cs_slides real_time = {settings->slide_step, 0, 1};
    int64_t count = 0, stored = 0;
    cs_coincidence *found = NULL;
    CS_TRY(cs_count_coincidences(work->network, result->live, real_time, &count));
    if (count > MAX_COINCIDENCES)
        return cs_fail(CS_BAD_INPUT,
                       "the triggers make %lld coincidences, and the limit is %d; search with a "
                       "--cluster-window, or raise --newsnr-threshold",
                       (long long)count, MAX_COINCIDENCES);
    CS_TRY(CS_HOST_ARRAY(&work->scratch, found, count));
    CS_TRY(cs_find_coincidences(work->network, result->live, real_time, &stored, found));
    result->count = cs_cluster_coincidences(found, count, settings->cluster_window);
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->candidates, result->count));
    for (int64_t i = 0; i < result->count; i++)
        result->candidates[i] = make_candidate(work->network, &found[i]);
    qsort(result->candidates, result->count, sizeof *result->candidates, compare_best_first);
    cs_pool_drop(&work->scratch, found);
    return CS_OK;
}

static float curve_stat(int point) {
    return expf((float)point / CURVE_POINTS_PER_E);
}

static cs_status merge_levels(analysis *work) {
    const cs_candidate *candidates = work->result->candidates;
    int64_t left = work->result->count;
    CS_TRY(CS_HOST_ARRAY(&work->scratch, work->levels, left + CURVE_POINTS));
    for (int point = 0; point < CURVE_POINTS || left > 0;) {
        const bool from_curve =
            point < CURVE_POINTS && (left == 0 || curve_stat(point) < candidates[left - 1].stat);
        work->levels[work->level_count++] =
            from_curve ? curve_stat(point++) : candidates[--left].stat;
    }
    return CS_OK;
}

static cs_status measure(analysis *work, cs_intervals removed, cs_background *background) {
    return cs_background_measure(&work->scratch, work->network, removed,
                                 &work->settings->background, work->levels, work->level_count,
                                 background);
}

/* `stat` is one of the levels. */
static double per_year(const analysis *work, const cs_background *background, float stat) {
    return background->rates[cs_levels_reached(work->levels, work->level_count, stat) - 1] *
           CS_SECONDS_PER_YEAR;
}

static double ifar_years(const analysis *work, const cs_background *background, float stat) {
    return 1 / (per_year(work, background, stat) + CS_SECONDS_PER_YEAR / background->seconds);
}

static bool is_confident(const analysis *work, float stat) {
    const double enough = work->settings->confident_ifar;
    return stat > work->cleaned.loudest ||
           (enough > 0 && ifar_years(work, &work->cleaned, stat) >= enough);
}

/* A signal's triggers meet noise in the slides, and hide quieter signals. So each round removes
 * the candidates that have become confident, and measures the background again. */
static cs_status remove_signals(analysis *work) {
    cs_candidate *candidates = work->result->candidates;
    const double window = work->settings->removal_window;
    cs_intervals removed = {0};
    for (int64_t round = 0, done = 0, end = 0;; round++) {
        for (; end < work->result->count && is_confident(work, candidates[end].stat); end++)
            CS_TRY(cs_intervals_add(&work->scratch, &removed, candidates[end].time - window,
                                    candidates[end].time + window));
        if (end == done)
            return CS_OK;
        if (round == work->settings->removal_rounds) {
            cs_warn("confident candidates are left in the background; raise --removal-rounds");
            return CS_OK;
        }
        cs_intervals_tidy(&removed);
        cs_background next;
        CS_TRY(measure(work, removed, &next));
        if (next.seconds == 0) {
            cs_warn("confident candidates are left in the background, since no time would remain");
            return CS_OK;
        }
        work->cleaned = next;
        while (done < end)
            candidates[done++].removed = true;
    }
}

static void rate_candidates(const analysis *work) {
    const cs_candidates *result = work->result;
    const double live_years = cs_intervals_seconds(result->live) / CS_SECONDS_PER_YEAR;
    for (int64_t i = 0; i < result->count; i++) {
        cs_candidate *candidate = &result->candidates[i];
        candidate->ifar_years = ifar_years(work, &work->cleaned, candidate->stat);
        candidate->ifar_inclusive_years = ifar_years(work, &work->inclusive, candidate->stat);
        candidate->false_alarm_probability = -expm1(-live_years / candidate->ifar_years);
        candidate->ifar_is_bound = candidate->stat > work->cleaned.loudest;
    }
}

/* Leaves out the flat start and the empty end. */
static cs_status trace_curve(const analysis *work) {
    cs_candidates *result = work->result;
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->curve, CURVE_POINTS));
    for (int point = 0; point < CURVE_POINTS; point++) {
        const float stat = curve_stat(point);
        const cs_rate_point next = {stat, per_year(work, &work->cleaned, stat),
                                    per_year(work, &work->inclusive, stat)};
        if (next.per_year == 0 && next.inclusive_per_year == 0)
            break;
        if (result->curve_count == 1 &&
            next.inclusive_per_year == result->curve[0].inclusive_per_year)
            result->curve_count = 0;
        result->curve[result->curve_count++] = next;
    }
    return CS_OK;
}

static cs_status analyse(analysis *work) {
    CS_TRY(check_windows(work->network, &work->settings->background));
    CS_TRY(find_live_time(work));
    warn_of_different_banks(work->network);
    CS_TRY(find_foreground(work));
    CS_TRY(merge_levels(work));
    CS_TRY(measure(work, (cs_intervals){0}, &work->inclusive));
    work->cleaned = work->inclusive;
    if (work->inclusive.seconds == 0)
        cs_warn("no time slide was made, so nothing is known of the false-alarm rates");
    else if (work->settings->remove_signals)
        CS_TRY(remove_signals(work));
    work->result->background_seconds = work->cleaned.seconds;
    work->result->slides = work->cleaned.slides;
    rate_candidates(work);
    return trace_curve(work);
}

cs_status cs_candidates_find(const cs_network *network, const cs_coinc_settings *settings,
                             cs_candidates *result) {
    result->detector_count = network->count;
    for (int d = 0; d < network->count; d++)
        memcpy(result->detectors[d], network->detectors[d]->detector, sizeof result->detectors[d]);
    analysis work = {.network = network, .settings = settings, .result = result};
    const cs_status status = analyse(&work);
    cs_pool_release(&work.scratch);
    return status;
}

void cs_false_alarm_text(const cs_candidate *candidate, char text[CS_FALSE_ALARM_TEXT_SIZE]) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"years", CS_SECONDS_PER_YEAR},
                 {"days", 86400},
                 {"hours", 3600},
                 {"minutes", 60},
                 {"s", 1}};
    const double seconds = candidate->ifar_years * CS_SECONDS_PER_YEAR;
    int unit = 0;
    while (unit + 1 < CS_COUNT_OF(units) && seconds < 2 * units[unit].seconds)
        unit++;
    const double count = seconds / units[unit].seconds;
    if (seconds > 0)
        snprintf(text, CS_FALSE_ALARM_TEXT_SIZE, "%s1 in %.*f %s",
                 candidate->ifar_is_bound ? "under " : "", count < 10, count, units[unit].name);
    else
        snprintf(text, CS_FALSE_ALARM_TEXT_SIZE, "not measured");
}
