/* The fitting factors that `bank verify` found. */
#include "io/report/sections.h"

enum { COLUMNS = 300, ROWS = 150, STEPS = 400 };

static cs_status plot_signals(cs_report *report, cs_axis factors) {
    const cs_coverage *coverage = &report->coverage;
    cs_axis masses = {INFINITY, -INFINITY, true};
    for (int64_t i = 0; i < coverage->count; i++)
        cs_axis_include(&masses, coverage->signals[i].chirp_mass);
    bool *drawn;
    CS_TRY(CS_HOST_ARRAY(&report->pool, drawn, COLUMNS * ROWS));
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_HALF, 320));
    FILE *script = report->plot.script;
    cs_plot_axis(&report->plot, "x", "chirp mass (solar masses)", &masses);
    cs_plot_axis(&report->plot, "y", "fitting factor", &factors);
    fputs("$signals << END\n", script);
    for (const cs_fitted_signal *at = coverage->signals; at < coverage->signals + coverage->count;
         at++) {
        const int column = cs_axis_cell(&masses, COLUMNS, at->chirp_mass);
        const int row = cs_axis_cell(&factors, ROWS, at->fitting_factor);
        if (column >= 0 && row >= 0 && !drawn[row * COLUMNS + column]) {
            drawn[row * COLUMNS + column] = true;
            fprintf(script, "%.9g %g\n", at->chirp_mass, at->fitting_factor);
        }
    }
    fprintf(script, "END\nplot $signals w points lt 2 pt 7 ps 0.3 not, %g lt 1 dt 2 not\n",
            coverage->min_match);
    return cs_plot_finish(&report->plot, report->page,
                          "Each signal's best match in the bank. The line is the minimal match.");
}

static cs_status plot_shares(cs_report *report, cs_axis factors) {
    const cs_coverage *coverage = &report->coverage;
    cs_axis shares = {1 / (double)coverage->count, 1, true};
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_HALF, 320));
    FILE *script = report->plot.script;
    cs_plot_axis(&report->plot, "x", "fitting factor", &factors);
    cs_plot_axis(&report->plot, "y", "share of signals below", &shares);
    int64_t counts[STEPS] = {0}, below = 0;
    for (int64_t i = 0; i < coverage->count; i++)
        counts[CS_MAX(cs_axis_cell(&factors, STEPS, coverage->signals[i].fitting_factor), 0)]++;
    fputs("$shares << END\n", script);
    for (int step = 0; step < STEPS; step++) {
        below += counts[step];
        if (below > 0)
            fprintf(script, "%g %g\n",
                    factors.least + (factors.most - factors.least) * (step + 1) / STEPS,
                    (double)below / (double)coverage->count);
    }
    fprintf(script,
            "END\nset arrow from %g, graph 0 to %g, graph 1 nohead lt 1 dt 2\n"
            "plot $shares w steps lt 2 lw 1.5 not\n",
            coverage->min_match, coverage->min_match);
    return cs_plot_finish(&report->plot, report->page, "How many signals fit worse than this.");
}

static cs_status write_table(cs_report *report) {
    const cs_coverage *coverage = &report->coverage;
    FILE *page = report->page;
    cs_coverage_row rows[CS_COVERAGE_BINS + 1];
    CS_TRY(cs_coverage_table(coverage, rows));
    cs_page_table_begin(page, NULL,
                        CS_HDF_NAME("<chirp mass|signals|at %.4g|at %.4g|worst|median|volume kept",
                                    coverage->min_match, cs_near_match(coverage->min_match)));
    for (const cs_coverage_row *row = rows; row <= rows + CS_COVERAGE_BINS; row++) {
        if (row->count == 0)
            continue;
        cs_page_row(page);
        cs_page_words(page, row->label);
        cs_page_cell(page, "%lld", (long long)row->count);
        cs_page_cell(page, "%.2f%%", 100 * row->reaching);
        cs_page_cell(page, "%.2f%%", 100 * row->nearly_reaching);
        cs_page_number(page, 4, row->worst);
        cs_page_number(page, 4, row->median);
        cs_page_cell(page, "%.1f%%", 100 * row->volume);
    }
    cs_page_table_end(page, NULL, 0);
    return CS_OK;
}

cs_status cs_report_coverage(cs_report *report) {
    const cs_coverage *coverage = &report->coverage;
    if (!report->coverage_file)
        return CS_OK;
    cs_axis factors = {cs_near_match(coverage->min_match), 1, false};
    for (int64_t i = 0; i < coverage->count; i++)
        cs_axis_include(&factors, coverage->signals[i].fitting_factor);
    cs_page_element(report->page, "h2", "Coverage of the bank");
    cs_page_note(report->page, "%lld signals, matched against %lld templates.",
                 (long long)coverage->count, (long long)coverage->bank_size);
    CS_TRY(plot_signals(report, factors));
    CS_TRY(plot_shares(report, factors));
    return write_table(report);
}
