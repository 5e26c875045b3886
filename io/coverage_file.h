/* What `bank verify` writes: each signal with its fitting factor, in /signals. */
#ifndef CS_IO_COVERAGE_FILE_H
#define CS_IO_COVERAGE_FILE_H

#include "io/hdf.h"
#include "lib/placement/coverage.h"

#define CS_COVERAGE_FORMAT "coverage"
enum { CS_COVERAGE_FORMAT_VERSION = 1 };

/* All but the provenance. */
cs_status cs_coverage_write(cs_hdf *file, const cs_coverage *coverage);
cs_status cs_coverage_write_csv(const char *path, const cs_coverage *coverage);

bool cs_holds_coverage(const cs_hdf *file);
cs_status cs_coverage_read(const cs_hdf *file, cs_pool *pool, cs_coverage *coverage);

#endif
