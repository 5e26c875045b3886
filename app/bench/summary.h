/* A benchmark's report: its circumstances, its statistics, and the table that is printed. */
#ifndef CS_APP_BENCH_SUMMARY_H
#define CS_APP_BENCH_SUMMARY_H

#include "app/options.h"
#include "io/bench_file.h"

#define CS_BOTH_BOUNDARIES_KEY "serves_both_boundaries"

cs_status cs_summary_start(const char *name, const cs_options *options, const cs_device *device,
                           json_t **report);

/* Adds each result's statistics, and prints them. */
void cs_summary_finish(json_t *report);

/* Of an array of numbers, interpolated; NaN if it is empty. */
double cs_rounds_quantile(const json_t *rounds, double share);

#endif
