/* A line that is rewritten on a terminal; plain lines, now and then, anywhere else. */
#ifndef CS_APP_SEARCH_PROGRESS_H
#define CS_APP_SEARCH_PROGRESS_H

#include "lib/pipeline/coordinator.h"

/* Starts as {0}. */
typedef struct {
    const char *verb; /* NULL: "searched" */
    bool on_terminal, line_is_open;
    double started, work_at_start, last_shown;
    int64_t units_done;
} cs_progress_line;

cs_progress_listener cs_progress_line_listener(cs_progress_line *line);

/* Safe at any time. */
void cs_progress_line_end(cs_progress_line *line);

#endif
