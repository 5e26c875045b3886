/* Candidate files, in HDF5 and as CSV. docs/coinc.md gives the layout. */
#ifndef CS_IO_CANDIDATE_FILE_H
#define CS_IO_CANDIDATE_FILE_H

#include "io/hdf.h"
#include "lib/coinc/candidates.h"

#define CS_CANDIDATE_FORMAT "candidates"
enum { CS_CANDIDATE_FORMAT_VERSION = 1 };

cs_status cs_candidates_write(cs_hdf *file, const cs_candidates *result);
cs_status cs_candidates_write_csv(const char *path, const cs_candidates *result);

/* `result` starts as {0}; the caller releases its pool, after a failure too. */
cs_status cs_candidates_read(const cs_hdf *file, cs_candidates *result);

#endif
