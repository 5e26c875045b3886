/* Which injections the search found. */
#include <stdlib.h>

#include "io/report/sections.h"
#include "lib/waveform/binary.h"

enum { MOST_POINTS = 20000, FEW = 10 };

/* Allows for the Earth's radius, and for a template that ends apart from the signal. */
static const double MATCH_SECONDS = 0.15;

/* Noise gives a candidate as rare as this in one search of a hundred. */
static const double CONFIDENT_PROBABILITY = 0.01;

typedef struct {
    const cs_injection *injection;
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
    const double a = ((const outcome *)left)->injection->time;
    const double b = ((const outcome *)right)->injection->time;
    return (a > b) - (a < b);
}

static int compare_with_event(const void *time, const void *item) {
    const double apart = *(const double *)time - ((const outcome *)item)->injection->time;
    return (apart > MATCH_SECONDS) - (apart < -MATCH_SECONDS);
}

static outcome *near(outcomes all, double time) {
    return bsearch(&time, all.items, all.count, sizeof *all.items, compare_with_event);
}

static cs_status match(cs_report *report, outcomes *all) {
    CS_TRY(CS_HOST_ARRAY(&report->pool, all->items, report->injections.count));
    for (int64_t i = 0; i < report->injections.count; i++) {
        const cs_injection *injection = &report->injections.items[i];
        if (!cs_injection_is_glitch(injection) && was_searched(report, injection->time))
            all->items[all->count++] = (outcome){injection, NAN, NULL};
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

static cs_status plot_outcomes(cs_report *report, outcomes all) {
    int64_t with_snr = 0, with_distance = 0;
    for (int64_t i = 0; i < all.count; i++) {
        with_snr += all.items[i].injection->snr > 0;
        with_distance += all.items[i].injection->distance > 0;
    }
    const bool by_snr = with_snr >= with_distance;
    cs_axis masses = {INFINITY, -INFINITY, true}, strengths = masses;
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 300));
    FILE *script = report->plot.script;
    fputs("$all << END\n", script);
    for (int64_t i = 0; i < all.count; i += cs_divide_up(all.count, MOST_POINTS)) {
        const cs_injection *injection = all.items[i].injection;
        const double strength = by_snr ? injection->snr : injection->distance;
        fprintf(script, "%g %g %d\n", cs_chirp_mass(&injection->binary.source), strength,
                judge(report, &all.items[i]));
        cs_axis_include(&masses, cs_chirp_mass(&injection->binary.source));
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
             report->candidate_file ? "candidate" : "trigger", MATCH_SECONDS,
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
        const cs_injection *injection = o->injection;
        char rate[CS_FALSE_ALARM_TEXT_SIZE] = "–";
        if (o->candidate)
            cs_false_alarm_text(o->candidate, rate);
        cs_page_row(page);
        cs_page_words(page, verdicts[judge(report, o)]);
        cs_page_number(page, 3, injection->time);
        cs_page_cell(page, "%.3g + %.3g", injection->binary.source.mass1,
                     injection->binary.source.mass2);
        cs_page_number(page, 0, injection->distance > 0 ? injection->distance : NAN);
        cs_page_number(page, 1, injection->snr > 0 ? injection->snr : NAN);
        cs_page_number(page, 2, o->loudest);
        cs_page_number(page, 2, o->candidate ? o->candidate->stat : NAN);
        cs_page_cell(page, "%s", rate);
    }
    cs_page_table_end(page, summary, all.count - CS_PAGE_MAX_ROWS);
}

cs_status cs_report_injections(cs_report *report) {
    if (!report->injection_file)
        return CS_OK;
    outcomes all = {0};
    CS_TRY(match(report, &all));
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
