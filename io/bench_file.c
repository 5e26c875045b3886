#include "io/bench_file.h"

#include <string.h>

#include "io/text/csv_writer.h"

enum { DIGITS = 7 };

const char *cs_json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

cs_status cs_bench_file_write(const char *path, const json_t *report) {
    cs_output_file output = {0};
    CS_TRY(cs_output_open(path, &output));
    if (json_dumpf(report, output.stream, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS)) != 0) {
        cs_output_discard(&output);
        return cs_fail(CS_FAILED, "cannot write %s; is the disk full?", path);
    }
    fputc('\n', output.stream);
    return cs_output_commit(&output);
}

cs_status cs_bench_file_write_csv(const char *path, const json_t *report) {
    static const char *const labels[] = {"size", "operation", "boundary", "mode", "device"};
    cs_csv csv = {0};
    CS_TRY(cs_csv_open(path, "size,operation,boundary,mode,device,round,ms", &csv));
    size_t index, round;
    const json_t *result, *ms;
    json_array_foreach(json_object_get(report, "results"), index, result) {
        json_array_foreach(json_object_get(result, "ms"), round, ms) {
            for (size_t label = 0; label < sizeof labels / sizeof labels[0]; label++)
                cs_csv_text(&csv, cs_json_text(result, labels[label]));
            cs_csv_integer(&csv, (int64_t)round);
            cs_csv_real(&csv, json_number_value(ms), DIGITS);
            cs_csv_end_row(&csv);
        }
    }
    return cs_csv_commit(&csv);
}

cs_status cs_bench_file_read(const char *path, json_t **report) {
    json_error_t error;
    *report = json_load_file(path, 0, &error);
    if (!*report && error.line < 0)
        return cs_fail(CS_BAD_INPUT, "%s", error.text);
    if (!*report)
        return cs_fail(CS_BAD_INPUT, "%s:%d: %s; give a file that `bench --json` wrote", path,
                       error.line, error.text);
    if (strcmp(cs_json_text(*report, "format"), CS_BENCH_FORMAT) != 0 ||
        !json_is_array(json_object_get(*report, "results")))
        return cs_fail(CS_BAD_INPUT, "%s is not a file that `bench --json` wrote", path);
    const json_int_t version = json_integer_value(json_object_get(*report, "format_version"));
    if (version != CS_BENCH_FORMAT_VERSION)
        return cs_fail(CS_BAD_INPUT, "%s has format version %lld; this program reads version %d",
                       path, version, CS_BENCH_FORMAT_VERSION);
    return CS_OK;
}
