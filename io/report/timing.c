/* Each rank's time by stage. */
#include <string.h>

#include "io/report/sections.h"

enum { MAX_RANKS = 1 << 20, MOST_NAMED_BARS = 32, MOST_BARS = 1024, STAGES = CS_STAGE_COUNT + 1 };

typedef struct {
    const char *detector;
    const cs_timing_row *first; /* NULL for a rank without rows */
    double seconds[STAGES], total;
} rank_time;

typedef struct {
    rank_time *items;
    int64_t count;
} rank_times;

static const char *stage_name(int stage) {
    return stage < CS_STAGE_COUNT ? cs_stage_name(stage) : "other";
}

static cs_status add_detector(cs_report *report, int detector, rank_times *all) {
    const cs_timing *timing = &report->detectors[detector].timing;
    const char *name =
        report->has_trigger_files ? report->triggers.detectors[detector].detector : "network";
    int64_t ranks = 0;
    for (const cs_timing_row *row = timing->rows; row < timing->rows + timing->count; row++) {
        if (row->rank < 0 || row->rank >= MAX_RANKS || !(row->ms >= 0 && isfinite(row->ms)))
            return cs_fail(CS_BAD_INPUT,
                           "the timing table of %s gives %g ms to rank %d, which no "
                           "search does",
                           name, row->ms, row->rank);
        ranks = CS_MAX(ranks, row->rank + 1);
    }
    CS_TRY(CS_GROW_HOST_ARRAY(&report->pool, all->items, all->count + ranks));
    rank_time *own = all->items + all->count;
    memset(own, 0, ranks * sizeof *own);
    for (const cs_timing_row *row = timing->rows; row < timing->rows + timing->count; row++) {
        rank_time *rank = &own[row->rank];
        rank->detector = name;
        rank->first = rank->first ? rank->first : row;
        rank->seconds[cs_timing_stage(row)] += row->ms / 1e3;
        rank->total += row->ms / 1e3;
    }
    for (int64_t i = 0; i < ranks; i++)
        if (own[i].first)
            all->items[all->count++] = own[i];
    return CS_OK;
}

static cs_status plot_ranks(cs_report *report, rank_times all) {
    const int bars = (int)CS_MIN(all.count, MOST_BARS);
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 95 + 22 * CS_MIN(bars, MOST_NAMED_BARS)));
    FILE *script = report->plot.script;
    double longest = 1e-3, totals[STAGES] = {0};
    fputs("$ranks << END\n", script);
    for (int i = 0; i < bars; i++) {
        const rank_time *rank = &all.items[i];
        if (i % cs_divide_up(bars, MOST_NAMED_BARS) == 0)
            fprintf(script, "%d \"%s rank %d\" 0", -i, rank->detector, rank->first->rank);
        else
            fprintf(script, "%d \"\" 0", -i);
        double end = 0;
        for (int stage = 0; stage < STAGES; stage++) {
            fprintf(script, " %g", end += rank->seconds[stage]);
            totals[stage] += rank->seconds[stage];
        }
        fputc('\n', script);
        longest = fmax(longest, end);
    }
    fprintf(script,
            "END\nset xlabel 'seconds'\nset ytics scale 0\nset grid noytics\n"
            "set style fill solid noborder\nplot [0:%g][%g:0.5] NaN not",
            1.02 * longest, 0.5 - bars);
    for (int stage = 0; stage < STAGES; stage++)
        if (totals[stage] > 0)
            fprintf(
                script,
                ", $ranks u 3:1:%d:%d:($1 - 0.36):($1 + 0.36):ytic(2) w boxxyerror lt %d t '%s'",
                stage + 3, stage + 4, stage + 1, stage_name(stage));
    fputc('\n', script);
    return cs_plot_finish(&report->plot, report->page,
                          "Each rank's time by stage. Reading and conditioning overlap the other "
                          "stages, so a bar can be longer than the run.");
}

static void list_ranks(FILE *page, rank_times all) {
    static const char summary[] = "Seconds by rank and stage";
    char headings[256] = "search|rank|<host|<device|total";
    for (int stage = 0; stage < CS_STAGE_COUNT; stage++)
        sprintf(headings + strlen(headings), "|%s", stage_name(stage));
    cs_page_table_begin(page, summary, headings);
    for (int64_t i = 0; i < CS_MIN(all.count, CS_PAGE_MAX_ROWS); i++) {
        const rank_time *rank = &all.items[i];
        cs_page_row(page);
        cs_page_cell(page, "%s", rank->detector);
        cs_page_cell(page, "%d", rank->first->rank);
        cs_page_words(page, rank->first->host);
        cs_page_words(page, rank->first->device);
        cs_page_number(page, 3, rank->total);
        for (int stage = 0; stage < CS_STAGE_COUNT; stage++)
            cs_page_number(page, 3, rank->seconds[stage]);
    }
    cs_page_table_end(page, summary, all.count - CS_PAGE_MAX_ROWS);
}

cs_status cs_report_timing(cs_report *report) {
    rank_times all = {0};
    for (int d = 0; d < report->triggers.detector_count; d++)
        if (report->detectors[d].timing.count > 0)
            CS_TRY(add_detector(report, d, &all));
    if (all.count == 0)
        return CS_OK;
    cs_page_element(report->page, "h2", "Run time");
    CS_TRY(plot_ranks(report, all));
    list_ranks(report->page, all);
    return CS_OK;
}
