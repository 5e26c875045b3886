#include "app/bench/harness.h"

#include <stdlib.h>

#include "app/bench/summary.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/output_file.h"

/* A round lasts at least this long; and a call shorter than `cold` is first run untimed, because
 * the row before it has emptied the caches. */
static const double least_round_seconds = 2e-3, cold_seconds = 20e-3;

struct cs_bench_row {
    cs_bench_row *next;
    cs_bench_case is;
    json_t *result; /* the report owns it */
    double seconds; /* of a warm call */
};

cs_status cs_bench_add(cs_bench *bench, const cs_bench_case *bench_case, cs_bench_row **row) {
    cs_bench_row *added;
    CS_TRY(CS_HOST_ARRAY(&bench->pool, added, 1));
    added->is = *bench_case;
    const cs_device *device = added->is.device =
        bench_case->device ? bench_case->device : bench->device;
    const char *gpu_mode = bench_case->shared ? "gpu_shared" : "gpu_copy";
    added->result = json_pack(
        "{ss ss ss ss ss ss si sf ss s{} s[]}", "size", bench_case->size, "operation",
        bench_case->operation, "boundary",
        bench_case->boundary == CS_BOUNDARY_COMPUTED ? "computed" : "readback", "mode",
        device->kind == CS_DEVICE_GPU ? gpu_mode : "cpu", "device", device->name, "variant",
        device->variant, "threads", device->threads, "items", bench_case->items, "item",
        bench_case->item ? bench_case->item : "item", "details", "ms");
    if (json_array_append_new(json_object_get(bench->report, "results"), added->result) != 0)
        return cs_fail(CS_FAILED, "cannot record the row %s", bench_case->operation);
    if (bench_case->run) {
        *bench->last = added;
        bench->last = &added->next;
    }
    *row = added;
    return CS_OK;
}

static cs_status time_calls(const cs_bench_row *row, int calls, double *seconds_each) {
    const double start = cs_now();
    for (int call = 0; call < calls; call++) {
        CS_TRY(row->is.run(row->is.context));
        CS_TRY(cs_device_wait(row->is.device));
    }
    *seconds_each = (cs_now() - start) / calls;
    return CS_OK;
}

static cs_status time_round(cs_bench_row *row) {
    if (row->seconds < cold_seconds)
        CS_TRY(time_calls(row, 1, &row->seconds));
    const int calls = (int)ceil(least_round_seconds / fmax(row->seconds, 1e-6));
    CS_TRY(time_calls(row, calls, &row->seconds));
    cs_bench_record(row, 1e3 * row->seconds);
    return CS_OK;
}

cs_status cs_bench_measure(cs_bench *bench) {
    cs_bench_row *first = bench->unmeasured;
    bench->unmeasured = NULL;
    bench->last = &bench->unmeasured;
    double round_seconds = 0;
    for (cs_bench_row *row = first; row; row = row->next) {
        CS_TRY(time_calls(row, 1, &row->seconds));
        round_seconds += row->seconds;
    }
    if (round_seconds * bench->options->rounds > 5)
        cs_note("timing %d rounds of about %.1f s", bench->options->rounds, round_seconds);
    for (int round = 0; round < bench->options->rounds; round++)
        for (cs_bench_row *row = first; row; row = row->next)
            CS_TRY(time_round(row));
    return CS_OK;
}

void cs_bench_record(cs_bench_row *row, double ms) {
    json_array_append_new(json_object_get(row->result, "ms"), json_real(ms));
}

double cs_bench_median(const cs_bench_row *row) {
    return cs_rounds_quantile(json_object_get(row->result, "ms"), 0.5);
}

void cs_bench_note(cs_bench_row *row, const char *name, double value) {
    const bool whole = fabs(value) < 0x1p53 && value == floor(value);
    json_object_set_new(json_object_get(row->result, "details"), name,
                        whole ? json_integer((json_int_t)value) : json_real(value));
}

void cs_bench_note_text(cs_bench_row *row, const char *name, const char *text) {
    json_object_set_new(json_object_get(row->result, "details"), name, json_string(text));
}

void cs_bench_both_boundaries(cs_bench_row *row) {
    json_object_set_new(row->result, CS_BOTH_BOUNDARIES_KEY, json_true());
}

cs_status cs_bench_check(cs_bench *bench, const char *name, double error, double tolerance) {
    if (!(error <= tolerance))
        return cs_fail(CS_FAILED, "the check '%s' failed: %g against a tolerance of %g", name,
                       error, tolerance);
    json_array_append_new(json_object_get(bench->report, "checks"),
                          json_pack("{ss sf sf sb}", "name", name, "error", error, "tolerance",
                                    tolerance, "passed", true));
    return CS_OK;
}

static cs_status run_and_report(cs_bench *bench, const char *name,
                                cs_status (*body)(cs_bench *bench)) {
    const cs_bench_options *options = bench->options;
    CS_TRY(cs_output_check((const char *[]){options->json, options->csv}, 2, NULL, 0));
    CS_TRY(cs_device_open(&bench->call->device, &bench->device));
    bench->pool.device = bench->device;
    CS_TRY(cs_summary_start(name, bench->call->options, bench->device, &bench->report));
    CS_TRY(body(bench));
    cs_summary_finish(bench->report);
    if (options->json)
        CS_TRY(cs_bench_file_write(options->json, bench->report));
    return options->csv ? cs_bench_file_write_csv(options->csv, bench->report) : CS_OK;
}

cs_status cs_bench_run(const cs_invocation *call, const cs_bench_options *options, const char *name,
                       cs_status (*body)(cs_bench *bench)) {
    cs_bench bench = {.call = call, .options = options, .last = &bench.unmeasured};
    const cs_status status = run_and_report(&bench, name, body);
    json_decref(bench.report);
    cs_pool_release(&bench.pool);
    cs_device_close(bench.device);
    return status;
}
