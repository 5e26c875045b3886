#include "app/bank/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "app/ranks/stop_request.h"
#include "base/clock.h"
#include "base/log.h"

static void report(void *context, double share, int64_t count) {
    cs_placement_line *line = context;
    const double now = cs_now(), elapsed = now - line->started;
    const double pause = line->on_terminal ? 0.1 : fmin(fmax(elapsed / 10, 5), 300);
    if (share < 1 && now < line->last_shown + pause)
        return;
    line->last_shown = now;
    char text[96];
    snprintf(text, sizeof text, "placed %3.0f%% (%lld templates), in %.1f s", floor(100 * share),
             (long long)count, elapsed);
    if (line->line_is_open)
        fputs("\r\033[K", stderr);
    line->line_is_open = line->on_terminal && share < 1;
    if (line->line_is_open)
        fputs(text, stderr);
    else
        cs_note("%s", text);
}

static bool should_stop(void *context) {
    (void)context;
    return cs_stop_requested();
}

cs_placement_watcher cs_placement_line_start(cs_placement_line *line, bool is_shown) {
    *line = (cs_placement_line){isatty(STDERR_FILENO), false, cs_now(), cs_now()};
    return (cs_placement_watcher){is_shown ? report : NULL, should_stop, line};
}

void cs_placement_line_end(cs_placement_line *line) {
    if (line->line_is_open)
        fputc('\n', stderr);
    line->line_is_open = false;
}
