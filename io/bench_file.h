/* The results of a benchmark, as JSON; docs/benchmarks.md lists the fields. */
#ifndef CS_IO_BENCH_FILE_H
#define CS_IO_BENCH_FILE_H

#include <jansson.h>

#include "base/error.h"

enum { CS_BENCH_FORMAT_VERSION = 1 };
#define CS_BENCH_FORMAT "chirpsieve-bench"

cs_status cs_bench_file_write(const char *path, const json_t *report);

/* One row for each round of each of the report's results. */
cs_status cs_bench_file_write_csv(const char *path, const json_t *report);

/* Checks the format and its version. The caller releases *report, even on failure. */
cs_status cs_bench_file_read(const char *path, json_t **report);

/* "" where the object has no such text. */
const char *cs_json_text(const json_t *object, const char *key);

#endif
