/* A line that is rewritten on a terminal; plain lines, now and then, anywhere else. */
#ifndef CS_APP_SEARCH_PROGRESS_H
#define CS_APP_SEARCH_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Work is in any one measure. The caller fills in the first group, then starts it. */
typedef struct {
    double total_work, work_done;
    int64_t total_units, units_done;

    bool on_terminal, line_is_open;
    double started, work_at_start, last_shown;
} cs_progress;

void cs_progress_start(cs_progress *progress);
void cs_progress_add_unit(cs_progress *progress, double work);
void cs_progress_end(cs_progress *progress);

#endif
