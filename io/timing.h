/* Each rank's time by unit of work and stage: the /timing group, and the same as CSV. */
#ifndef CS_IO_TIMING_H
#define CS_IO_TIMING_H

#include "io/hdf.h"
#include "lib/pipeline/timing.h"

/* Both tidy the rows first. */
cs_status cs_timing_write(cs_hdf *file, cs_timing *timing);
cs_status cs_timing_write_csv(const char *path, cs_timing *timing);

/* Adds the rows of a file's /timing group, if it has one. */
cs_status cs_timing_read(const cs_hdf *file, cs_timing *timing);

#endif
