#include "app/search/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

void cs_progress_start(cs_progress *progress) {
    progress->on_terminal = isatty(STDERR_FILENO);
    progress->started = cs_now();
    progress->last_shown = -INFINITY;
    progress->work_at_start = progress->work_done;
}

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
static double pause_between_lines(const cs_progress *progress, double elapsed) {
    return progress->on_terminal ? 0.1 : fmin(fmax(elapsed / 10, 5), 300);
}

void cs_progress_add_unit(cs_progress *progress, double work) {
    progress->work_done += work;
    const bool is_last = ++progress->units_done == progress->total_units;
    const double now = cs_now(), elapsed = now - progress->started;
    if (!is_last && now < progress->last_shown + pause_between_lines(progress, elapsed))
        return;
    progress->last_shown = now;
    const double rate = (progress->work_done - progress->work_at_start) / elapsed;
    char duration[64], line[160];
    describe_duration(is_last ? elapsed : (progress->total_work - progress->work_done) / rate,
                      duration, sizeof duration);
    snprintf(line, sizeof line, "searched %3.0f%% (%lld of %lld units), %s %s%s",
             floor(100 * progress->work_done / progress->total_work),
             (long long)progress->units_done, (long long)progress->total_units,
             is_last ? "in" : "about", duration, is_last ? "" : " left");
    progress->line_is_open = progress->on_terminal && !is_last;
    if (progress->line_is_open)
        fprintf(stderr, "\r\033[K%s", line);
    else
        cs_note("%s", line);
}

void cs_progress_end(cs_progress *progress) {
    if (progress->line_is_open)
        fputc('\n', stderr);
    progress->line_is_open = false;
}
