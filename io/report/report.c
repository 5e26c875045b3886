/* The page from top to bottom: the summary, the sections, and where it all came from. */
#include "io/input_files.h"
#include "io/provenance.h"
#include "io/report/sections.h"
#include "lib/gps_time.h"
#include "lib/rank/campaign_result.h"

static cs_axis searched_span(const cs_report *report) {
    cs_axis span = {INFINITY, -INFINITY, false};
    for (int d = -1; d < report->triggers.detector_count; d++) {
        const cs_intervals set =
            d < 0 ? report->candidates.live : report->triggers.detectors[d].searched;
        if (set.count > 0) {
            cs_axis_include(&span, set.items[0].start);
            cs_axis_include(&span, set.items[set.count - 1].end);
        }
    }
    return span.least <= span.most ? span : (cs_axis){0};
}

double cs_report_time_axis(cs_report *report, cs_axis *axis) {
    const cs_axis span = searched_span(report);
    char label[64];
    snprintf(label, sizeof label, "seconds after GPS %.0f", floor(span.least));
    *axis = (cs_axis){0, span.most - floor(span.least), false};
    cs_plot_axis(&report->plot, "x", label, axis);
    return floor(span.least);
}

#define card(page, label, ...)                                                                     \
    (fputs("<div>", page), cs_page_element(page, "span", "%s", label),                             \
     cs_page_element(page, "b", __VA_ARGS__), fputs("</div>", page))

static void write_summary(const cs_report *report) {
    FILE *page = report->page;
    const cs_axis span = searched_span(report);
    char from[CS_UTC_TEXT_SIZE], to[CS_UTC_TEXT_SIZE], rate[CS_FALSE_ALARM_TEXT_SIZE];
    cs_gps_to_utc_text(span.least, from);
    cs_gps_to_utc_text(span.most, to);
    cs_page_note(page, "GPS %.0f to %.0f (%s to %s UTC)", span.least, span.most, from, to);
    fputs("<div class=cards>", page);
    if (report->candidates.count > 0) {
        const cs_candidate *best = report->candidates.candidates;
        cs_false_alarm_text(best, rate);
        card(page, "best candidate", "GPS %.2f", best->time);
        card(page, "its false-alarm rate", "%s", rate);
    }
    if (report->candidate_file)
        card(page, report->candidates.has_p_astro ? "time searched" : "coincident time", "%.0f s",
             cs_intervals_seconds(report->candidates.live));
    const cs_sensitivity_point *reach = cs_campaign_headline(&report->candidates);
    if (reach) {
        cs_false_alarm_text(&(cs_candidate){.ifar_years = reach->ifar_years}, rate);
        card(page, CS_HDF_NAME("sensitive distance, at %s", rate), "%.0f ± %.0f Mpc",
             reach->distance, reach->distance_error);
    }
    for (int d = 0; report->has_trigger_files && d < report->triggers.detector_count; d++) {
        const cs_singles *singles = &report->triggers.detectors[d];
        char label[64];
        snprintf(label, sizeof label, "%s triggers in %.0f s", singles->detector,
                 cs_intervals_seconds(singles->searched));
        card(page, label, "%lld", (long long)singles->count);
    }
    fputs("</div>\n", page);
}

static cs_status write_attributes(cs_report *report, const char *group) {
    const cs_hdf *file = &report->file;
    char **names = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_list(file, group, &report->pool, &names, &count));
    for (int64_t i = 0; i < CS_MIN(count, 2 * CS_PAGE_MAX_ROWS); i++) {
        const char *name = CS_HDF_NAME("%s%s", group, names[i]), *text = NULL;
        double number = 0;
        cs_page_row(report->page);
        cs_page_words(report->page, names[i]);
        if (cs_hdf_read_text(file, name, &report->pool, &text) == CS_OK)
            cs_page_words(report->page, text);
        else if (cs_hdf_read(file, name, CS_HDF_DOUBLE, 1, &number) == CS_OK)
            cs_page_element(report->page, "td class=words", "%.15g", number);
    }
    return CS_OK;
}

static cs_status write_provenance(cs_report *report, const char *path) {
    CS_TRY(cs_hdf_open(path, &report->file));
    if (cs_hdf_has(&report->file, "provenance/options")) {
        const char *summary = CS_HDF_NAME("How %s was made", path);
        cs_page_table_begin(report->page, summary, "<name|<value");
        CS_TRY(write_attributes(report, "provenance@"));
        CS_TRY(write_attributes(report, "provenance/options@"));
        cs_page_table_end(report->page, summary, 0);
    }
    cs_hdf_close(&report->file);
    return CS_OK;
}

static cs_status write_sources(cs_report *report) {
    FILE *page = report->page;
    const int count = report->request->file_count;
    cs_page_element(page, "h2", "Files");
    cs_page_table_begin(page, NULL, "<file|<read as|<detector");
    for (int i = 0; i < CS_MIN(count, CS_PAGE_MAX_ROWS); i++) {
        cs_page_row(page);
        cs_page_words(page, report->files[i].path);
        cs_page_words(page, report->files[i].kind);
        cs_page_words(page, report->files[i].detector ? report->files[i].detector : "");
    }
    cs_page_table_end(page, NULL, count - CS_PAGE_MAX_ROWS);
    for (int d = 0; report->has_trigger_files && d < report->triggers.detector_count; d++)
        CS_TRY(write_provenance(report, report->detectors[d].first_file));
    if (report->candidate_file)
        CS_TRY(write_provenance(report, report->candidate_file));
    if (report->coverage_file)
        CS_TRY(write_provenance(report, report->coverage_file));
    cs_page_note(page, "Made by chirpsieve %s (%s), with figures by gnuplot.", cs_program_version(),
                 cs_program_revision());
    return CS_OK;
}

static cs_status write_page(cs_report *report, cs_output_file *output) {
    static cs_status (*const sections[])(cs_report *) = {
        cs_report_candidates,  cs_report_close_ups, cs_report_background, cs_report_injections,
        cs_report_sensitivity, cs_report_triggers,  cs_report_data,       cs_report_coverage,
        cs_report_timing,      write_sources};
    const cs_report_request *request = report->request;
    CS_TRY(cs_output_check(&request->output, 1, request->files, request->file_count));
    CS_TRY(cs_plot_check(&report->plot));
    CS_TRY(cs_report_read(report));
    CS_TRY(cs_output_open(request->output, output));
    report->page = output->stream;
    cs_page_begin(report->page, request->title);
    if (report->triggers.detector_count > 0 || report->candidate_file) {
        write_summary(report);
        for (int i = 0; i < CS_COUNT_OF(sections); i++)
            CS_TRY(sections[i](report));
    } else {
        CS_TRY(cs_report_coverage(report));
        CS_TRY(write_sources(report));
    }
    cs_page_end(report->page);
    CS_TRY(cs_input_files_check_unchanged(request->files, request->file_count));
    return cs_output_commit(output);
}

cs_status cs_report_write(const cs_report_request *request, cs_device *device) {
    cs_report report = {.request = request, .pool.device = device};
    cs_output_file output = {0};
    const cs_status status = write_page(&report, &output);
    cs_output_discard(&output);
    cs_hdf_close(&report.file);
    cs_plot_close(&report.plot);
    for (int d = 0; d < CS_MAX_INPUT_DETECTORS; d++)
        cs_pool_release(&report.detectors[d].timing.pool);
    cs_pool_release(&report.candidates.pool);
    cs_pool_release(&report.triggers.pool);
    cs_pool_release(&report.pool);
    return status;
}
