/* PyCBC's injection files, as a table: a parameter is a dataset or, if static, an attribute. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/injection/columns.h"

static cs_status load_parameter(cs_pool *pool, const cs_hdf *file, const char *name, int column,
                                cs_text_table *table) {
    const int64_t rows = table->row_count;
    cs_text_values *values = &table->columns[column];
    char **words = NULL;
    double *numbers = NULL;
    int64_t count = 0;
    const bool is_word = cs_injection_columns[column].kind == CS_TEXT_WORD;
    if (is_word) {
        CS_TRY(cs_hdf_load_text(file, name, CS_MAX_INJECTIONS, pool, &words, &count));
        CS_TRY(CS_HOST_ARRAY(pool, values->words, rows));
    } else {
        CS_TRY(cs_hdf_load(file, name, CS_HDF_DOUBLE, CS_MAX_INJECTIONS, pool, &numbers, &count));
        CS_TRY(CS_HOST_ARRAY(pool, values->numbers, rows));
    }
    if (count != (*name == '@' ? 1 : rows))
        return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values, for %lld injections", table->path,
                       name, (long long)count, (long long)rows);
    for (int64_t row = 0; row < rows; row++) {
        if (is_word)
            values->words[row] = words[row % count];
        else if (!isfinite(values->numbers[row] = numbers[row % count]))
            return cs_fail(CS_BAD_INPUT, "%s: %s[%lld] is not a finite number", table->path, name,
                           (long long)row);
    }
    return CS_OK;
}

/* Leaves "@name" in `attribute`; returns it, the dataset's name, or NULL. */
static const char *find_parameter(const cs_hdf *file, int column, char attribute[64]) {
    for (const char *names = cs_injection_columns[column].names; *names; names += *names == '|') {
        const int length = (int)strcspn(names, "|");
        snprintf(attribute, 64, "@%.*s", length, names);
        if (cs_hdf_has(file, attribute + 1))
            return attribute + 1;
        if (cs_hdf_has(file, attribute))
            return attribute;
        names += length;
    }
    return NULL;
}

cs_status cs_injection_hdf_load(cs_pool *pool, cs_hdf *file, cs_text_table *table) {
    CS_TRY(cs_hdf_open(table->path, file));
    const char *type = "cbc";
    if (cs_hdf_has(file, "@injtype"))
        CS_TRY(cs_hdf_read_text(file, "@injtype", pool, &type));
    if (strcmp(type, "cbc") != 0)
        return cs_fail(CS_BAD_INPUT, "%s holds injections of type %s; only cbc is supported",
                       table->path, type);
    char storage[COLUMN_COUNT][64];
    const char *names[COLUMN_COUNT];
    table->row_count = 1;
    for (int column = COLUMN_COUNT - 1; column >= 0; column--) {
        const char *name = names[column] = find_parameter(file, column, storage[column]);
        if (!name && cs_injection_columns[column].required)
            return cs_fail(CS_BAD_INPUT, "%s has no parameter named %s", table->path,
                           cs_injection_columns[column].names);
        cs_hdf_info info = {0};
        if (name)
            CS_TRY(cs_hdf_describe(file, name, &info));
        if (name && column == TIME && info.item_bytes < 8 && info.content == CS_HDF_HOLDS_REALS)
            return cs_fail(CS_BAD_INPUT, "%s: %s is too narrow for GPS times; save it as float64",
                           table->path, name);
        if (name && *name != '@')
            table->row_count = info.count;
    }
    if (table->row_count > CS_MAX_INJECTIONS)
        return cs_fail(CS_BAD_INPUT, "%s has %lld injections, and the limit is %d", table->path,
                       (long long)table->row_count, CS_MAX_INJECTIONS);
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (names[column])
            CS_TRY(load_parameter(pool, file, names[column], column, table));
    return CS_OK;
}
