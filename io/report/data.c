/* The data that was searched: its noise, and the time that was gated or skipped. */
#include <string.h>

#include "io/report/sections.h"

enum { TIME_CELLS = 2000, FREQUENCY_CELLS = 1200 };

/* Sets the axes from the part of each PSD that had weight in the search. */
static void frame_psds(cs_report *report, cs_axis *frequencies) {
    cs_axis amplitudes = {INFINITY, -INFINITY, true};
    *frequencies = amplitudes;
    for (int d = 0; d < report->triggers.detector_count; d++)
        for (int i = 0; i < report->detectors[d].psd_count; i++) {
            const cs_report_psd *psd = &report->detectors[d].psds[i];
            for (int64_t k = 0; k < psd->count; k++)
                if (psd->values[k] > 0) {
                    cs_axis_include(frequencies, psd->frequencies[k]);
                    cs_axis_include(&amplitudes, sqrt(psd->values[k]));
                }
        }
    amplitudes.most = fmin(amplitudes.most, 500 * amplitudes.least);
    cs_plot_axis(&report->plot, "x", "frequency (Hz)", frequencies);
    cs_plot_axis(&report->plot, "y", "strain / √Hz", &amplitudes);
}

/* The highest value in each cell, so that narrow lines stay. */
static void write_psd(FILE *script, const cs_report_psd *psd, const cs_axis *frequencies) {
    double highest = 0;
    for (int64_t k = 0; k < psd->count; k++) {
        highest = fmax(highest, psd->values[k]);
        if (k + 1 < psd->count &&
            cs_axis_cell(frequencies, FREQUENCY_CELLS, psd->frequencies[k]) ==
                cs_axis_cell(frequencies, FREQUENCY_CELLS, psd->frequencies[k + 1]))
            continue;
        if (highest > 0)
            fprintf(script, "%g %.4g\n", psd->frequencies[k], sqrt(highest));
        highest = 0;
    }
    fputc('\n', script);
}

static cs_status plot_psds(cs_report *report) {
    cs_axis frequencies;
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 320));
    frame_psds(report, &frequencies);
    FILE *script = report->plot.script;
    for (int d = 0; d < report->triggers.detector_count; d++) {
        fprintf(script, "$d%d << END\n", d);
        for (int i = 0; i < report->detectors[d].psd_count; i++)
            write_psd(script, &report->detectors[d].psds[i], &frequencies);
        fputs("END\n", script);
    }
    fputs("plot NaN not", script);
    for (int d = 0; d < report->triggers.detector_count; d++)
        if (report->detectors[d].psd_count > 0)
            fprintf(script, ", $d%d w lines lt %d lw 0.8 t '%s'", d, d + 1,
                    report->triggers.detectors[d].detector);
    fputc('\n', script);
    return cs_plot_finish(
        &report->plot, report->page,
        "The square root of the PSDs that the search used, or of a sample of them.");
}

typedef enum { NOTHING, SEARCHED, SKIPPED, GATED, COINCIDENT } state;

/* One row of the chart. Later marks cover earlier ones, and none is thinner than a cell. */
typedef struct {
    cs_axis axis;
    double epoch;
    state cells[TIME_CELLS];
} time_row;

static void mark(time_row *row, double start, double end, state what) {
    const int first =
        cs_axis_cell(&row->axis, TIME_CELLS, fmax(start - row->epoch, row->axis.least));
    const int last = cs_axis_cell(&row->axis, TIME_CELLS, fmin(end - row->epoch, row->axis.most));
    for (int cell = first; first >= 0 && cell <= last; cell++)
        row->cells[cell] = what;
}

static void mark_lost(time_row *row, const char *detector, const cs_lost_time *lost, int64_t count,
                      state what) {
    for (int64_t i = 0; i < count; i++)
        if (!strcmp(lost[i].detector, detector))
            mark(row, lost[i].start, lost[i].end, what);
}

/* The row after the detectors' is the coincident time. */
static void write_row(const cs_report *report, time_row row, int place) {
    const bool is_detector = place < report->triggers.detector_count;
    const cs_singles *singles = &report->triggers.detectors[is_detector ? place : 0];
    const cs_intervals covered = is_detector ? singles->searched : report->candidates.live;
    for (int64_t i = 0; i < covered.count; i++)
        mark(&row, covered.items[i].start, covered.items[i].end,
             is_detector ? SEARCHED : COINCIDENT);
    if (is_detector) {
        mark_lost(&row, singles->detector, report->skipped, report->skipped_count, SKIPPED);
        mark_lost(&row, singles->detector, report->gates, report->gate_count, GATED);
    }
    const double width = (row.axis.most - row.axis.least) / TIME_CELLS;
    for (int first = 0, end = 0; first < TIME_CELLS; first = end) {
        while (end < TIME_CELLS && row.cells[end] == row.cells[first])
            end++;
        fprintf(report->plot.script, "%.10g %.10g %d %d\n", row.axis.least + first * width,
                row.axis.least + end * width, -place, row.cells[first]);
    }
}

static cs_status plot_time(cs_report *report) {
    const int rows = report->triggers.detector_count + (report->candidate_file != NULL);
    time_row empty = {0};
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 90 + 28 * rows));
    empty.epoch = cs_report_time_axis(report, &empty.axis);
    FILE *script = report->plot.script;
    fputs("set ytics scale 0 (", script);
    for (int d = 0; d < report->triggers.detector_count; d++)
        fprintf(script, "'%s' %d, ", report->triggers.detectors[d].detector, -d);
    fprintf(script, "'network' %d)\n$time << END\n", -report->triggers.detector_count);
    for (int place = 0; place < rows; place++)
        write_row(report, empty, place);
    fprintf(script,
            "END\nset yrange [%g:0.5]\nunset grid\nset style fill solid noborder\n"
            "plot for [s=1:%d] $time u 1:($4 == s ? $3 : NaN):1:2:($3 - 0.33):($3 + 0.33) "
            "w boxxyerror lc rgb word('#9cc3e0 #e69f00 #c1272d #009e73', s) "
            "t word('searched skipped gated live', s)\n",
            0.5 - rows, report->candidate_file ? COINCIDENT : GATED);
    return cs_plot_finish(&report->plot, report->page,
                          "Time that was searched, skipped and gated.");
}

static void list_lost(FILE *page, const char *noun, const cs_lost_time *lost, int64_t count) {
    char summary[128];
    double seconds = 0;
    for (int64_t i = 0; i < count; i++)
        seconds += lost[i].end - lost[i].start;
    snprintf(summary, sizeof summary, "%s: %lld, of %g s in all", noun, (long long)count, seconds);
    if (count == 0) {
        cs_page_note(page, "%s: none.", noun);
        return;
    }
    cs_page_table_begin(page, summary, "<detector|GPS start|GPS end|<reason");
    for (int64_t i = 0; i < CS_MIN(count, CS_PAGE_MAX_ROWS); i++) {
        cs_page_row(page);
        cs_page_words(page, lost[i].detector);
        cs_page_number(page, 2, lost[i].start);
        cs_page_number(page, 2, lost[i].end);
        cs_page_words(page, lost[i].reason);
    }
    cs_page_table_end(page, summary, count - CS_PAGE_MAX_ROWS);
}

cs_status cs_report_data(cs_report *report) {
    if (report->triggers.detector_count == 0)
        return CS_OK;
    cs_page_element(report->page, "h2", "Data");
    int psds = 0;
    for (int d = 0; d < report->triggers.detector_count; d++)
        psds += report->detectors[d].psd_count;
    if (psds > 0)
        CS_TRY(plot_psds(report));
    else if (report->has_trigger_files)
        cs_page_note(report->page, "The trigger files record no PSD.");
    CS_TRY(plot_time(report));
    list_lost(report->page, "Gates", report->gates, report->gate_count);
    if (report->has_trigger_files)
        list_lost(report->page, "Skipped spans", report->skipped, report->skipped_count);
    return CS_OK;
}
