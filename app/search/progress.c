#include "app/search/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

static void describe_duration(double seconds, char *text, size_t size) {
    const long long whole = llround(seconds);
    if (whole < 10)
        snprintf(text, size, "%.1f s", seconds);
    else if (whole < 100)
        snprintf(text, size, "%lld s", whole);
    else if (whole < 3600)
        snprintf(text, size, "%lld min %02lld s", whole / 60, whole % 60);
    else
        snprintf(text, size, "%lld h %02lld min", whole / 3600, whole % 3600 / 60);
}

/* A log gets a line every 5 s at first, and in a long job every 5 min. */
static double pause_between_lines(const cs_progress_line *line, double elapsed) {
    return line->on_terminal ? 0.1 : fmin(fmax(elapsed / 10, 5), 300);
}

static void show(cs_progress_line *line, const cs_progress *progress) {
    const bool is_last = progress->units_done == progress->total_units;
    const double now = cs_now(), elapsed = now - line->started;
    if (!is_last && now < line->last_shown + pause_between_lines(line, elapsed))
        return;
    line->last_shown = now;
    const double rate = (progress->work_done - line->work_at_start) / elapsed;
    char duration[64], text[160];
    describe_duration(is_last ? elapsed : (progress->total_work - progress->work_done) / rate,
                      duration, sizeof duration);
    snprintf(text, sizeof text, "%s %3.0f%% (%lld of %lld units), %s %s%s",
             line->verb ? line->verb : "searched",
             floor(100 * progress->work_done / progress->total_work),
             (long long)progress->units_done, (long long)progress->total_units,
             is_last ? "in" : "about", duration, is_last ? "" : " left");
    line->line_is_open = line->on_terminal && !is_last;
    if (line->line_is_open)
        fprintf(stderr, "\r\033[K%s", text);
    else
        cs_note("%s", text);
}

static void report(void *context, const cs_progress *progress) {
    cs_progress_line *line = context;
    if (line->started > 0)
        show(line, progress);
    else
        *line = (cs_progress_line){.verb = line->verb,
                                   .on_terminal = isatty(STDERR_FILENO),
                                   .started = cs_now(),
                                   .work_at_start = progress->work_done,
                                   .last_shown = -INFINITY};
    line->units_done = progress->units_done;
}

cs_progress_listener cs_progress_line_listener(cs_progress_line *line) {
    return (cs_progress_listener){report, line};
}

void cs_progress_line_end(cs_progress_line *line) {
    if (line->line_is_open)
        fputc('\n', stderr);
    line->line_is_open = false;
}
