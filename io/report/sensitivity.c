/* How far the search reached, against the false-alarm rate. */
#include "io/report/sections.h"

static cs_status plot_curve(cs_report *report, bool of_distance) {
    const cs_sensitivity *curve = &report->candidates.sensitivity;
    cs_axis rates = {INFINITY, -INFINITY, true}, values = {0, 0, false};
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_HALF, 320));
    FILE *script = report->plot.script;
    fputs("$curve << END\n", script);
    for (const cs_sensitivity_point *at = curve->points; at < curve->points + curve->count; at++) {
        const double value = of_distance ? at->distance : at->volume_time;
        const double error = of_distance ? at->distance_error : at->volume_time_error;
        fprintf(script, "%g %g %g\n", 1 / at->ifar_years, value, error);
        cs_axis_include(&rates, 1 / at->ifar_years);
        cs_axis_include(&values, 1.1 * (value + error));
    }
    fputs("END\n", script);
    cs_plot_axis(&report->plot, "x", "false alarms a year", &rates);
    cs_plot_axis(&report->plot, "y",
                 of_distance ? "sensitive distance (Mpc)" : "volume-time (Gpc³ years)", &values);
    fputs("plot $curve u 1:($2 - $3):($2 + $3) w filledcurves fs solid noborder lc '#cfe3f1' not, "
          "$curve w linespoints lt 2 lw 1.5 pt 7 ps 0.6 not\n",
          script);
    return cs_plot_finish(&report->plot, report->page,
                          of_distance ? "The radius of a sphere as large as the volume in which "
                                        "such signals are found, with its error."
                                      : "That volume, times the time searched.");
}

cs_status cs_report_sensitivity(cs_report *report) {
    const cs_sensitivity *curve = &report->candidates.sensitivity;
    FILE *page = report->page;
    if (!report->candidates.injections)
        return CS_OK;
    cs_page_element(page, "h2", "Sensitivity");
    if (curve->count == 0) {
        cs_page_note(page,
                     "It takes at least %d injections over a range of distances, and one found "
                     "at a false alarm an hour.",
                     CS_SENSITIVITY_LEAST_INJECTIONS);
        return CS_OK;
    }
    CS_TRY(plot_curve(report, true));
    CS_TRY(plot_curve(report, false));
    const char *summary = "As a table";
    cs_page_table_begin(page, summary,
                        "false alarms|found|distance (Mpc)|volume-time (Gpc³ years)|<");
    for (const cs_sensitivity_point *at = curve->points; at < curve->points + curve->count; at++) {
        char rate[CS_FALSE_ALARM_TEXT_SIZE];
        cs_false_alarm_text(&(cs_candidate){.ifar_years = at->ifar_years}, rate);
        cs_page_row(page);
        cs_page_cell(page, "%s", rate);
        cs_page_cell(page, "%lld", (long long)at->found);
        cs_page_cell(page, "%.4g ± %.2g", at->distance, at->distance_error);
        cs_page_cell(page, "%.3g ± %.2g", at->volume_time, at->volume_time_error);
        cs_page_words(page, at->is_bound ? "too low: inject further away" : "");
    }
    cs_page_table_end(page, summary, 0);
    return CS_OK;
}
