/* chirpsieve compare: two benchmark reports, row by row. */
#include <string.h>

#include "app/command.h"
#include "base/log.h"
#include "io/bench_file.h"

typedef struct {
    const char *before, *after;
    double least_change;
} settings;

// clang-format off
static const cs_option table[] = {
    {.name = "before", .value_name = "A.json", CS_FIELD(settings, before),
     .flags = CS_POSITIONAL | CS_REQUIRED | CS_PATH, .help = "the results before a change"},
    {.name = "after", .value_name = "B.json", CS_FIELD(settings, after),
     .flags = CS_POSITIONAL | CS_REQUIRED | CS_PATH, .help = "the results after it"},
    {.heading = "Options"},
    {.name = "least-change", CS_FIELD(settings, least_change), .value_name = "SHARE",
     CS_BETWEEN(0, 1), .preset = "0.02",
     .help = "smaller changes count as noise, however steady the rounds"},
};
// clang-format on

enum { FEWEST_ROUNDS = 3, MOST_ROWS = 10000 };

static double number(const json_t *result, const char *key) {
    return json_number_value(json_object_get(result, key));
}

static const json_t *find_partner(const json_t *report, const json_t *result) {
    static const char *const keys[] = {"size", "operation", "boundary", "mode"};
    size_t index;
    const json_t *other;
    json_array_foreach(json_object_get(report, "results"), index, other) {
        bool same = true;
        for (int key = 0; same && key < CS_COUNT_OF(keys); key++)
            same = strcmp(cs_json_text(result, keys[key]), cs_json_text(other, keys[key])) == 0;
        if (same)
            return other;
    }
    return NULL;
}

static cs_status read_report(const char *path, json_t **report) {
    CS_TRY(cs_bench_file_read(path, report));
    const json_t *results = json_object_get(*report, "results"), *result;
    if (json_array_size(results) > MOST_ROWS)
        return cs_fail(CS_BAD_INPUT, "%s has more than %d results", path, MOST_ROWS);
    size_t index;
    json_array_foreach(results, index, result) {
        if (!json_is_number(json_object_get(result, "median_ms")) ||
            !json_is_number(json_object_get(result, "p10_ms")) ||
            !json_is_number(json_object_get(result, "p90_ms")))
            return cs_fail(CS_BAD_INPUT, "%s: result %zu lacks median_ms, p10_ms or p90_ms", path,
                           index);
    }
    return CS_OK;
}

static void print_circumstances(const char *label, const char *path, const json_t *report) {
    const json_t *hardware = json_object_get(report, "hardware");
    printf("%-7s %s: revision %s, %s, %.0f threads, load %.1f\n", label, path,
           cs_json_text(report, "revision"), cs_json_text(hardware, "device"),
           number(hardware, "threads"), number(json_object_get(report, "load"), "before"));
}

static void print_label(const json_t *result) {
    printf("%-14s %-25s %-8s %-10s", cs_json_text(result, "size"),
           cs_json_text(result, "operation"), cs_json_text(result, "boundary"),
           cs_json_text(result, "mode"));
}

static size_t round_count(const json_t *result) {
    return json_array_size(json_object_get(result, "ms"));
}

/* A change is beyond the noise where the ranges from p10 to p90 do not overlap. */
static void print_pair(const json_t *before, const json_t *after, double least_change) {
    printf(" %10.4g %10.4g", number(before, "median_ms"), number(after, "median_ms"));
    if (!(number(before, "p10_ms") > 0 && number(after, "p10_ms") > 0)) {
        printf("  too short to time\n");
        return;
    }
    const double ratio = number(before, "median_ms") / number(after, "median_ms");
    const double low = number(before, "p10_ms") / number(after, "p90_ms");
    const double high = number(before, "p90_ms") / number(after, "p10_ms");
    const char *verdict = "";
    if (CS_MIN(round_count(before), round_count(after)) < FEWEST_ROUNDS)
        verdict = "  too few rounds to judge";
    else if (low > 1 && ratio > 1 + least_change)
        verdict = "  FASTER";
    else if (high < 1 && 1 / ratio > 1 + least_change)
        verdict = "  SLOWER";
    printf(" %8.3f  %.3f to %.3f%s\n", ratio, low, high, verdict);
}

static cs_status compare(const settings *given, json_t **before, json_t **after) {
    CS_TRY(read_report(given->before, before));
    CS_TRY(read_report(given->after, after));
    size_t index, shared = 0;
    const json_t *result, *results = json_object_get(*before, "results");
    json_array_foreach(results, index, result) {
        shared += find_partner(*after, result) != NULL;
    }
    if (shared == 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s (bench %s) and %s (bench %s) have no row with the same size, operation, "
                       "boundary and mode",
                       given->before, cs_json_text(*before, "benchmark"), given->after,
                       cs_json_text(*after, "benchmark"));
    if (!json_equal(json_object_get(*before, "hardware"), json_object_get(*after, "hardware")))
        cs_warn("the two runs differ in hardware, instruction set or threads");
    print_circumstances("before:", given->before, *before);
    print_circumstances("after:", given->after, *after);
    printf("%-14s %-25s %-8s %-10s %10s %10s %8s  %s\n", "size", "operation", "boundary", "mode",
           "before ms", "after ms", "speed-up", "spread");
    json_array_foreach(results, index, result) {
        const json_t *partner = find_partner(*after, result);
        print_label(result);
        if (partner)
            print_pair(result, partner, given->least_change);
        else
            printf(" %10.4g %10s\n", number(result, "median_ms"), "absent");
    }
    json_array_foreach(json_object_get(*after, "results"), index, result) {
        if (find_partner(*before, result))
            continue;
        print_label(result);
        printf(" %10s %10.4g\n", "absent", number(result, "median_ms"));
    }
    return CS_OK;
}

static cs_status run(const cs_invocation *call) {
    json_t *before = NULL, *after = NULL;
    const cs_status status = compare(call->settings, &before, &after);
    json_decref(before);
    json_decref(after);
    return status;
}

const cs_command cs_compare_command = {
    .name = "compare",
    .summary = "compare two benchmark runs, before and after a change",
    .description = "Prints each row's speed-up, the ratio of the medians, with its spread from the "
                   "10th and 90th percentiles. A row is marked FASTER or SLOWER only where the two "
                   "runs' ranges between those percentiles do not overlap.",
    .example = "chirpsieve compare before.json after.json",
    .options = {CS_OPTION_TABLE(table, settings)},
    .run = run};
