/* A placement's progress: a line that is rewritten on a terminal, or else one every few seconds. */
#ifndef CS_APP_BANK_PROGRESS_H
#define CS_APP_BANK_PROGRESS_H

#include "lib/placement/place.h"

typedef struct {
    bool on_terminal, line_is_open;
    double started, last_shown;
} cs_placement_line;

/* The watcher also passes on a request to stop, if the command listens for those. */
cs_placement_watcher cs_placement_line_start(cs_placement_line *line, bool is_shown);

/* Safe at any time. */
void cs_placement_line_end(cs_placement_line *line);

#endif
