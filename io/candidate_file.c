#include "io/candidate_file.h"

#include <string.h>

#include "io/provenance.h"
#include "io/text/csv_writer.h"
#include "io/triggers/input.h"

enum { MAX_ROWS = 100000000, HEADER_BYTES = 1024 };

typedef struct {
    const char *name;
    cs_hdf_type type;
    size_t offset;
} column;

#define CANDIDATE(member) offsetof(cs_candidate, member)
static const column candidate_columns[] = {
    {"time", CS_HDF_DOUBLE, CANDIDATE(time)},
    {"template_hash", CS_HDF_INT64, CANDIDATE(templ.hash)},
    {"stat", CS_HDF_FLOAT, CANDIDATE(stat)},
    {"ifar_years", CS_HDF_DOUBLE, CANDIDATE(ifar_years)},
    {"ifar_is_bound", CS_HDF_UINT8, CANDIDATE(ifar_is_bound)},
    {"false_alarm_probability", CS_HDF_DOUBLE, CANDIDATE(false_alarm_probability)},
    {"removed", CS_HDF_UINT8, CANDIDATE(removed)},
    {"ifar_inclusive_years", CS_HDF_DOUBLE, CANDIDATE(ifar_inclusive_years)},
    {"mass1", CS_HDF_DOUBLE, CANDIDATE(templ.mass1)},
    {"mass2", CS_HDF_DOUBLE, CANDIDATE(templ.mass2)},
    {"spin1z", CS_HDF_DOUBLE, CANDIDATE(templ.spin1z)},
    {"spin2z", CS_HDF_DOUBLE, CANDIDATE(templ.spin2z)},
    {0}};
static const column detect_columns[] = {
    {"p_astro", CS_HDF_DOUBLE, CANDIDATE(p_astro)},
    {"single_detector", CS_HDF_UINT8, CANDIDATE(single_detector)},
    {"coherence", CS_HDF_FLOAT, CANDIDATE(coherence)},
    {"log_prior", CS_HDF_FLOAT, CANDIDATE(log_prior)},
    {"eccentricity", CS_HDF_DOUBLE, CANDIDATE(eccentricity)},
    {0}};
#define INJECTION(member, type)                                                                    \
    { #member, CS_HDF_##type, offsetof(cs_found_injection, member) }
static const column injection_columns[] = {INJECTION(time, DOUBLE),
                                           INJECTION(analysed, UINT8),
                                           INJECTION(mass1, DOUBLE),
                                           INJECTION(mass2, DOUBLE),
                                           INJECTION(distance, DOUBLE),
                                           INJECTION(stat, FLOAT),
                                           INJECTION(ifar_years, DOUBLE),
                                           INJECTION(ifar_is_bound, UINT8),
                                           INJECTION(p_astro, DOUBLE),
                                           INJECTION(single_detector, UINT8),
                                           INJECTION(recovered_time, DOUBLE),
                                           INJECTION(template_hash, INT64),
                                           {0}};
#define REACH(member) offsetof(cs_sensitivity_point, member)
static const column sensitivity_columns[] = {
    {"ifar_years", CS_HDF_DOUBLE, REACH(ifar_years)},
    {"found", CS_HDF_INT64, REACH(found)},
    {"distance_mpc", CS_HDF_DOUBLE, REACH(distance)},
    {"distance_error_mpc", CS_HDF_DOUBLE, REACH(distance_error)},
    {"volume_time_gpc3_years", CS_HDF_DOUBLE, REACH(volume_time)},
    {"volume_time_error_gpc3_years", CS_HDF_DOUBLE, REACH(volume_time_error)},
    {"is_bound", CS_HDF_UINT8, REACH(is_bound)},
    {0}};
static const column single_columns[] = {
    {"end_time", CS_HDF_DOUBLE, offsetof(cs_single, time)},
    {"snr", CS_HDF_FLOAT, offsetof(cs_single, snr)},
    {"reduced_chisq", CS_HDF_FLOAT, offsetof(cs_single, reduced_chisq)},
    {0}};
static const column curve_columns[] = {
    {"stat", CS_HDF_DOUBLE, offsetof(cs_rate_point, stat)},
    {"per_year", CS_HDF_DOUBLE, offsetof(cs_rate_point, per_year)},
    {"inclusive_per_year", CS_HDF_DOUBLE, offsetof(cs_rate_point, inclusive_per_year)},
    {0}};
static const column live_columns[] = {{"start_time", CS_HDF_DOUBLE, offsetof(cs_interval, start)},
                                      {"end_time", CS_HDF_DOUBLE, offsetof(cs_interval, end)},
                                      {0}};

static cs_status write_table(cs_hdf *file, const char *group, const column *columns,
                             const void *rows, int64_t count, size_t stride) {
    for (; columns->name; columns++)
        CS_TRY(cs_hdf_append_member(file, CS_HDF_NAME("%s/%s", group, columns->name), columns->type,
                                    count, (const char *)rows + columns->offset, stride));
    return CS_OK;
}

static cs_status write_detection(cs_hdf *file, const cs_candidates *result) {
    CS_TRY(write_table(file, "candidates", detect_columns, result->candidates, result->count,
                       sizeof(cs_candidate)));
    CS_TRY(cs_hdf_write_real(file, "live@coincident_seconds", result->coincident_seconds));
    if (!result->injections)
        return CS_OK;
    CS_TRY(write_table(file, "sensitivity", sensitivity_columns, result->sensitivity.points,
                       result->sensitivity.count, sizeof(cs_sensitivity_point)));
    return write_table(file, "injections", injection_columns, result->injections,
                       result->injection_count, sizeof(cs_found_injection));
}

cs_status cs_candidates_write(cs_hdf *file, const cs_candidates *result) {
    const cs_candidate *first = result->candidates;
    const char *names[CS_MAX_DETECTORS] = {NULL};
    CS_TRY(write_table(file, "candidates", candidate_columns, first, result->count, sizeof *first));
    for (int d = 0; d < result->detector_count; d++) {
        names[d] = result->detectors[d];
        CS_TRY(write_table(file, CS_HDF_NAME("candidates/%s", names[d]), single_columns,
                           &first->singles[d], result->count, sizeof *first));
    }
    CS_TRY(cs_hdf_write_column(file, "candidates@detectors", CS_HDF_TEXT, result->detector_count,
                               names));
    CS_TRY(write_table(file, "live", live_columns, result->live.items, result->live.count,
                       sizeof(cs_interval)));
    CS_TRY(write_table(file, "background", curve_columns, result->curve, result->curve_count,
                       sizeof(cs_rate_point)));
    CS_TRY(cs_hdf_write_real(file, "background@seconds", result->background_seconds));
    CS_TRY(cs_hdf_write_integer(file, "background@slides", result->slides));
    return result->has_p_astro ? write_detection(file, result) : CS_OK;
}

/* What is not known is left empty. */
static void write_real(cs_csv *csv, double value, int digits) {
    if (isnan(value))
        cs_csv_text(csv, "");
    else
        cs_csv_real(csv, value, digits);
}

static void write_cells(cs_csv *csv, const column *columns, const void *row) {
    for (; columns->name; columns++) {
        const void *value = (const char *)row + columns->offset;
        if (columns->type == CS_HDF_INT64)
            cs_csv_integer(csv, *(const int64_t *)value);
        else if (columns->type == CS_HDF_UINT8)
            cs_csv_integer(csv, *(const uint8_t *)value);
        else if (columns->type == CS_HDF_FLOAT)
            write_real(csv, *(const float *)value, 9);
        else
            write_real(csv, *(const double *)value, strstr(columns->name, "time") ? 17 : 9);
    }
}

cs_status cs_candidates_write_csv(const char *path, const cs_candidates *result) {
    char header[HEADER_BYTES], *end = header;
    for (const column *c = candidate_columns; c->name; c++)
        end += sprintf(end, ",%s", c->name);
    for (int d = 0; d < result->detector_count; d++)
        for (const column *c = single_columns; c->name; c++)
            end += sprintf(end, ",%s_%s", result->detectors[d], c->name);
    for (const column *c = detect_columns; result->has_p_astro && c->name; c++)
        end += sprintf(end, ",%s", c->name);
    cs_csv csv;
    CS_TRY(cs_csv_open(path, header + 1, &csv));
    for (int64_t i = 0; i < result->count; i++) {
        write_cells(&csv, candidate_columns, &result->candidates[i]);
        for (int d = 0; d < result->detector_count; d++)
            write_cells(&csv, single_columns, &result->candidates[i].singles[d]);
        if (result->has_p_astro)
            write_cells(&csv, detect_columns, &result->candidates[i]);
        cs_csv_end_row(&csv);
    }
    return cs_csv_commit(&csv);
}

static cs_status count_rows(const cs_hdf *file, const char *name, int64_t *count) {
    cs_hdf_info info;
    CS_TRY(cs_hdf_describe(file, name, &info));
    *count = info.count;
    if (info.count > MAX_ROWS)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %lld rows, more than the limit of %d", file->path,
                       name, (long long)info.count, MAX_ROWS);
    return CS_OK;
}

/* Earlier files lack the eccentricity. */
static cs_status read_table(const cs_hdf *file, const char *group, const column *columns,
                            void *rows, int64_t count, size_t stride) {
    for (; columns->name; columns++) {
        const char *name = CS_HDF_NAME("%s/%s", group, columns->name);
        if (strcmp(columns->name, "eccentricity") != 0 || cs_hdf_has(file, name))
            CS_TRY(cs_hdf_read_member(file, name, columns->type, count,
                                      (char *)rows + columns->offset, stride));
    }
    return CS_OK;
}

static cs_status read_candidates(const cs_hdf *file, cs_candidates *result) {
    char **names = NULL;
    int64_t name_count = 0;
    CS_TRY(cs_hdf_load_text(file, "candidates@detectors", CS_MAX_DETECTORS, &result->pool, &names,
                            &name_count));
    CS_TRY(count_rows(file, "candidates/time", &result->count));
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->candidates, result->count));
    cs_candidate *first = result->candidates;
    CS_TRY(read_table(file, "candidates", candidate_columns, first, result->count, sizeof *first));
    result->detector_count = (int)name_count;
    for (int d = 0; d < result->detector_count; d++) {
        snprintf(result->detectors[d], sizeof result->detectors[d], "%s", names[d]);
        CS_TRY(read_table(file, CS_HDF_NAME("candidates/%s", names[d]), single_columns,
                          &first->singles[d], result->count, sizeof *first));
    }
    return CS_OK;
}

static cs_status read_detection(const cs_hdf *file, cs_candidates *result) {
    CS_TRY(read_table(file, "candidates", detect_columns, result->candidates, result->count,
                      sizeof(cs_candidate)));
    CS_TRY(cs_hdf_read(file, "live@coincident_seconds", CS_HDF_DOUBLE, 1,
                       &result->coincident_seconds));
    if (!cs_hdf_has(file, "injections/time"))
        return CS_OK;
    int64_t points = 0;
    CS_TRY(count_rows(file, "sensitivity/found", &points));
    result->sensitivity.count = (int)CS_MIN(points, CS_SENSITIVITY_POINTS);
    CS_TRY(read_table(file, "sensitivity", sensitivity_columns, result->sensitivity.points,
                      result->sensitivity.count, sizeof(cs_sensitivity_point)));
    CS_TRY(count_rows(file, "injections/time", &result->injection_count));
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->injections, result->injection_count));
    return read_table(file, "injections", injection_columns, result->injections,
                      result->injection_count, sizeof(cs_found_injection));
}

cs_status cs_candidates_read(const cs_hdf *file, cs_candidates *result) {
    CS_TRY(cs_provenance_check(file, CS_CANDIDATE_FORMAT, CS_CANDIDATE_FORMAT_VERSION));
    CS_TRY(read_candidates(file, result));
    CS_TRY(cs_intervals_read(file, "live", &result->pool, &result->live));
    cs_intervals_tidy(&result->live);
    CS_TRY(count_rows(file, "background/stat", &result->curve_count));
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->curve, result->curve_count));
    CS_TRY(read_table(file, "background", curve_columns, result->curve, result->curve_count,
                      sizeof(cs_rate_point)));
    CS_TRY(cs_hdf_read(file, "background@seconds", CS_HDF_DOUBLE, 1, &result->background_seconds));
    CS_TRY(cs_hdf_read(file, "background@slides", CS_HDF_INT32, 1, &result->slides));
    result->has_p_astro = cs_hdf_has(file, "candidates/p_astro");
    return result->has_p_astro ? read_detection(file, result) : CS_OK;
}
