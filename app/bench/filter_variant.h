/* One operation of `bench filter`, ready to run on one device. */
#ifndef CS_APP_BENCH_FILTER_VARIANT_H
#define CS_APP_BENCH_FILTER_VARIANT_H

#include "app/bench/harness.h"
#include "app/bench/workload.h"
#include "lib/filter/peak_reader.h"

typedef enum {
    CS_OPERATION_FFT,
    CS_OPERATION_FULL,
    CS_OPERATION_PEAK,
    CS_OPERATION_HIERARCHICAL
} cs_operation_kind;

typedef struct {
    cs_operation_kind kind;
    double snr, budget;
    char name[64];
} cs_operation;

/* What the variants on one device share. Series are too many to keep, so they go in turn through
 * buffers of `rows` series. */
typedef struct {
    cs_pool pool;
    cs_resident_workload resident;
    cs_peak_reader readers[2]; /* copied, and shared */
    struct cs_series_buffer {
        cs_complex *series;
        int64_t rows;
    } fft_input, output, host_output;
} cs_filter_rig;

typedef struct {
    cs_filter_rig *rig;
    const cs_operation *operation;
    cs_engine *engine;
    double setup_ms, refine_rate;
    int64_t reported, dismissed; /* of the injections */
} cs_filter_variant;

/* Where a variant's results go. */
typedef struct {
    cs_filter_variant *variant;
    cs_boundary boundary;
    bool shared;
} cs_filter_route;

/* `variant` has its rig and operation. Destroy its engine at the end, even after a failure. */
cs_status cs_filter_variant_prepare(cs_filter_variant *variant);

/* Allocates what the route needs, runs it once and measures its error against double precision. */
cs_status cs_filter_route_check(cs_filter_route *route, double *error);

/* For cs_bench_case: `context` is a route that has been checked. */
cs_status cs_filter_route_run(void *context);

/* Counts, for each hierarchical variant, how many of `injections` signals at its threshold the
 * unscreened filter reports, and how many of those the screen dismisses. The variants share a rig.
 */
cs_status cs_measure_dismissal(cs_filter_variant *variants, int count, int64_t injections);

#endif
