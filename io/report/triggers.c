/* Each detector's triggers: against time, against chi-squared, and over the bank. */
#include "io/report/sections.h"

/* Cells across and up a figure, of which each gets one point at most. */
enum { ACROSS = 500, UP = 150, BANK_CELLS = 160 };

typedef struct {
    cs_axis x, y;
    double epoch;
    bool against_time; /* SNR against time; otherwise chi-squared against SNR */
} scatter;

static void locate(const scatter *s, const cs_single *single, double *x, double *y) {
    *x = s->against_time ? single->time - s->epoch : single->snr;
    *y = s->against_time ? single->snr : single->reduced_chisq;
}

/* Writes the data block $d<detector>, and returns its number of points. */
static int64_t write_points(cs_report *report, const scatter *s, int detector) {
    bool taken[ACROSS][UP] = {0};
    const cs_singles *singles = &report->triggers.detectors[detector];
    int64_t count = 0;
    fprintf(report->plot.script, "$d%d << END\n", detector);
    for (int64_t i = 0; i < singles->count; i++) {
        double x = 0, y = 0;
        locate(s, &singles->triggers[i], &x, &y);
        const int column = cs_axis_cell(&s->x, ACROSS, x), row = cs_axis_cell(&s->y, UP, y);
        if (column < 0 || row < 0 || taken[column][row])
            continue;
        taken[column][row] = true;
        fprintf(report->plot.script, "%.10g %.5g\n", x, y);
        count++;
    }
    fputs("END\n", report->plot.script);
    return count;
}

/* Starts a plot command, to which the caller adds a last curve. */
static void plot_points(cs_report *report, const scatter *s) {
    int64_t counts[CS_MAX_INPUT_DETECTORS] = {0};
    for (int d = 0; d < report->triggers.detector_count; d++)
        counts[d] = write_points(report, s, d);
    fputs("plot ", report->plot.script);
    for (int d = 0; d < report->triggers.detector_count; d++)
        if (counts[d] > 0)
            fprintf(report->plot.script,
                    "$d%d w points lt %d pt 7 ps 0.22 not, NaN w points lt %d pt 7 ps 0.7 t '%s', ",
                    d, d + 1, d + 1, report->triggers.detectors[d].detector);
}

static cs_status plot_snr_by_time(cs_report *report, cs_axis snrs) {
    scatter s = {.y = snrs, .against_time = true};
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 300));
    s.epoch = cs_report_time_axis(report, &s.x);
    cs_plot_axis(&report->plot, "y", "SNR", &s.y);
    plot_points(report, &s);
    fputs("NaN not\n", report->plot.script);
    return cs_plot_finish(&report->plot, report->page,
                          "SNR against time. A signal or a glitch excites many templates at once, "
                          "and makes a column.");
}

static cs_status plot_chisq_by_snr(cs_report *report, cs_axis snrs, cs_axis chisqs) {
    scatter s = {.x = snrs, .y = chisqs};
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 340));
    FILE *script = report->plot.script;
    cs_plot_axis(&report->plot, "x", "SNR", &s.x);
    cs_plot_axis(&report->plot, "y", "χ²/dof", &s.y);
    fputs("$levels << END\n", script);
    for (int level = 6; level <= 12; level += 2) {
        for (int step = 0; step <= UP; step++) {
            const double chisq = s.y.least * pow(s.y.most / s.y.least, (double)step / UP);
            fprintf(script, "%g %g\n", level / cs_reweighted_snr(1, (float)chisq), chisq);
        }
        fputc('\n', script);
    }
    fputs("END\n", script);
    plot_points(report, &s);
    fputs("$levels w lines lt 7 lw 0.6 dt 2 t 'reweighted SNR 6, 8, 10, 12'\n", script);
    return cs_plot_finish(&report->plot, report->page,
                          "Chi-squared against SNR. Signals in their own template stay near 1; "
                          "glitches rise.");
}

static void count_by_template(const cs_trigger_input *input, int detector, int64_t *counts) {
    const cs_singles *singles = &input->detectors[detector];
    const cs_template_summary *templ = NULL;
    for (int64_t i = 0; i < singles->count; i++) {
        if (!templ || templ->hash != singles->triggers[i].hash)
            templ = cs_trigger_input_template(input, singles->triggers[i].hash);
        if (templ)
            counts[templ - input->bank]++;
    }
}

typedef struct {
    double heavier, lighter;
    int64_t templates, triggers;
} bank_cell;

static cs_status gather_bank(cs_report *report, int detector, bank_cell *cells) {
    const cs_trigger_input *input = &report->triggers;
    const cs_template_summary *bank = input->bank;
    int64_t *counts = NULL;
    CS_TRY(CS_HOST_ARRAY(&report->pool, counts, input->bank_count));
    count_by_template(input, detector, counts);
    cs_axis x = {INFINITY, -INFINITY, true}, y = x;
    for (int64_t i = 0; i < input->bank_count; i++) {
        cs_axis_include(&x, fmax(bank[i].mass1, bank[i].mass2));
        cs_axis_include(&y, fmin(bank[i].mass1, bank[i].mass2));
    }
    cs_plot_axis(&report->plot, "x", "heavier mass (M☉)", &x);
    cs_plot_axis(&report->plot, "y", "lighter mass (M☉)", &y);
    for (int64_t i = 0; i < input->bank_count; i++) {
        const double heavier = fmax(bank[i].mass1, bank[i].mass2);
        const double lighter = fmin(bank[i].mass1, bank[i].mass2);
        const int column = cs_axis_cell(&x, BANK_CELLS, heavier);
        const int row = cs_axis_cell(&y, BANK_CELLS, lighter);
        if (column < 0 || row < 0)
            continue;
        bank_cell *cell = &cells[column * BANK_CELLS + row];
        *cell = (bank_cell){heavier, lighter, cell->templates + 1, cell->triggers + counts[i]};
    }
    cs_pool_drop(&report->pool, counts);
    return CS_OK;
}

static cs_status plot_bank(cs_report *report, int detector) {
    const cs_singles *singles = &report->triggers.detectors[detector];
    const double hours = cs_intervals_seconds(singles->searched) / 3600;
    bank_cell *cells = NULL;
    CS_TRY(CS_HOST_ARRAY(&report->pool, cells, BANK_CELLS * BANK_CELLS));
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_HALF, 380));
    CS_TRY(gather_bank(report, detector, cells));
    FILE *script = report->plot.script;
    cs_axis rates = {INFINITY, -INFINITY, true};
    fputs("$bank << END\n", script);
    for (const bank_cell *cell = cells; cell < cells + BANK_CELLS * BANK_CELLS; cell++)
        if (cell->templates > 0) {
            const double rate = (double)cell->triggers / (double)cell->templates / hours;
            fprintf(script, "%g %g %g\n", cell->heavier, cell->lighter, rate);
            cs_axis_include(&rates, rate);
        }
    fputs("END\n", script);
    cs_plot_axis(&report->plot, "cb", "triggers an hour", &rates);
    fprintf(
        script,
        "set cblabel offset 1\n"
        "set pointsize %g\nset title '%s' offset 0,-0.6\nplot $bank u 1:2 w points lt 9 pt 7 not, "
        "$bank u 1:($3 > 0 ? $2 : NaN):3 w points lc palette pt 7 not\n",
        report->triggers.bank_count < 1000 ? 0.7 : 0.3, singles->detector);
    return cs_plot_finish(&report->plot, report->page,
                          "The bank, coloured by each template's rate of triggers; grey has none.");
}

cs_status cs_report_triggers(cs_report *report) {
    const cs_trigger_input *input = &report->triggers;
    if (!report->has_trigger_files)
        return CS_OK;
    cs_page_element(report->page, "h2", "Triggers");
    cs_axis snrs = {INFINITY, -INFINITY, true}, chisqs = snrs;
    for (int d = 0; d < input->detector_count; d++)
        for (int64_t i = 0; i < input->detectors[d].count; i++) {
            cs_axis_include(&snrs, input->detectors[d].triggers[i].snr);
            cs_axis_include(&chisqs, input->detectors[d].triggers[i].reduced_chisq);
        }
    if (snrs.least > snrs.most) {
        cs_page_element(report->page, "p", "The search gave no triggers.");
        return CS_OK;
    }
    CS_TRY(plot_snr_by_time(report, snrs));
    if (chisqs.least <= chisqs.most)
        CS_TRY(plot_chisq_by_snr(report, snrs, chisqs));
    if (input->bank_count == 0)
        cs_page_note(report->page, "For trigger rates over the bank, add the bank to the files.");
    for (int d = 0; d < input->detector_count && input->bank_count > 0; d++)
        CS_TRY(plot_bank(report, d));
    return CS_OK;
}
