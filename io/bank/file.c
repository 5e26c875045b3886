#include "io/bank.h"

#include <string.h>

#include "base/log.h"
#include "io/bank/compressed.h"
#include "io/text/table.h"
#include "lib/bank/columns.h"

static bool is_required(int column) {
    return column <= CS_BANK_MASS2;
}

static cs_status read_text(cs_pool *pool, const char *path, cs_bank_columns *columns) {
    cs_text_column names[CS_BANK_COLUMN_COUNT];
    for (int c = 0; c < CS_BANK_COLUMN_COUNT; c++)
        names[c] = (cs_text_column){cs_bank_column_names[c], CS_TEXT_NUMBER, is_required(c)};
    names[CS_BANK_HASH].kind = CS_TEXT_INTEGER;
    names[CS_BANK_APPROXIMANT].kind = CS_TEXT_WORD;
    const cs_text_schema format = {names, CS_BANK_COLUMN_COUNT,
                                   "mass1 mass2|mass1 mass2 spin1z spin2z", CS_MAX_TEMPLATES};
    const char *extension = strstr(path, ".xml");
    if (extension && (strcmp(extension, ".xml") == 0 || strcmp(extension, ".xml.gz") == 0))
        return cs_fail(CS_BAD_INPUT,
                       "%s: XML banks are not read; convert it with pycbc_coinc_bank2hdf", path);
    cs_text_table table;
    CS_TRY(cs_text_table_read(pool, path, &format, &table));
    columns->count = (int32_t)table.row_count;
    columns->lines = table.lines;
    columns->hashes = table.columns[CS_BANK_HASH].integers;
    columns->approximants = table.columns[CS_BANK_APPROXIMANT].words;
    for (int c = 0; c < CS_BANK_NUMBER_COUNT; c++) {
        columns->numbers[c] = table.columns[c].numbers;
        for (int32_t row = 0; row < columns->count && columns->numbers[c]; row++)
            table.columns[c].numbers[row] = cs_text_table_number(&table, row, c, 0);
    }
    return CS_OK;
}

static cs_status read_dataset(cs_pool *pool, const cs_hdf *file, const char *name, int column,
                              cs_bank_columns *columns) {
    int64_t count;
    if (column == CS_BANK_APPROXIMANT)
        return cs_hdf_load_text(file, name, columns->count, pool, (char ***)&columns->approximants,
                                &count);
    if (column == CS_BANK_HASH)
        return cs_hdf_load(file, name, CS_HDF_INT64, columns->count, pool, &columns->hashes,
                           &count);
    return cs_hdf_load(file, name, CS_HDF_DOUBLE, columns->count, pool, &columns->numbers[column],
                       &count);
}

/* PyCBC reads only the datasets that the attribute `parameters` lists, if there is one. */
typedef struct {
    char **names;
    int64_t count;
} parameter_list;

static bool is_used(const cs_hdf *file, parameter_list list, int column, const char *name) {
    for (int64_t i = 0; i < list.count; i++)
        if (strcmp(list.names[i], name) == 0)
            return true;
    if (!cs_hdf_has(file, name))
        return false;
    /* The tools after the search read the hash whether or not it is listed. */
    if (!list.names || is_required(column) || column == CS_BANK_HASH || column == CS_BANK_DURATION)
        return true;
    cs_warn("%s: %s is not in the attribute 'parameters', so, as in PyCBC, it is not used",
            file->path, name);
    return false;
}

static cs_status count_templates(const cs_hdf *file, int32_t *count) {
    if (!cs_hdf_has(file, "mass1") || !cs_hdf_has(file, "mass2"))
        return cs_fail(CS_BAD_INPUT, "%s is not a bank: it needs the datasets mass1 and mass2",
                       file->path);
    cs_hdf_info info;
    CS_TRY(cs_hdf_describe(file, "mass1", &info));
    if (info.count > CS_MAX_TEMPLATES)
        return cs_fail(CS_BAD_INPUT, "%s has %lld templates, and the limit is %d; split the bank",
                       file->path, (long long)info.count, CS_MAX_TEMPLATES);
    *count = (int32_t)info.count;
    return CS_OK;
}

static cs_status read_hdf(cs_pool *pool, const char *path, cs_hdf *file, cs_bank_columns *columns) {
    CS_TRY(cs_hdf_open(path, file));
    CS_TRY(count_templates(file, &columns->count));
    columns->has_stored_waveforms = cs_bank_is_compressed(file);
    parameter_list list = {NULL, 0};
    if (cs_hdf_has(file, "@parameters"))
        CS_TRY(cs_hdf_load_text(file, "@parameters", 10000, pool, &list.names, &list.count));
    columns->holds_floats = true;
    for (int c = 0; c < CS_BANK_COLUMN_COUNT; c++) {
        char name[CS_BANK_NAME_BYTES];
        if (!is_used(file, list, c, cs_bank_column_name(c, name)))
            continue;
        cs_hdf_info info;
        CS_TRY(cs_hdf_describe(file, name, &info));
        if (info.count != columns->count)
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s has %lld values but mass1 has %d; each needs one a template",
                           path, name, (long long)info.count, columns->count);
        CS_TRY(read_dataset(pool, file, name, c, columns));
        if (c <= CS_BANK_SPIN2Z)
            columns->holds_floats &=
                info.content == CS_HDF_HOLDS_REALS && info.item_bytes == sizeof(float);
    }
    return CS_OK;
}

static cs_status read_columns(void *context, cs_pool *pool, cs_bank_columns *columns) {
    cs_bank_file *file = context;
    columns->name = file->path;
    return cs_hdf_recognises(file->path) ? read_hdf(pool, file->path, &file->hdf, columns)
                                         : read_text(pool, file->path, columns);
}

static cs_status read_stored(void *context, int64_t hash, const char *method, cs_pool *pool,
                             cs_stored_waveform **stored) {
    const cs_bank_file *file = context;
    return cs_bank_load_compressed(&file->hdf, hash, method, pool, stored);
}

static void close_file(void *context) {
    cs_bank_file *file = context;
    cs_hdf_close(&file->hdf);
}

cs_bank_source cs_bank_file_source(cs_bank_file *file) {
    return (cs_bank_source){file, read_columns, read_stored, close_file};
}
