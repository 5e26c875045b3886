/* chirpsieve bench queue. Scanning is refining a list that has a place for every pair. */
#include "app/bench/harness.h"
#include "app/bench/workload.h"
#include "lib/filter/peak_reader.h"

typedef struct {
    cs_bench_options bench;
    const char *size;
    cs_reals rates;
} settings;

// clang-format off
static const cs_option table[] = {
    {.heading = "Rows"},
    {.name = "size", CS_FIELD(settings, size), .value_name = "NxDxT", .preset = CS_HEADLINE_SIZE,
     .help = "length x data x templates"},
    {.name = "rates", CS_FIELD(settings, rates), .value_name = "SHARE", .flags = CS_COMMAS,
     CS_BETWEEN(0, 1), .preset = "0 0.001 0.01 0.03 0.1 0.3 0.6 1",
     .help = "shares of the pairs that survive the screen"},
    CS_BENCH_OPTIONS(settings, "11"),
};
// clang-format on

enum { QUEUE, SCAN, STRATEGIES, MOST_RATES = 64, BISECTIONS = 14, TRIAL_PAIRS = 1 << 13 };
static const float highest_level = 16, peak_threshold = 5;

typedef struct {
    cs_bench *bench;
    cs_workload workload;
    cs_resident_workload resident;
    cs_cascade cascade;
    float *host_thresholds;
    cs_pair_list survivors;
    cs_peak_reader reader;
} workbench;

typedef struct {
    workbench *shop;
    int strategy;
    cs_filter_kernel *kernel;
    const float *thresholds;
    int32_t rows; /* of the next run */
    cs_bench_row *row;
} variant;

static cs_status screen_and_refine(void *context, int64_t begin, int64_t end,
                                   const cs_peak_list *list) {
    (void)begin;
    (void)end;
    const variant *way = context;
    const struct cs_filter_ops *ops = way->shop->bench->device->filter;
    cs_peak_job job = way->shop->resident.job;
    job.data_count = way->rows;
    cs_pair_list survivors = way->shop->survivors;
    if (way->strategy == SCAN)
        survivors.count = NULL;
    CS_TRY(ops->screen(way->kernel, &job, &survivors, list->counts));
    return ops->refine(way->kernel, &job, &survivors, list);
}

static cs_status run_rows(variant *way, int32_t rows) {
    way->rows = rows;
    const cs_peak_source source = {.find = screen_and_refine, .context = way};
    return cs_peak_reader_collect(&way->shop->reader, &source, 0, 1);
}

static cs_status run_variant(void *context) {
    variant *way = context;
    return run_rows(way, way->shop->workload.data_count);
}

static cs_status set_level(variant *way, float level) {
    workbench *shop = way->shop;
    for (int templ = 0; templ < shop->workload.template_count; templ++)
        shop->host_thresholds[templ] = level;
    CS_TRY(CS_UPLOAD_ARRAY(&shop->bench->pool, way->thresholds, shop->host_thresholds,
                           shop->workload.template_count));
    return shop->bench->device->filter->load(way->kernel, &shop->resident.templates, &shop->cascade,
                                             way->thresholds);
}

/* The screen's threshold at which this share of some of the pairs survives. */
static cs_status find_level(variant *way, double rate, float *level) {
    *level = rate == 0 ? highest_level : 0;
    cs_peak_job job = way->shop->resident.job;
    job.data_count = CS_MIN(job.data_count, cs_divide_up(TRIAL_PAIRS, job.template_count));
    for (int step = 1; rate > 0 && rate < 1 && step <= BISECTIONS; step++) {
        const float higher = *level + ldexpf(highest_level, -step);
        CS_TRY(set_level(way, higher));
        CS_TRY(run_rows(way, job.data_count));
        if ((double)way->shop->reader.counts->passed[0] >=
            rate * job.data_count * job.template_count)
            *level = higher;
    }
    return CS_OK;
}

static cs_status add_row(variant *way, const char *operation) {
    workbench *shop = way->shop;
    const cs_peak_reader *reader = &shop->reader;
    const double pairs = (double)shop->workload.data_count * shop->workload.template_count;
    double error = 0;
    CS_TRY(run_variant(way));
    CS_TRY(cs_workload_check_peaks(&shop->workload, reader->peaks, (int64_t)reader->counts->found,
                                   &error));
    CS_TRY(cs_bench_check(shop->bench, operation, error, CS_FILTER_TOLERANCE));
    const cs_bench_case bench_case = {.size = shop->workload.size,
                                      .operation = operation,
                                      .boundary = CS_BOUNDARY_READBACK,
                                      .items = pairs,
                                      .item = "pair",
                                      .run = run_variant,
                                      .context = way};
    CS_TRY(cs_bench_add(shop->bench, &bench_case, &way->row));
    cs_bench_note(way->row, "survivor_rate", (double)reader->counts->passed[0] / pairs);
    cs_bench_note(way->row, "peaks", (double)reader->counts->found);
    return CS_OK;
}

static cs_status add_rate(workbench *shop, double rate, variant ways[STRATEGIES]) {
    cs_device *device = shop->bench->device;
    float level = 0;
    double found[STRATEGIES];
    char name[64];
    for (int strategy = 0; strategy < STRATEGIES; strategy++) {
        variant *way = &ways[strategy];
        way->shop = shop;
        way->strategy = strategy;
        CS_TRY(device->filter->create(device, shop->resident.shape, &way->kernel));
        if (strategy == QUEUE)
            CS_TRY(find_level(way, rate, &level));
        CS_TRY(set_level(way, level));
        snprintf(name, sizeof name, "%s:%g", strategy == QUEUE ? "queue" : "scan", rate);
        CS_TRY(add_row(way, name));
        found[strategy] = (double)shop->reader.counts->found;
    }
    snprintf(name, sizeof name, "queue and scan find as many peaks at %g", rate);
    return cs_bench_check(shop->bench, name, fabs(found[QUEUE] - found[SCAN]), 0);
}

/* The shortest stage that can come first, so that the queue's own cost shows. */
static cs_status choose_stage(workbench *shop) {
    const cs_device *device = shop->bench->device;
    cs_screen_menu menu = {0};
    device->filter->menu(device, shop->resident.shape, &menu);
    float least_ns = INFINITY;
    for (int offer = 0; offer < menu.offer_count; offer++)
        if (menu.offers[offer].first_ns > 0 && menu.offers[offer].first_ns < least_ns) {
            least_ns = menu.offers[offer].first_ns;
            shop->cascade = (cs_cascade){.stage_count = 1, .stages = {menu.offers[offer].stage}};
        }
    if (shop->cascade.stage_count == 0)
        return cs_fail(CS_BAD_INPUT, "--size: %s has no screen for segments of %d points",
                       device->name, shop->workload.length);
    return CS_OK;
}

static cs_status measure_rates(workbench *shop, const settings *given,
                               variant (*ways)[STRATEGIES]) {
    cs_pool *pool = &shop->bench->pool;
    CS_TRY(cs_workload_parse(given->size, &shop->workload));
    CS_TRY(cs_workload_generate(&shop->workload, pool));
    CS_TRY(cs_workload_upload(&shop->workload, pool, &shop->resident));
    shop->resident.job.threshold = peak_threshold;
    CS_TRY(choose_stage(shop));
    CS_TRY(CS_HOST_ARRAY(pool, shop->host_thresholds, shop->workload.template_count));
    shop->survivors.capacity = shop->workload.data_count * shop->workload.template_count;
    CS_TRY(CS_DEVICE_ARRAY(pool, shop->survivors.pairs, shop->survivors.capacity));
    CS_TRY(CS_DEVICE_ARRAY(pool, shop->survivors.count, 1));
    CS_TRY(cs_peak_reader_reserve(&shop->reader, shop->survivors.capacity));
    for (int index = 0; index < given->rates.count; index++)
        CS_TRY(add_rate(shop, given->rates.items[index], ways[index]));
    CS_TRY(cs_bench_measure(shop->bench));
    for (int index = 0; index < given->rates.count; index++)
        cs_bench_note(ways[index][SCAN].row, "over_queue",
                      cs_bench_median(ways[index][SCAN].row) /
                          cs_bench_median(ways[index][QUEUE].row));
    return CS_OK;
}

static cs_status measure(cs_bench *bench) {
    const settings *given = bench->call->settings;
    if (given->rates.count > MOST_RATES)
        return cs_fail(CS_BAD_INPUT, "--rates: at most %d fit in one run", MOST_RATES);
    workbench shop = {.bench = bench, .reader = {.pool = &bench->pool}};
    variant ways[MOST_RATES][STRATEGIES] = {0};
    const cs_status status = measure_rates(&shop, given, ways);
    for (int index = 0; index < MOST_RATES; index++)
        for (int strategy = 0; strategy < STRATEGIES; strategy++)
            if (ways[index][strategy].kernel)
                bench->device->filter->destroy(ways[index][strategy].kernel);
    return status;
}

static cs_status run(const cs_invocation *call) {
    return cs_bench_run(call, &((const settings *)call->settings)->bench, "queue", measure);
}

const cs_command cs_bench_queue_command = {
    .name = "bench queue",
    .summary = "time a compacted queue of the screen's survivors against scanning all pairs",
    .description =
        "Sets one stage of the screen so that a given share of noise pairs survives, and "
        "times screen and refinement with the survivors compacted into a queue "
        "(queue:RATE) and found by scanning all pairs (scan:RATE).",
    .example = "chirpsieve bench queue --rates 0.01 0.1 --csv queue.csv",
    .options = {CS_OPTION_TABLE(table, settings)},
    .run = run};
