/* chirpsieve bench filter */
#include <stdlib.h>
#include <string.h>

#include "app/bench/filter_variant.h"
#include "base/text.h"
#include "io/output_file.h"

typedef struct {
    cs_bench_options bench;
    cs_texts operations, sizes, modes, boundaries;
    int64_t injections;
    const char *save_inputs;
} settings;

#define FIELD(member) CS_FIELD(settings, member)

// clang-format off
static const cs_option table[] = {
    {.heading = "Rows"},
    {.name = "operations", FIELD(operations), .value_name = "NAME", .flags = CS_COMMAS,
     .preset = "fft full peak hierarchical",
     .help = "fft, full, peak or hierarchical[:SNR[:BUDGET]]; what is left out of the last stands "
             "for SNR 5, 5.5, 5.75, 6 and 6.5, and for budgets 1e-2, 1e-3 and 1e-4"},
    {.name = "sizes", FIELD(sizes), .value_name = "NxDxT", .flags = CS_COMMAS,
     .preset = CS_HEADLINE_SIZE,
     .implied = "4096x1x1 4096x2x2 4096x4x4 4096x8x8 4096x16x16 4096x32x32 4096x64x64 "
                "4096x128x128 4096x256x256 " CS_HEADLINE_SIZE,
     .help = "length x data x templates; with no value, a sweep from one pair upwards"},
    {.name = "modes", FIELD(modes), .choices = "cpu|gpu_copy|gpu_shared", .flags = CS_COMMAS,
     .help = "how results reach the host; by default every way that --device allows"},
    {.name = "boundaries", FIELD(boundaries), .choices = "computed|readback", .flags = CS_COMMAS,
     .preset = "computed readback", .help = "where the clock stops"},
    {.name = "injections", FIELD(injections), CS_BETWEEN(0, 1e9),
     .help = "signals with which each hierarchical row's dismissal is measured; by default 20480 "
             "at the last size, and fewer where segments are longer than 4096"},
    {.name = "save-inputs", FIELD(save_inputs), .flags = CS_PATH,
     .help = "write the last size's inputs as `chirpsieve filter` reads them"},
    CS_BENCH_OPTIONS(settings, "11"),
};
// clang-format on

enum { MAX_OPERATIONS = 64, USUAL_INJECTIONS = 20480, CPU = 0, GPU = 1, DEVICES };

typedef struct {
    cs_bench *bench;
    const settings *settings;
    cs_operation operations[MAX_OPERATIONS];
    int operation_count;
    cs_device *devices[DEVICES]; /* NULL where no mode needs it */
} benchmark;

/* Everything that belongs to one size. */
typedef struct {
    cs_pool pool;
    cs_workload workload;
    int64_t injections;
    cs_filter_rig rigs[DEVICES];
    cs_filter_variant variants[DEVICES][MAX_OPERATIONS];
} trial;

static bool lists(cs_texts texts, const char *word) {
    for (int index = 0; index < texts.count; index++)
        if (strcmp(texts.items[index], word) == 0)
            return true;
    return false;
}

static bool wants_mode(const benchmark *run, const char *mode) {
    return run->settings->modes.count == 0 || lists(run->settings->modes, mode);
}

static cs_status add_operation(benchmark *run, cs_operation operation) {
    for (int index = 0; index < run->operation_count; index++)
        if (strcmp(run->operations[index].name, operation.name) == 0)
            return CS_OK;
    if (run->operation_count == MAX_OPERATIONS)
        return cs_fail(CS_BAD_INPUT, "--operations: at most %d fit in one run", MAX_OPERATIONS);
    run->operations[run->operation_count++] = operation;
    return CS_OK;
}

/* Replaces a list by the number after a colon, if there is one. */
static void narrow(const char **text, double *values, int *count) {
    char *end;
    if (**text != ':')
        return;
    values[0] = strtod(*text + 1, &end);
    *count = 1;
    *text = end > *text + 1 ? end : *text;
}

static cs_status parse_operation(benchmark *run, const char *text) {
    static const cs_operation plain[] = {{.kind = CS_OPERATION_FFT, .name = "fft"},
                                         {.kind = CS_OPERATION_FULL, .name = "full"},
                                         {.kind = CS_OPERATION_PEAK, .name = "peak"}};
    for (int index = 0; index < CS_COUNT_OF(plain); index++)
        if (strcasecmp(text, plain[index].name) == 0)
            return add_operation(run, plain[index]);
    double snrs[] = {5, 5.5, 5.75, 6, 6.5}, budgets[] = {1e-2, 1e-3, 1e-4};
    int snr_count = CS_COUNT_OF(snrs), budget_count = CS_COUNT_OF(budgets);
    const size_t stem = strlen("hierarchical");
    const char *rest = strncasecmp(text, "hierarchical", stem) == 0 ? text + stem : "?";
    narrow(&rest, snrs, &snr_count);
    narrow(&rest, budgets, &budget_count);
    if (*rest || !(snrs[0] > 0 && snrs[0] < 1e6 && budgets[0] >= 0 && budgets[0] < 1))
        return cs_fail(CS_BAD_INPUT,
                       "--operations: '%s' is not fft, full, peak or like hierarchical:5.5:0.001, "
                       "with an SNR above 0 and a budget below 1",
                       text);
    for (int index = 0; index < snr_count * budget_count; index++) {
        cs_operation operation = {CS_OPERATION_HIERARCHICAL, snrs[index / budget_count],
                                  budgets[index % budget_count], ""};
        snprintf(operation.name, sizeof operation.name, "hierarchical:%g:%g", operation.snr,
                 operation.budget);
        CS_TRY(add_operation(run, operation));
    }
    return CS_OK;
}

static void describe_screen(const cs_filter_variant *variant, cs_bench_row *row) {
    const cs_cascade *cascade = cs_engine_cascade(variant->engine);
    char text[96] = "none";
    for (int stage = 0, used = 0; stage < cascade->stage_count; stage++)
        used += snprintf(text + used, sizeof text - used, "%s%d/%d", stage ? ">" : "",
                         cascade->stages[stage].bins, cascade->stages[stage].length);
    cs_bench_note_text(row, "cascade", text);
    cs_bench_note(row, "first_bin", cascade->first_bin);
    cs_bench_note(row, "refine_rate", variant->refine_rate);
    cs_bench_note(row, "setup_ms", variant->setup_ms);
    if (variant->reported == 0)
        return;
    cs_bench_note(row, "dismissal", (double)variant->dismissed / variant->reported);
    cs_bench_note(row, "dismissed", (double)variant->dismissed);
    cs_bench_note(row, "reported", (double)variant->reported);
}

static cs_status add_row(benchmark *run, trial *size, cs_filter_route way, cs_bench_row **row) {
    const cs_filter_variant *variant = way.variant;
    const cs_workload *workload = &size->workload;
    cs_filter_route *route;
    CS_TRY(CS_HOST_ARRAY(&size->pool, route, 1));
    *route = way;
    double error;
    const char *name;
    CS_TRY(cs_filter_route_check(route, &error));
    CS_TRY(cs_text_format(&size->pool, &name, "%s %s on %s%s, %s, against double precision",
                          workload->size, variant->operation->name, variant->rig->pool.device->name,
                          way.shared ? " (shared)" : "", way.boundary ? "readback" : "computed"));
    CS_TRY(cs_bench_check(run->bench, name, error, CS_FILTER_TOLERANCE));
    const cs_bench_case bench_case = {.size = workload->size,
                                      .operation = variant->operation->name,
                                      .boundary = way.boundary,
                                      .device = variant->rig->pool.device,
                                      .shared = way.shared,
                                      .items =
                                          (double)workload->data_count * workload->template_count,
                                      .item = "pair",
                                      .run = cs_filter_route_run,
                                      .context = route};
    CS_TRY(cs_bench_add(run->bench, &bench_case, row));
    if (variant->operation->kind == CS_OPERATION_HIERARCHICAL)
        describe_screen(variant, *row);
    return CS_OK;
}

static cs_status add_rows(benchmark *run, trial *size, cs_filter_variant *variant) {
    const bool wanted[] = {lists(run->settings->boundaries, "computed"),
                           lists(run->settings->boundaries, "readback")};
    cs_bench_row *row;
    if (variant->rig->pool.device->kind == CS_DEVICE_CPU) {
        const cs_boundary boundary = wanted[0] ? CS_BOUNDARY_COMPUTED : CS_BOUNDARY_READBACK;
        CS_TRY(add_row(run, size, (cs_filter_route){variant, boundary, false}, &row));
        if (wanted[0] && wanted[1])
            cs_bench_both_boundaries(row);
        return CS_OK;
    }
    for (int shared = 0; shared < 2; shared++)
        for (cs_boundary boundary = 0; boundary < 2; boundary++)
            if (wanted[boundary] && wants_mode(run, shared ? "gpu_shared" : "gpu_copy"))
                CS_TRY(add_row(run, size, (cs_filter_route){variant, boundary, shared}, &row));
    return CS_OK;
}

/* Fails where so many losses would be more than five standard deviations over the budget. */
static cs_status check_budget(benchmark *run, trial *size, const cs_filter_variant *variant) {
    if (variant->reported == 0)
        return CS_OK;
    const double expected = variant->operation->budget * variant->reported;
    const char *name;
    CS_TRY(cs_text_format(&size->pool, &name, "%s %s on %s, injections dismissed",
                          size->workload.size, variant->operation->name,
                          variant->rig->pool.device->name));
    return cs_bench_check(run->bench, name, (double)variant->dismissed,
                          expected + 5 * sqrt(expected) + 3);
}

static cs_status add_device(benchmark *run, trial *size, int device) {
    cs_filter_rig *rig = &size->rigs[device];
    cs_filter_variant *variants = size->variants[device];
    *rig = (cs_filter_rig){
        .pool = {.device = run->devices[device]},
        .readers = {{.pool = &rig->pool}, {.pool = &rig->pool, .route = CS_PEAKS_SHARED}}};
    CS_TRY(cs_workload_upload(&size->workload, &rig->pool, &rig->resident));
    for (int index = 0; index < run->operation_count; index++) {
        variants[index] = (cs_filter_variant){.rig = rig, .operation = &run->operations[index]};
        CS_TRY(cs_filter_variant_prepare(&variants[index]));
    }
    CS_TRY(cs_measure_dismissal(variants, run->operation_count, size->injections));
    for (int index = 0; index < run->operation_count; index++) {
        CS_TRY(check_budget(run, size, &variants[index]));
        CS_TRY(add_rows(run, size, &variants[index]));
    }
    return CS_OK;
}

static cs_status measure_size(benchmark *run, trial *size, bool last) {
    CS_TRY(cs_workload_generate(&size->workload, &size->pool));
    if (last && run->settings->save_inputs)
        CS_TRY(cs_workload_save(&size->workload, run->settings->save_inputs));
    size->injections = run->settings->injections;
    if (last && !cs_option_given(run->bench->call->options, "injections"))
        size->injections = USUAL_INJECTIONS / CS_MAX(1, size->workload.length / 4096);
    for (int device = 0; device < DEVICES; device++)
        if (run->devices[device])
            CS_TRY(add_device(run, size, device));
    return cs_bench_measure(run->bench);
}

static cs_status measure_sizes(benchmark *run) {
    const cs_texts sizes = run->settings->sizes;
    cs_workload *workloads;
    CS_TRY(CS_HOST_ARRAY(&run->bench->pool, workloads, sizes.count));
    for (int index = 0; index < sizes.count; index++)
        CS_TRY(cs_workload_parse(sizes.items[index], &workloads[index]));
    for (int index = 0; index < sizes.count; index++) {
        trial size = {.workload = workloads[index]};
        const cs_status status = measure_size(run, &size, index == sizes.count - 1);
        for (int device = 0; device < DEVICES; device++) {
            for (int operation = 0; operation < run->operation_count; operation++)
                cs_engine_destroy(size.variants[device][operation].engine);
            cs_pool_release(&size.rigs[device].pool);
        }
        cs_pool_release(&size.pool);
        CS_TRY(status);
    }
    return CS_OK;
}

static cs_status choose_devices(benchmark *run) {
    cs_device *own = run->bench->device;
    cs_device_request request = run->bench->call->device;
    const cs_texts modes = run->settings->modes;
    if (own->kind == CS_DEVICE_CPU) {
        run->devices[CPU] = own;
        return lists(modes, "gpu_copy") || lists(modes, "gpu_shared")
                   ? cs_fail(CS_BAD_INPUT, "--modes: gpu_copy and gpu_shared need a GPU")
                   : CS_OK;
    }
    if (wants_mode(run, "gpu_copy") || wants_mode(run, "gpu_shared"))
        run->devices[GPU] = own;
    if (modes.count > 0 ? !lists(modes, "cpu") : request.kind == CS_DEVICE_GPU)
        return CS_OK;
    request.kind = CS_DEVICE_CPU;
    return cs_device_open(&request, &run->devices[CPU]);
}

static cs_status measure(cs_bench *bench) {
    benchmark run = {.bench = bench, .settings = bench->call->settings};
    CS_TRY(cs_output_check(
        (const char *[]){run.settings->save_inputs, bench->options->json, bench->options->csv}, 3,
        NULL, 0));
    for (int index = 0; index < run.settings->operations.count; index++)
        CS_TRY(parse_operation(&run, run.settings->operations.items[index]));
    CS_TRY(choose_devices(&run));
    const cs_status status = measure_sizes(&run);
    if (run.devices[CPU] != bench->device)
        cs_device_close(run.devices[CPU]);
    return status;
}

static cs_status run(const cs_invocation *call) {
    return cs_bench_run(call, &((const settings *)call->settings)->bench, "filter", measure);
}

const cs_command cs_bench_filter_command = {
    .name = "bench filter",
    .summary = "time the filter engine against the bare library FFT",
    .description = "Times warm calls of the filter engine on resident spectra of Gaussian noise, "
                   "with all lags and one peak a pair. Each row is first checked against double "
                   "precision, and the rows' rounds are interleaved.",
    .example = "chirpsieve bench filter --operations fft peak hierarchical:5.5 --json after.json",
    .options = {CS_OPTION_TABLE(table, settings)},
    .run = run};
