#include "io/psd_file.h"

#include <string.h>
#include <strings.h>

#include "io/output_file.h"
#include "io/text/table.h"
#include "lib/units.h"

enum { FREQUENCY, VALUE, MAX_ROWS = 1 << 26 };

#define FREQUENCY_COLUMN                                                                           \
    { "frequency|freq|f|frequencies", CS_TEXT_NUMBER, true }

static const cs_text_column psd_columns[] = {
    FREQUENCY_COLUMN, {"psd|power|power_spectral_density|sn|value|noise", CS_TEXT_NUMBER, true}};
static const cs_text_column asd_columns[] = {
    FREQUENCY_COLUMN,
    {"asd|amplitude|amplitude_spectral_density|value|noise|strain", CS_TEXT_NUMBER, true}};
static const cs_text_schema psd_format = {psd_columns, 2, "frequency psd", .max_rows = MAX_ROWS};
static const cs_text_schema asd_format = {asd_columns, 2, "frequency asd", .max_rows = MAX_ROWS};

static bool ends_with(const char *path, const char *ending) {
    return strlen(path) >= strlen(ending) &&
           strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

static cs_status refuse_other_formats(const char *path) {
    static const char *const others[] = {".xml", ".xml.gz", ".hdf", ".hdf5", ".h5", ".npy"};
    for (int i = 0; i < CS_COUNT_OF(others); i++)
        if (ends_with(path, others[i]))
            return cs_fail(
                CS_BAD_INPUT,
                "%s: PSDs are read and written only as two columns of text; use a .txt file", path);
    return CS_OK;
}

cs_status cs_psd_file_check_name(const char *path) {
    if (path && ends_with(path, ".gz"))
        return cs_fail(CS_BAD_INPUT, "%s: PSDs are written only as plain text; use a .txt file",
                       path);
    return path ? refuse_other_formats(path) : CS_OK;
}

static void reverse(double *values, int64_t count) {
    for (int64_t i = 0; i < count / 2; i++) {
        const double kept = values[i];
        values[i] = values[count - 1 - i];
        values[count - 1 - i] = kept;
    }
}

static cs_status read_curve(cs_pool *pool, const char *path, bool is_asd, cs_noise_curve *curve) {
    cs_text_table table;
    CS_TRY(refuse_other_formats(path));
    CS_TRY(cs_text_table_read(pool, path, is_asd ? &asd_format : &psd_format, &table));
    const int64_t count = table.row_count;
    if (count < 2)
        return cs_fail(CS_BAD_INPUT, "%s has %lld rows; a noise curve needs at least two", path,
                       (long long)count);
    double *frequencies = table.columns[FREQUENCY].numbers, *values = table.columns[VALUE].numbers;
    const bool falls = frequencies[0] > frequencies[count - 1];
    for (int64_t row = 0; row < count; row++) {
        if (frequencies[row] < 0 || values[row] < 0)
            return cs_text_table_refuse(&table, row, values[row] < 0 ? VALUE : FREQUENCY,
                                        "it cannot be negative");
        if (row > 0 && frequencies[row] != frequencies[row - 1] &&
            (frequencies[row] < frequencies[row - 1]) != falls)
            return cs_text_table_refuse(&table, row, FREQUENCY,
                                        "it is out of order; sort the rows by frequency");
        if (is_asd)
            values[row] *= values[row];
    }
    if (falls) {
        reverse(frequencies, count);
        reverse(values, count);
    }
    *curve = (cs_noise_curve){path, NULL, frequencies, values, count};
    return CS_OK;
}

cs_status cs_noise_curve_load(cs_pool *pool, const cs_psd_source *source, cs_noise_curve *curve) {
    if (!!source->psd_model + !!source->psd_file + !!source->asd_file != 1)
        return cs_fail(CS_BAD_INPUT, "give only one of --psd-model, --psd-file and --asd-file");
    if (source->psd_model)
        return cs_design_curve(pool, source->psd_model, curve);
    return read_curve(pool, source->psd_file ? source->psd_file : source->asd_file,
                      !source->psd_file, curve);
}

cs_status cs_psd_file_write(const char *path, const float *inverse_psd, int64_t bins,
                            double delta_f) {
    cs_output_file output = {0};
    cs_status status = cs_output_open(path, &output);
    if (status == CS_OK) {
        const double scale = 1 / (CS_DYNAMIC_RANGE * CS_DYNAMIC_RANGE);
        for (int64_t k = 0; k < bins; k++)
            fprintf(output.stream, "%.17g %.9g\n", (double)k * delta_f,
                    inverse_psd[k] > 0 ? scale / inverse_psd[k] : 0);
        status = cs_output_commit(&output);
    }
    cs_output_discard(&output);
    return status;
}
