/* chirpsieve_read and chirpsieve_read_strain */
#include <string.h>

#include "api/file_table.h"
#include "api/inputs.h"
#include "io/bank/placed.h"
#include "io/candidate_file.h"
#include "io/coverage_file.h"
#include "io/parameter_file.h"
#include "io/triggers/output.h"

static const int64_t MOST_SAMPLES = INT64_C(1) << 31;

static cs_status check_version(cs_job_run *run, const cs_hdf *file) {
    static const struct {
        const char *name;
        int newest;
    } formats[] = {{"triggers", CS_TRIGGER_FORMAT_VERSION},
                   {CS_CANDIDATE_FORMAT, CS_CANDIDATE_FORMAT_VERSION},
                   {CS_BANK_FORMAT, CS_BANK_FORMAT_VERSION},
                   {CS_COVERAGE_FORMAT, CS_COVERAGE_FORMAT_VERSION}};
    const char *format = "";
    if (cs_hdf_has(file, "provenance@format"))
        CS_TRY(cs_hdf_read_text(file, "provenance@format", &run->pool, &format));
    for (int i = 0; i < CS_COUNT_OF(formats); i++)
        if (!strcmp(format, formats[i].name))
            return cs_provenance_check(file, format, formats[i].newest);
    return CS_OK;
}

static cs_status add_parameter(chirpsieve_table *table, const cs_parameter_table *bank,
                               cs_parameter parameter) {
    const char *name = CS_PARAMETER_NAME(parameter);
    const double *values = bank->numbers[parameter];
    /* The templates' hashes depend on the precision. */
    if (!bank->holds_floats || parameter > CS_SPIN2Z)
        return cs_table_add(table, "", name, CHIRPSIEVE_FLOAT64, values, bank->count);
    float *narrowed = NULL;
    CS_TRY(cs_table_reserve(table, "", name, CHIRPSIEVE_FLOAT32, bank->count, &narrowed));
    for (int64_t row = 0; row < bank->count; row++)
        narrowed[row] = (float)values[row];
    return CS_OK;
}

static cs_status read_text_bank(cs_job_run *run, const char *path) {
    cs_parameter_table bank = {0};
    CS_TRY(cs_parameter_file_read(&run->pool, path, CS_FOR_TEMPLATES, CS_MAX_TEMPLATES, &bank));
    if (bank.unsupported.name)
        return cs_fail(CS_BAD_INPUT, "%s sets %s, which no model here can follow", path,
                       bank.unsupported.name);
    for (cs_parameter parameter = 0; parameter <= CS_TEMPLATE_DURATION; parameter++)
        if (bank.numbers[parameter])
            CS_TRY(add_parameter(run->result, &bank, parameter));
    if (bank.hashes)
        CS_TRY(cs_table_add(run->result, "", "template_hash", CHIRPSIEVE_INT64, bank.hashes,
                            bank.count));
    return bank.approximants ? cs_table_add(run->result, "", "approximant", CHIRPSIEVE_TEXT,
                                            bank.approximants, bank.count)
                             : CS_OK;
}

static cs_status read_file(cs_job_run *run, const void *path) {
    if (!path)
        return cs_fail(CS_BAD_INPUT, "the path is NULL");
    if (!cs_hdf_recognises(path))
        return read_text_bank(run, path);
    cs_hdf file = {0};
    cs_status status = cs_hdf_open(path, &file);
    if (status == CS_OK)
        status = check_version(run, &file);
    if (status == CS_OK)
        status = cs_table_add_file(run->result, &file);
    cs_hdf_close(&file);
    return status;
}

chirpsieve_status chirpsieve_read(const chirpsieve_job *job, const char *path,
                                  chirpsieve_table **contents) {
    return cs_job_execute(job, (cs_job_call){.work = read_file}, path, contents);
}

typedef struct {
    const char *detector;
    double start, sample_rate;
} strain_row;

static const cs_table_member strain_columns[] = {
    {"detector", CHIRPSIEVE_TEXT, offsetof(strain_row, detector)},
    {"start", CHIRPSIEVE_FLOAT64, offsetof(strain_row, start)},
    {"sample_rate", CHIRPSIEVE_FLOAT64, offsetof(strain_row, sample_rate)},
    {0}};

static cs_status read_parts(cs_job_run *run, const cs_detector_files *files, int64_t first,
                            int64_t end, cs_strain_cursor *cursor) {
    double *samples = NULL;
    CS_TRY(cs_table_reserve(run->result, files->detector, "/samples", CHIRPSIEVE_FLOAT64,
                            end - first, &samples));
    for (int64_t i = 0; i < end - first; i++)
        samples[i] = NAN;
    for (const cs_strain_part *part = files->parts; part < files->parts + files->part_count;
         part++) {
        const int64_t from = CS_MAX(first, part->first_sample), to = CS_MIN(end, part->end_sample);
        if (to <= from)
            continue;
        CS_TRY(cs_job_poll(run));
        CS_TRY(cs_strain_cursor_move(cursor, part));
        CS_TRY(part->format->read(cursor, from - part->first_sample, to - from,
                                  samples + (from - first)));
    }
    return CS_OK;
}

static cs_status read_detector(cs_job_run *run, const cs_strain_options *options,
                               const cs_detector_files *files, strain_row *row) {
    int64_t first = files->parts[0].first_sample, end = first;
    for (int32_t i = 0; i < files->part_count; i++)
        end = CS_MAX(end, files->parts[i].end_sample);
    if (options->gps_start_time)
        first = CS_MAX(first, options->gps_start_time * files->rate);
    if (options->gps_end_time)
        end = CS_MIN(end, options->gps_end_time * files->rate);
    if (end <= first)
        return cs_fail(CS_BAD_INPUT, "%s has no strain between --gps-start-time and --gps-end-time",
                       files->detector);
    if (end - first > MOST_SAMPLES)
        return cs_fail(CS_BAD_INPUT,
                       "%s spans %lld samples, more than the limit of %lld; give "
                       "--gps-start-time and --gps-end-time",
                       files->detector, (long long)(end - first), (long long)MOST_SAMPLES);
    *row = (strain_row){files->detector, (double)first / files->rate, files->rate};
    cs_strain_cursor cursor = {.threads = 1};
    const cs_status status = read_parts(run, files, first, end, &cursor);
    cs_strain_cursor_move(&cursor, NULL);
    return status;
}

static cs_status read_strain(cs_job_run *run, const void *input) {
    (void)input;
    CS_TRY(cs_options_resolve(run->options));
    const cs_detect_options *given = cs_options_settings(run->options);
    cs_detector_files *list = NULL;
    strain_row *rows = NULL;
    int count = 0;
    CS_TRY(cs_job_list_detectors(run, &given->search.strain, given->channel_names, &list, &count));
    CS_TRY(CS_HOST_ARRAY(&run->pool, rows, count));
    for (int d = 0; d < count; d++)
        CS_TRY(read_detector(run, &given->search.strain, &list[d], &rows[d]));
    return cs_table_add_members(run->result, "", strain_columns, rows, count, sizeof *rows);
}

chirpsieve_status chirpsieve_read_strain(const chirpsieve_job *job, chirpsieve_table **strain) {
    const cs_job_call call = {.options = &cs_detect_option_table, .work = read_strain};
    return cs_job_execute(job, call, NULL, strain);
}
