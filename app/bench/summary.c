#include "app/bench/summary.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "io/provenance.h"

static double load_average(void) {
    double load = 0;
    getloadavg(&load, 1);
    return load;
}

static json_t *describe_options(const cs_options *options) {
    json_t *described = json_object();
    int count;
    const cs_resolved_option *resolved = cs_options_resolved(options, &count);
    for (int index = 0; index < count; index++)
        json_object_set_new(described, resolved[index].name, json_string(resolved[index].value));
    return described;
}

cs_status cs_summary_start(const char *name, const cs_options *options, const cs_device *device,
                           json_t **report) {
    cs_device *cpu;
    CS_TRY(cs_device_open(&(cs_device_request){.kind = CS_DEVICE_CPU}, &cpu));
    json_t *hardware = json_pack("{ss ss si ss si}", "device", device->name, "variant",
                                 device->variant, "threads", device->threads, "cpu", cpu->name,
                                 "cpu_cores", (int)sysconf(_SC_NPROCESSORS_ONLN));
    cs_device_close(cpu);
    char date[32];
    struct tm utc;
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    *report = json_pack("{ss si ss ss ss ss so s{sf} so s[] s[]}", "format", CS_BENCH_FORMAT,
                        "format_version", CS_BENCH_FORMAT_VERSION, "benchmark", name, "version",
                        cs_program_version(), "revision", cs_program_revision(), "date", date,
                        "hardware", hardware, "load", "before", load_average(), "options",
                        describe_options(options), "checks", "results");
    return *report ? CS_OK : cs_fail(CS_FAILED, "out of memory");
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double cs_rounds_quantile(const json_t *rounds, double share) {
    const size_t count = json_array_size(rounds);
    double *sorted = count > 0 ? calloc(count + 1, sizeof *sorted) : NULL;
    if (!sorted)
        return NAN;
    for (size_t index = 0; index < count; index++)
        sorted[index] = json_number_value(json_array_get(rounds, index));
    qsort(sorted, count, sizeof *sorted, ascending);
    const double position = share * (double)(count - 1);
    const size_t below = (size_t)position;
    const double value = sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
    free(sorted);
    return value;
}

static void print_details(json_t *details) {
    const char *name;
    json_t *value;
    json_object_foreach(details, name, value) {
        if (json_is_string(value))
            printf(" %s=%s", name, json_string_value(value));
        else
            printf(json_is_integer(value) ? " %s=%.0f" : " %s=%.4g", name,
                   json_number_value(value));
    }
    putchar('\n');
}

static void summarise(json_t *result) {
    const json_t *rounds = json_object_get(result, "ms");
    const double median = cs_rounds_quantile(rounds, 0.5), low = cs_rounds_quantile(rounds, 0.1),
                 high = cs_rounds_quantile(rounds, 0.9);
    const double each = 1e6 * median / json_number_value(json_object_get(result, "items"));
    json_object_set_new(result, "median_ms", json_real(median));
    json_object_set_new(result, "p10_ms", json_real(low));
    json_object_set_new(result, "p90_ms", json_real(high));
    json_object_set_new(result, "ns_per_item", json_real(each));
    printf("%-14s %-25s %-8s %-10s %9.4g %9.4g %9.4g %9.4g ns/%s ", cs_json_text(result, "size"),
           cs_json_text(result, "operation"),
           json_object_get(result, CS_BOTH_BOUNDARIES_KEY) ? "both"
                                                           : cs_json_text(result, "boundary"),
           cs_json_text(result, "mode"), median, low, high, each, cs_json_text(result, "item"));
    print_details(json_object_get(result, "details"));
}

static json_t *at_other_boundary(json_t *result) {
    const bool computed = strcmp(cs_json_text(result, "boundary"), "computed") == 0;
    json_t *twin = json_copy(result);
    json_object_set_new(twin, "boundary", json_string(computed ? "readback" : "computed"));
    return twin;
}

void cs_summary_finish(json_t *report) {
    json_t *load = json_object_get(report, "load"), *results = json_object_get(report, "results");
    const json_t *hardware = json_object_get(report, "hardware");
    json_object_set_new(load, "after", json_real(load_average()));
    printf("%s (%s), %lld CPU threads, load %.1f, revision %s; %zu checks passed\n",
           cs_json_text(hardware, "device"), cs_json_text(hardware, "variant"),
           json_integer_value(json_object_get(hardware, "threads")),
           json_number_value(json_object_get(load, "before")), cs_program_revision(),
           json_array_size(json_object_get(report, "checks")));
    printf("%-14s %-25s %-8s %-10s %9s %9s %9s %9s\n", "size", "operation", "boundary", "mode",
           "median ms", "p10", "p90", "each");
    for (size_t index = 0; index < json_array_size(results); index++) {
        json_t *result = json_array_get(results, index);
        summarise(result);
        if (json_object_get(result, CS_BOTH_BOUNDARIES_KEY))
            json_array_insert_new(results, ++index, at_other_boundary(result));
    }
}
