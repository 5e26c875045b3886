/* Vetoed times, in the formats of io/time_spans.h. */
#ifndef CS_IO_VETO_FILE_H
#define CS_IO_VETO_FILE_H

#include "lib/coinc/singles.h"
#include "lib/options/table.h"

/* Takes the file's times out of what the detectors searched. `names` is --segment-name. */
cs_status cs_vetoes_apply(cs_pool *pool, const char *path, cs_texts names, cs_singles *detectors,
                          int count);

#endif
