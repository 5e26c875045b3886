/* What the benchmarks share: interleaved rounds, their statistics, checks, and the report.
 *
 *     typedef struct { cs_bench_options bench; ... } settings;
 *     static const cs_option table[] = {..., CS_BENCH_OPTIONS(settings, "11")};
 *     static cs_status body(cs_bench *bench) {
 *         CS_TRY(cs_bench_check(bench, "snr", error, 1e-5));          // check, then time
 *         CS_TRY(cs_bench_add(bench, &(cs_bench_case){...}, &row));
 *         return cs_bench_measure(bench);
 *     }
 *     static cs_status run(const cs_invocation *call) {
 *         return cs_bench_run(call, &((settings *)call->settings)->bench, "name", body);
 *     } */
#ifndef CS_APP_BENCH_HARNESS_H
#define CS_APP_BENCH_HARNESS_H

#include "app/command.h"
#include "base/pool.h"
#include "io/bench_file.h"

typedef struct {
    int rounds;
    const char *json, *csv;
} cs_bench_options;

/* Rows for a table whose settings have a member `cs_bench_options bench`. */
// clang-format off
#define CS_BENCH_OPTIONS(settings_type, preset_rounds)                                             \
    {.heading = "Rounds and results"},                                                             \
    {.name = "rounds", CS_FIELD(settings_type, bench.rounds), CS_BETWEEN(1, 10000),                \
     .preset = (preset_rounds), .help = "times that each row is measured"},                        \
    {.name = "json", CS_FIELD(settings_type, bench.json), .flags = CS_PATH,                        \
     .help = "write medians, spreads, checks, settings and hardware"},                             \
    {.name = "csv", CS_FIELD(settings_type, bench.csv), .flags = CS_PATH,                          \
     .help = "write one row for each round"}
// clang-format on

typedef enum { CS_BOUNDARY_COMPUTED, CS_BOUNDARY_READBACK } cs_boundary;

/* One row of results. Its texts are copied. */
typedef struct {
    const char *size, *operation;
    cs_boundary boundary;
    cs_device *device; /* NULL: the bench's */
    bool shared;       /* on a GPU: mode gpu_shared, not gpu_copy */
    double items;      /* in one call, for the time an item */
    const char *item;  /* "pair", "sample", ... */
    /* One call; the harness waits for the device. Calls that are short are repeated within a round.
     * NULL: the benchmark does its own timing, and calls cs_bench_record. */
    cs_status (*run)(void *context);
    void *context;
} cs_bench_case;

typedef struct cs_bench_row cs_bench_row;

typedef struct {
    const cs_invocation *call;
    const cs_bench_options *options;
    cs_device *device; /* as the common options ask */
    cs_pool pool;      /* on that device; released at the end */
    json_t *report;
    cs_bench_row *unmeasured, **last;
} cs_bench;

/* Opens the device, runs `body`, prints the table and writes the files. */
cs_status cs_bench_run(const cs_invocation *call, const cs_bench_options *options, const char *name,
                       cs_status (*body)(cs_bench *bench));

cs_status cs_bench_add(cs_bench *bench, const cs_bench_case *bench_case, cs_bench_row **row);

/* Times the rows added since the last call: after a warm-up, each round runs each row in turn. */
cs_status cs_bench_measure(cs_bench *bench);

/* One round of a row that has no `run`. */
void cs_bench_record(cs_bench_row *row, double ms);

/* The median round so far, in ms. */
double cs_bench_median(const cs_bench_row *row);

/* Settings that were chosen and figures that were derived, for the row's `details`. */
void cs_bench_note(cs_bench_row *row, const char *name, double value);
void cs_bench_note_text(cs_bench_row *row, const char *name, const char *text);

/* Reports the row's rounds and details under the other boundary too, where the two are one. */
void cs_bench_both_boundaries(cs_bench_row *row);

/* Records a check, and fails unless error <= tolerance. */
cs_status cs_bench_check(cs_bench *bench, const char *name, double error, double tolerance);

#endif
