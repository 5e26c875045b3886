/* The loudest candidates, and all of them against the background. */
#include <string.h>

#include "io/report/sections.h"
#include "lib/gps_time.h"

enum { CANDIDATES_LISTED = 10, MOST_POINTS = 400, MOST_PROBABILITIES = 5000 };

static void write_time(FILE *page, double time) {
    char utc[CS_UTC_TEXT_SIZE];
    cs_gps_to_utc_text(time, utc);
    cs_page_number(page, 3, time);
    cs_page_cell(page, "%s", utc);
}

static void write_template(FILE *page, cs_template_summary templ) {
    if (isnan(templ.mass1)) {
        cs_page_element(page, "td colspan=2", "hash %lld", (long long)templ.hash);
        return;
    }
    cs_page_cell(page, "%.3g + %.3g", templ.mass1, templ.mass2);
    cs_page_cell(page, "%.2f, %.2f", templ.spin1z, templ.spin2z);
}

/* A catalogue lists all that may well be signals. */
static int64_t count_listed(const cs_candidates *all) {
    int64_t listed = CS_MIN(all->count, CANDIDATES_LISTED);
    for (int64_t i = listed; all->has_p_astro && i < CS_MIN(all->count, CS_PAGE_MAX_ROWS); i++)
        listed = all->candidates[i].p_astro >= 0.5 ? i + 1 : listed;
    return listed;
}

static void list_candidates(const cs_report *report) {
    FILE *page = report->page;
    const cs_candidates *all = &report->candidates;
    const int64_t listed = count_listed(all);
    char headings[256];
    sprintf(headings, "GPS time|UTC|stat|false alarms%s|masses (M☉)|spins",
            all->has_p_astro ? "|p_astro" : "");
    for (int d = 0; d < all->detector_count; d++)
        sprintf(headings + strlen(headings), "|%s SNR|χ²/dof", all->detectors[d]);
    cs_page_table_begin(page, NULL, headings);
    for (int64_t i = 0; i < listed; i++) {
        const cs_candidate *candidate = &all->candidates[i];
        char rate[CS_FALSE_ALARM_TEXT_SIZE];
        cs_false_alarm_text(candidate, rate);
        cs_page_row(page);
        write_time(page, candidate->time);
        cs_page_number(page, 2, candidate->stat);
        cs_page_cell(page, "%s%s", rate, candidate->single_detector ? " (one detector)" : "");
        if (all->has_p_astro)
            cs_page_number(page, 3, candidate->p_astro);
        write_template(page, candidate->templ);
        for (int d = 0; d < all->detector_count; d++) {
            cs_page_number(page, 2, candidate->singles[d].snr);
            cs_page_number(page, 2, candidate->singles[d].reduced_chisq);
        }
    }
    cs_page_table_end(page, NULL, all->count - listed);
}

static void list_loudest_triggers(const cs_report *report, const char *summary) {
    FILE *page = report->page;
    cs_page_table_begin(page, summary,
                        "<detector|GPS time|UTC|reweighted SNR|SNR|χ²/dof|masses (M☉)|spins");
    for (int d = 0; d < report->triggers.detector_count; d++)
        for (int i = 0; i < report->detectors[d].loudest_count; i++) {
            const cs_single *single = &report->detectors[d].loudest[i];
            cs_page_row(page);
            cs_page_words(page, report->triggers.detectors[d].detector);
            write_time(page, single->time);
            cs_page_number(page, 2, cs_single_newsnr(single));
            cs_page_number(page, 2, single->snr);
            cs_page_number(page, 2, single->reduced_chisq);
            write_template(page, cs_trigger_input_summary(&report->triggers, single->hash));
        }
    cs_page_table_end(page, summary, 0);
}

static cs_status plot_p_astro(cs_report *report) {
    const cs_candidates *all = &report->candidates;
    cs_axis times, probabilities = {-0.03, 1.03, false};
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 220));
    FILE *script = report->plot.script;
    const double epoch = cs_report_time_axis(report, &times);
    double signals = 0;
    fputs("$all << END\n", script);
    for (int64_t i = 0; i < all->count; i++) {
        const cs_candidate *candidate = &all->candidates[i];
        signals += candidate->p_astro;
        if (i < MOST_PROBABILITIES)
            fprintf(script, "%.10g %g %d\n", candidate->time - epoch, candidate->p_astro,
                    candidate->single_detector);
    }
    fputs("END\n", script);
    cs_plot_axis(&report->plot, "y", "probability", &probabilities);
    fputs("plot $all u 1:($3 > 0 ? NaN : $2) w points lt 2 pt 7 ps 0.7 t 'network', "
          "$all u 1:($3 > 0 ? $2 : NaN) w points lt 1 pt 6 ps 0.7 t 'one detector'\n",
          script);
    char caption[128];
    snprintf(caption, sizeof caption,
             "p_astro: the probability that each candidate is a signal. Their sum is %.1f.",
             signals);
    return cs_plot_finish(&report->plot, report->page, caption);
}

cs_status cs_report_candidates(cs_report *report) {
    if (!report->candidate_file) {
        cs_page_element(report->page, "h2", "Loudest triggers");
        list_loudest_triggers(report, NULL);
        cs_page_note(report->page, "For false-alarm rates, add the output of chirpsieve coinc.");
        return CS_OK;
    }
    cs_page_element(report->page, "h2",
                    report->candidates.has_p_astro ? "Catalogue" : "Loudest candidates");
    if (report->candidates.count > 0)
        list_candidates(report);
    else
        cs_page_element(report->page, "p", "No triggers coincided.");
    if (report->has_trigger_files)
        list_loudest_triggers(report, "Loudest triggers of each detector");
    return report->candidates.has_p_astro && report->candidates.count > 0 ? plot_p_astro(report)
                                                                          : CS_OK;
}

/* Every one of the first, then fewer and fewer: the count's axis is logarithmic. */
static int64_t next_place(int64_t place) {
    return place + 1 + place / MOST_POINTS;
}

static cs_status plot_counts_by_stat(cs_report *report, const cs_candidates *all, double years) {
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_HALF, 380));
    FILE *script = report->plot.script;
    cs_axis stats = {INFINITY, -INFINITY, !all->has_p_astro}, counts = {1, 1, true};
    fputs("$noise << END\n", script);
    for (const cs_rate_point *point = all->curve; point < all->curve + all->curve_count; point++) {
        fprintf(script, "%g %g %g\n", point->stat, point->per_year * years,
                point->inclusive_per_year * years);
        cs_axis_include(&stats, point->stat);
        cs_axis_include(&counts, point->per_year * years);
        cs_axis_include(&counts, point->inclusive_per_year * years);
    }
    /* On a linear axis, loud signals would squeeze the background into a corner. */
    const double edge = stats.logarithmic ? INFINITY : 3 * stats.most - 2 * stats.least;
    fputs("END\n$found << END\n", script);
    for (int64_t i = 0; i < all->count; i = next_place(i)) {
        fprintf(script, "%g %lld\n", fmin(all->candidates[i].stat, edge), (long long)i + 1);
        cs_axis_include(&stats, fmin(all->candidates[i].stat, edge));
        cs_axis_include(&counts, (double)i + 1);
    }
    fputs("END\n", script);
    cs_plot_axis(&report->plot, "x", "ranking statistic", &stats);
    cs_plot_axis(&report->plot, "y", "events at least as loud", &counts);
    fputs("plot ", script);
    if (all->candidates[0].removed)
        fputs("$noise u 1:3 w steps lt 9 lw 1.5 t 'with signals', ", script);
    fputs("$noise u 1:2 w steps lt 7 lw 1.5 t 'background', "
          "$found w points lt 1 pt 9 ps 0.9 t 'candidates'\n",
          script);
    return cs_plot_finish(&report->plot, report->page,
                          all->candidates[0].stat > edge
                              ? "Candidates, and the number that noise gives in the same time. The "
                                "loudest lie beyond the edge."
                              : "Candidates, and the number that noise gives in the same time.");
}

static cs_status plot_counts_by_rate(cs_report *report, const cs_candidates *all, double years) {
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_HALF, 380));
    FILE *script = report->plot.script;
    cs_axis ifars = {years / 3, years * 10, true}, counts = {0.8, fmax(all->count, 3), true};
    fputs("$found << END\n", script);
    for (int64_t i = 0; i < all->count; i = next_place(i)) {
        const cs_candidate *candidate = &all->candidates[i];
        fprintf(script, "%g %lld %d\n", candidate->ifar_years, (long long)i + 1,
                candidate->ifar_is_bound);
        cs_axis_include(&ifars, candidate->ifar_years);
    }
    fputs("END\n", script);
    cs_plot_axis(&report->plot, "x", "inverse false-alarm rate (years)", &ifars);
    cs_plot_axis(&report->plot, "y", "events at least as rare", &counts);
    /* Where a Poisson process puts its n-th event: Wilson and Hilferty's gamma quantiles. */
    fprintf(script,
            "T = %.9e\nat(n, z) = T / (n * (1 - 1 / (9. * n) + z / (3 * sqrt(n)))**3)\n"
            "array N[100]\ndo for [i=1:100] { N[i] = 0.8 * %.9e**((i - 1) / 99.) }\n"
            "set print $band\n"
            "do for [i=1:100] { print N[i], at(N[i], -2), at(N[i], -1) }\n"
            "do for [i=100:1:-1] { print N[i], at(N[i], 2), at(N[i], 1) }\nunset print\n"
            "set style fill solid noborder\n"
            "plot $band u 2:1 w filledcurves closed lc '#e6ebf1' not, "
            "$band u 3:1 w filledcurves closed lc '#c9d3de' not, "
            "T / x lt 7 lw 1.5 t 'expected', "
            "$found u 1:($3 > 0 ? NaN : $2) w points lt 1 pt 7 ps 0.6 t 'candidates', "
            "$found u 1:($3 > 0 ? $2 : NaN) w points lt 1 pt 9 ps 1 t 'lower bound'\n",
            years, counts.most / 0.8);
    return cs_plot_finish(&report->plot, report->page,
                          "Noise follows the line, within the bands of one and two sigma. Signals "
                          "lie to their right.");
}

/* The slides say nothing of the time that only one detector observed. */
static cs_status keep_coincident(cs_report *report, cs_candidates *kept) {
    const cs_candidates *all = &report->candidates;
    *kept = *all;
    kept->count = 0;
    CS_TRY(CS_HOST_ARRAY(&report->pool, kept->candidates, all->count));
    for (int64_t i = 0; i < all->count; i++)
        if (!all->candidates[i].single_detector)
            kept->candidates[kept->count++] = all->candidates[i];
    return CS_OK;
}

cs_status cs_report_background(cs_report *report) {
    cs_candidates coincident;
    CS_TRY(keep_coincident(report, &coincident));
    const cs_candidates *all = &coincident;
    const double years =
        (all->has_p_astro ? all->coincident_seconds : cs_intervals_seconds(all->live)) /
        CS_SECONDS_PER_YEAR;
    if (all->count == 0 || !(years > 0))
        return CS_OK;
    cs_page_element(report->page, "h2", "Foreground and background");
    cs_page_note(report->page, "%d time slides give %.3g years of background, %s.", all->slides,
                 all->background_seconds / CS_SECONDS_PER_YEAR,
                 all->candidates[0].removed ? "from which the confident signals were removed"
                                            : "which includes the triggers of any signals");
    if (all->curve_count == 0) {
        cs_page_element(report->page, "p", "No triggers coincided in the slides.");
        return CS_OK;
    }
    CS_TRY(plot_counts_by_stat(report, all, years));
    return plot_counts_by_rate(report, all, years);
}
