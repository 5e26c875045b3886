#include "io/parameters/hdf.h"

#include <string.h>

#include "base/log.h"

enum { MAX_COLUMNS = 10000 };

typedef struct {
    char **items;
    int64_t count;
} name_list;

typedef struct {
    cs_pool *pool;
    const cs_hdf *file;
    cs_parameter_use use;
    name_list listed;    /* a bank's attribute `parameters`, if it has one */
    const char *counted; /* the dataset that gives the number of rows */
    int64_t rows;
    cs_named_column *columns;
    int column_count;
} reader;

static cs_status check_injection_type(const reader *in) {
    const char *type = "cbc";
    if (cs_hdf_has(in->file, "@injtype"))
        CS_TRY(cs_hdf_read_text(in->file, "@injtype", in->pool, &type));
    if (strcmp(type, "cbc") == 0)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s holds injections of type %s; only cbc is supported",
                   in->file->path, type);
}

static cs_status count_rows(reader *in, name_list datasets, int64_t max_rows) {
    cs_parameter first = CS_PARAMETER_COUNT;
    for (int64_t i = 0; i < datasets.count; i++) {
        const cs_parameter parameter = cs_parameter_named(datasets.items[i], in->use, NULL);
        if (parameter < first) {
            first = parameter;
            in->counted = datasets.items[i];
        }
    }
    cs_hdf_info info = {.count = 1};
    if (in->counted)
        CS_TRY(cs_hdf_describe(in->file, in->counted, &info));
    in->rows = info.count;
    if (info.count <= max_rows)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s has %lld rows, and the limit is %lld; split it",
                   in->file->path, (long long)info.count, (long long)max_rows);
}

/* PyCBC reads only the datasets that a bank lists; the tools after it read the hash regardless. */
static bool is_left_out(const reader *in, const char *name, cs_parameter parameter) {
    if (!in->listed.items || parameter <= CS_MASS2 || parameter == CS_TEMPLATE_HASH ||
        parameter == CS_TEMPLATE_DURATION)
        return false;
    for (int64_t i = 0; i < in->listed.count; i++)
        if (strcmp(in->listed.items[i], name) == 0)
            return false;
    if (parameter < CS_TOTAL_MASS || parameter > CS_MASS_RATIO)
        cs_warn("%s: %s is not in the attribute 'parameters', so, as in PyCBC, it is not used",
                in->file->path, name);
    return true;
}

static cs_status repeat_static(const reader *in, cs_named_column *column) {
    double *numbers = NULL;
    const char **words = NULL;
    if (column->words)
        CS_TRY(CS_HOST_ARRAY(in->pool, words, in->rows));
    else
        CS_TRY(CS_HOST_ARRAY(in->pool, numbers, in->rows));
    for (int64_t row = 0; row < in->rows; row++) {
        if (words)
            words[row] = column->words[0];
        else
            numbers[row] = column->numbers[0];
    }
    column->numbers = numbers;
    column->words = words;
    return CS_OK;
}

static cs_status load(const reader *in, const char *object, cs_parameter parameter,
                      cs_named_column *column) {
    const bool is_static = *object == '@';
    cs_hdf_info info;
    CS_TRY(cs_hdf_describe(in->file, object, &info));
    if (is_static && info.count != 1)
        return cs_fail(CS_BAD_INPUT, "%s: the attribute %s has %lld values; give one, or a dataset",
                       in->file->path, column->name, (long long)info.count);
    if (!is_static && info.count != in->rows)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values but %s has %lld; each needs one a row",
                       in->file->path, object, (long long)info.count, in->counted,
                       (long long)in->rows);
    column->holds_floats = info.content == CS_HDF_HOLDS_REALS && info.item_bytes <= 4;
    int64_t count = info.count;
    if (parameter == CS_TEMPLATE_HASH)
        return cs_hdf_load(in->file, object, CS_HDF_INT64, count, in->pool, &column->integers,
                           &count);
    if (info.content == CS_HDF_HOLDS_TEXT)
        CS_TRY(cs_hdf_load(in->file, object, CS_HDF_TEXT, count, in->pool, &column->words, &count));
    else
        CS_TRY(cs_hdf_load(in->file, object, CS_HDF_DOUBLE, count, in->pool, &column->numbers,
                           &count));
    return is_static ? repeat_static(in, column) : CS_OK;
}

static cs_status add_columns(reader *in, name_list names, const char *prefix) {
    for (int64_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const cs_parameter parameter = cs_parameter_named(name, in->use, NULL);
        if (parameter < CS_PARAMETER_COUNT && is_left_out(in, name, parameter))
            continue;
        cs_hdf_info info = {.content = CS_HDF_HOLDS_OTHER};
        if (parameter >= CS_PARAMETER_COUNT && !*prefix &&
            cs_hdf_describe(in->file, name, &info) == CS_OK && info.content == CS_HDF_HOLDS_GROUP)
            continue; /* such as a placed bank's noise */
        cs_named_column *column = &in->columns[in->column_count++];
        column->name = name;
        if (parameter < CS_PARAMETER_COUNT)
            CS_TRY(load(in, CS_HDF_NAME("%s%s", prefix, name), parameter, column));
    }
    return CS_OK;
}

cs_status cs_hdf_parameter_columns(cs_pool *pool, const cs_hdf *file, cs_parameter_use use,
                                   int64_t max_rows, cs_named_columns *columns) {
    reader in = {.pool = pool, .file = file, .use = use};
    name_list datasets = {0}, attributes = {0};
    CS_TRY(cs_hdf_list(file, "/", pool, &datasets.items, &datasets.count));
    if (use == CS_FOR_INJECTIONS) {
        CS_TRY(check_injection_type(&in));
        CS_TRY(cs_hdf_list(file, "@", pool, &attributes.items, &attributes.count));
    } else if (cs_hdf_has(file, "@parameters")) {
        CS_TRY(cs_hdf_load_text(file, "@parameters", MAX_COLUMNS, pool, &in.listed.items,
                                &in.listed.count));
    }
    if (datasets.count + attributes.count > MAX_COLUMNS)
        return cs_fail(CS_BAD_INPUT, "%s has more than %d columns", file->path, MAX_COLUMNS);
    CS_TRY(count_rows(&in, datasets, max_rows));
    CS_TRY(CS_HOST_ARRAY(pool, in.columns, datasets.count + attributes.count));
    CS_TRY(add_columns(&in, datasets, ""));
    CS_TRY(add_columns(&in, attributes, "@"));
    *columns = (cs_named_columns){in.columns, in.column_count, in.rows, NULL};
    return CS_OK;
}
