/* Which injections the search found. */
#include <stdlib.h>

#include "io/report/sections.h"
#include "lib/waveform/binary.h"

enum { MOST_POINTS = 20000, FEW = 10 };

/* Allows for the Earth's radius, and for a template that ends apart from the signal. */
static const double MATCH_SECONDS = 0.15, DETECT_SECONDS = 0.3;

/* Noise gives a candidate as rare as this in one search of a hundred. */
static const double CONFIDENT_PROBABILITY = 0.01;

typedef struct {
    double time, mass1, mass2, distance, snr; /* 0 where it is not known */
    float loudest; /* reweighted SNR, in any detector; NaN if there is no trigger */
    const cs_candidate *candidate;
} outcome;

typedef struct {
    outcome *items; /* in order of time */
    int64_t count;
} outcomes;

typedef enum { MISSED, FOUND, CONFIDENT } verdict;

static verdict judge(const cs_report *report, const outcome *o) {
    if (!report->candidate_file)
        return isnan(o->loudest) ? MISSED : FOUND;
    if (!o->candidate)
        return MISSED;
    return o->candidate->false_alarm_probability <= CONFIDENT_PROBABILITY ? CONFIDENT : FOUND;
}

static bool was_searched(const cs_report *report, double time) {
    if (report->candidate_file)
        return cs_intervals_find(report->candidates.live, time) >= 0;
    for (int d = 0; d < report->triggers.detector_count; d++)
        if (cs_intervals_find(report->triggers.detectors[d].searched, time) >= 0)
            return true;
    return false;
}

static int compare_times(const void *left, const void *right) {
    const double a = ((const outcome *)left)->time;
    const double b = ((const outcome *)right)->time;
    return (a > b) - (a < b);
}

static int compare_with_event(const void *time, const void *item) {
    const double apart = *(const double *)time - ((const outcome *)item)->time;
    return (apart > MATCH_SECONDS) - (apart < -MATCH_SECONDS);
}

static outcome *near(outcomes all, double time) {
    return bsearch(&time, all.items, all.count, sizeof *all.items, compare_with_event);
}

static cs_status match(cs_report *report, outcomes *all) {
    CS_TRY(CS_HOST_ARRAY(&report->pool, all->items, report->injections.count));
    for (int64_t i = 0; i < report->injections.count; i++) {
        const cs_injection *injection = &report->injections.items[i];
        const cs_template *source = &injection->binary.source;
        if (!cs_injection_is_glitch(injection) && was_searched(report, injection->time))
            all->items[all->count++] =
                (outcome){injection->time, source->mass1, source->mass2, injection->distance,
                          injection->snr,  NAN,           NULL};
    }
    qsort(all->items, all->count, sizeof *all->items, compare_times);
    for (int d = 0; d < report->triggers.detector_count; d++)
        for (int64_t i = 0; i < report->triggers.detectors[d].count; i++) {
            const cs_single *single = &report->triggers.detectors[d].triggers[i];
            outcome *o = near(*all, single->time);
            if (o)
                o->loudest = fmaxf(o->loudest, cs_single_newsnr(single));
        }
    for (int64_t i = report->candidates.count - 1; i >= 0; i--) {
        outcome *o = near(*all, report->candidates.candidates[i].time);
        if (o)
            o->candidate = &report->candidates.candidates[i];
    }
    return CS_OK;
}

/* `detect` has matched those that it injected itself. */
static cs_status take_from_detection(cs_report *report, outcomes *all) {
    const cs_candidates *result = &report->candidates;
    const double years = cs_intervals_seconds(result->live) / CS_SECONDS_PER_YEAR;
    cs_candidate *found = NULL;
    CS_TRY(CS_HOST_ARRAY(&report->pool, all->items, result->injection_count));
    CS_TRY(CS_HOST_ARRAY(&report->pool, found, result->injection_count));
    for (int64_t i = 0; i < result->injection_count; i++) {
        const cs_found_injection *in = &result->injections[i];
        if (!in->analysed || isnan(in->mass1))
            continue;
        found[i] = (cs_candidate){.stat = in->stat,
                                  .ifar_years = in->ifar_years,
                                  .ifar_is_bound = in->ifar_is_bound,
                                  .false_alarm_probability = -expm1(-years / in->ifar_years)};
        all->items[all->count++] = (outcome){in->time,
                                             in->mass1,
                                             in->mass2,
                                             in->distance,
                                             0,
                                             NAN,
                                             in->ifar_years > 0 ? &found[i] : NULL};
    }
    return CS_OK;
}

static cs_status plot_outcomes(cs_report *report, outcomes all) {
    int64_t with_snr = 0, with_distance = 0;
    for (int64_t i = 0; i < all.count; i++) {
        with_snr += all.items[i].snr > 0;
        with_distance += all.items[i].distance > 0;
    }
    const bool by_snr = with_snr >= with_distance;
    cs_axis masses = {INFINITY, -INFINITY, true}, strengths = masses;
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 300));
    FILE *script = report->plot.script;
    fputs("$all << END\n", script);
    for (int64_t i = 0; i < all.count; i += cs_divide_up(all.count, MOST_POINTS)) {
        const outcome *o = &all.items[i];
        const double chirp_mass =
            cs_chirp_mass(&(cs_template){.mass1 = o->mass1, .mass2 = o->mass2});
        const double strength = by_snr ? o->snr : o->distance;
        fprintf(script, "%g %g %d\n", chirp_mass, strength, judge(report, o));
        cs_axis_include(&masses, chirp_mass);
        cs_axis_include(&strengths, strength);
    }
    fputs("END\n", script);
    cs_plot_axis(&report->plot, "x", "chirp mass (M☉)", &masses);
    cs_plot_axis(&report->plot, "y", by_snr ? "injected SNR" : "distance (Mpc)", &strengths);
    fprintf(script, "set pointsize %g\nonly(v) = $3 == v ? $2 : NaN\nplot ",
            all.count > 300 ? 0.4 : 0.9);
    if (report->candidate_file)
        fprintf(script, "$all u 1:(only(%d)) w points lt 4 pt 7 t 'confident', ", CONFIDENT);
    fprintf(script,
            "$all u 1:(only(%d)) w points lt 2 pt 6 lw 1.3 t 'found', "
            "$all u 1:(only(%d)) w points lt 1 pt 2 lw 1.3 t 'missed'\n",
            FOUND, MISSED);
    char caption[256];
    snprintf(caption, sizeof caption, "Found: a %s lies within %g s.%s",
             report->candidate_file ? "candidate" : "trigger",
             report->candidates.injections ? DETECT_SECONDS : MATCH_SECONDS,
             report->candidate_file ? " Confident: its false-alarm probability is at most 1%."
                                    : "");
    return cs_plot_finish(&report->plot, report->page, caption);
}

static void list_outcomes(const cs_report *report, outcomes all) {
    static const char *const verdicts[] = {"missed", "found", "confident"};
    const char *summary = all.count > FEW ? "Each injection" : NULL;
    FILE *page = report->page;
    cs_page_table_begin(page, summary,
                        "<outcome|GPS time|masses (M☉)|distance (Mpc)|injected SNR|"
                        "loudest reweighted SNR|stat|false alarms");
    for (const outcome *o = all.items; o < all.items + CS_MIN(all.count, CS_PAGE_MAX_ROWS); o++) {
        char rate[CS_FALSE_ALARM_TEXT_SIZE] = "–";
        if (o->candidate)
            cs_false_alarm_text(o->candidate, rate);
        cs_page_row(page);
        cs_page_words(page, verdicts[judge(report, o)]);
        cs_page_number(page, 3, o->time);
        cs_page_cell(page, "%.3g + %.3g", o->mass1, o->mass2);
        cs_page_number(page, 0, o->distance > 0 ? o->distance : NAN);
        cs_page_number(page, 1, o->snr > 0 ? o->snr : NAN);
        cs_page_number(page, 2, o->loudest);
        cs_page_number(page, 2, o->candidate ? o->candidate->stat : NAN);
        cs_page_cell(page, "%s", rate);
    }
    cs_page_table_end(page, summary, all.count - CS_PAGE_MAX_ROWS);
}

cs_status cs_report_injections(cs_report *report) {
    if (!report->injection_file && !report->candidates.injections)
        return CS_OK;
    outcomes all = {0};
    CS_TRY(report->candidates.injections ? take_from_detection(report, &all) : match(report, &all));
    int64_t found = 0;
    for (int64_t i = 0; i < all.count; i++)
        found += judge(report, &all.items[i]) != MISSED;
    cs_page_element(report->page, "h2", "Injections");
    cs_page_element(report->page, "p",
                    "Found %lld and missed %lld of the signals in the searched time.",
                    (long long)found, (long long)(all.count - found));
    if (all.count == 0)
        return CS_OK;
    CS_TRY(plot_outcomes(report, all));
    list_outcomes(report, all);
    return CS_OK;
}
