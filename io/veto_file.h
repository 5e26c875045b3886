/* Vetoed times: a text table of start and end, and optionally the detector that each row is for. */
#ifndef CS_IO_VETO_FILE_H
#define CS_IO_VETO_FILE_H

#include "lib/coinc/singles.h"

/* Takes the file's times out of what the detectors searched. */
cs_status cs_vetoes_apply(cs_pool *pool, const char *path, cs_singles *detectors, int count);

#endif
