/* chirpsieve bench conditioning */
#include "app/bench/conditioning_steps.h"
#include "app/bench/harness.h"
#include "base/random.h"
#include "base/text.h"

typedef struct {
    cs_reals durations;
    cs_bench_options bench;
} settings;

static const cs_option table[] = {
    {.name = "durations",
     CS_FIELD(settings, durations),
     .value_name = "S",
     CS_BETWEEN(32, 8192),
     .preset = "32 256 2048",
     .help = "whole seconds of noise at 4096 Hz"},
    CS_BENCH_OPTIONS(settings, "5"),
};

/* Results are checked against the portable CPU kernels, which are not timed. */
enum { REFERENCE, CPU, GPU, DEVICE_COUNT };

typedef struct {
    cs_conditioning_rig rig;
    const cs_conditioning_step *step;
    char *copy; /* of the result, on the host */
} contender;

typedef struct {
    cs_bench *bench;
    cs_pool pool; /* for one duration */
    cs_device *devices[DEVICE_COUNT];
    contender contenders[DEVICE_COUNT];
} benchmark;

static cs_status compute(void *context) {
    contender *c = context;
    return c->step->run(&c->rig);
}

static cs_status compute_and_read_back(void *context) {
    contender *c = context;
    const cs_step_result *result = &c->rig.result;
    CS_TRY(compute(c));
    if (result->on_host)
        return CS_OK;
    const size_t bytes =
        result->count * (result->kind == CS_RESULT_FLOATS ? sizeof(float) : sizeof(double));
    CS_TRY(CS_GROW_HOST_ARRAY(&c->rig.work.pool, c->copy, bytes));
    return cs_download(c->rig.work.pool.device, c->copy, result->values, bytes);
}

static double value_of(const contender *c, int64_t i) {
    const cs_step_result *result = &c->rig.result;
    const void *values = result->on_host ? result->values : c->copy;
    if (result->kind == CS_RESULT_PEAKS)
        return (double)((const int64_t *)values)[i];
    return result->kind == CS_RESULT_FLOATS ? ((const float *)values)[i]
                                            : ((const double *)values)[i];
}

/* The largest difference, over the largest value. */
static double disagreement(const contender *tried, const contender *reference) {
    if (tried->rig.result.count != reference->rig.result.count)
        return INFINITY;
    double worst = 0, largest = 0;
    for (int64_t i = 0; i < reference->rig.result.count; i++) {
        const double expected = value_of(reference, i), error = fabs(value_of(tried, i) - expected);
        if (isnan(error))
            return INFINITY;
        worst = fmax(worst, error);
        largest = fmax(largest, fabs(expected));
    }
    return worst > 0 ? worst / largest : 0;
}

static cs_status add_rows(benchmark *run, contender *c, cs_device *device) {
    const long long samples = c->rig.input.count / c->step->input_share;
    cs_bench_case timed = {.operation = c->step->name,
                           .device = device,
                           .items = (double)samples,
                           .item = "sample",
                           .run = compute,
                           .context = c};
    const char *check = NULL;
    CS_TRY(cs_text_format(&run->pool, &timed.size, "%lld", samples));
    CS_TRY(cs_text_format(&run->pool, &check, "%s %s %s", timed.size, timed.operation,
                          device->variant));
    CS_TRY(cs_bench_check(run->bench, check, disagreement(c, &run->contenders[REFERENCE]),
                          c->step->tolerance));
    cs_bench_row *row = NULL;
    CS_TRY(cs_bench_add(run->bench, &timed, &row));
    if (device->kind == CS_DEVICE_CPU || c->rig.result.on_host) {
        cs_bench_both_boundaries(row);
        return CS_OK;
    }
    timed.boundary = CS_BOUNDARY_READBACK;
    timed.run = compute_and_read_back;
    return cs_bench_add(run->bench, &timed, &row);
}

static cs_status measure_duration(benchmark *run, int seconds) {
    const int64_t count = (int64_t)seconds * CS_RIG_RATE;
    double *noise = NULL;
    CS_TRY(CS_HOST_ARRAY(&run->pool, noise, count));
    cs_random random = cs_random_stream(1, 0);
    for (int64_t i = 0; i < count; i += 2)
        cs_random_normals(&random, noise + i);
    noise[count / 3] = 8; /* so that there is always a peak to find */
    for (int d = 0; d < DEVICE_COUNT && run->devices[d]; d++)
        CS_TRY(cs_rig_prepare(&run->contenders[d].rig, run->devices[d], noise, seconds));
    for (int s = 0; s < cs_conditioning_step_count; s++) {
        for (int d = 0; d < DEVICE_COUNT && run->devices[d]; d++) {
            contender *c = &run->contenders[d];
            c->step = &cs_conditioning_steps[s];
            CS_TRY(compute_and_read_back(c));
            if (d != REFERENCE)
                CS_TRY(add_rows(run, c, run->devices[d]));
        }
        CS_TRY(cs_bench_measure(run->bench));
    }
    return CS_OK;
}

static cs_status measure_durations(benchmark *run) {
    cs_bench *bench = run->bench;
    const cs_reals durations = ((const settings *)bench->call->settings)->durations;
    cs_device_request request = bench->call->device;
    request.kind = CS_DEVICE_CPU;
    CS_TRY(cs_device_open(&request, &run->devices[CPU]));
    request.simd = CS_SIMD_PORTABLE;
    CS_TRY(cs_device_open(&request, &run->devices[REFERENCE]));
    run->devices[GPU] = bench->device->kind == CS_DEVICE_GPU ? bench->device : NULL;
    cs_status status = CS_OK;
    for (int i = 0; i < durations.count && status == CS_OK; i++) {
        status = measure_duration(run, (int)durations.items[i]);
        for (int d = 0; d < DEVICE_COUNT; d++) {
            cs_rig_release(&run->contenders[d].rig);
            run->contenders[d].copy = NULL;
        }
        cs_pool_release(&run->pool);
    }
    return status;
}

static cs_status measure(cs_bench *bench) {
    benchmark run = {.bench = bench};
    const cs_status status = measure_durations(&run);
    cs_device_close(run.devices[CPU]);
    cs_device_close(run.devices[REFERENCE]);
    return status;
}

static cs_status run(const cs_invocation *call) {
    return cs_bench_run(call, &((const settings *)call->settings)->bench, "conditioning", measure);
}

const cs_command cs_bench_conditioning_command = {
    .name = "bench conditioning",
    .summary = "time each step of strain conditioning on the CPU and the GPU",
    .description =
        "Times windows, FIR design, FIR and IIR filtering, resampling, Welch's PSD, the "
        "spectrogram, whitening, peak finding and a whole chunk, on the CPU and on a GPU "
        "if there is one. A row's size is in samples. Each is first checked against the "
        "portable CPU kernels.",
    .example = "chirpsieve bench conditioning --durations 256 4096 --csv conditioning.csv",
    .options = {CS_OPTION_TABLE(table, settings)},
    .run = run};
