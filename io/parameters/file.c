#include "io/parameter_file.h"

#include "io/ligolw.h"
#include "io/parameters/hdf.h"

_Static_assert((int)CS_PARAMETER_COUNT <= CS_TEXT_MAX_COLUMNS, "too many parameters for a schema");

static int bank_column_named(const char *name) {
    const cs_parameter parameter = cs_parameter_named(name, CS_FOR_TEMPLATES, NULL);
    return parameter < CS_PARAMETER_COUNT ? (int)parameter : -1;
}

static int injection_column_named(const char *name) {
    const cs_parameter parameter = cs_parameter_named(name, CS_FOR_INJECTIONS, NULL);
    return parameter < CS_PARAMETER_COUNT ? (int)parameter : -1;
}

static const char *bank_lacks(const bool *present) {
    return cs_parameters_lack(present, CS_FOR_TEMPLATES);
}

static const char *injections_lack(const bool *present) {
    return cs_parameters_lack(present, CS_FOR_INJECTIONS);
}

static cs_text_kind kind_of(cs_parameter parameter) {
    if (parameter == CS_GPS_TIME || parameter == CS_GPS_SECONDS)
        return CS_TEXT_TIME;
    if (parameter == CS_TEMPLATE_HASH)
        return CS_TEXT_INTEGER;
    return parameter >= CS_APPROXIMANT && parameter <= CS_UNSUPPORTED_TEXT ? CS_TEXT_WORD
                                                                           : CS_TEXT_NUMBER;
}

/* PyCBC holds a bank's real_4 columns as floats, but an injection's as they were written. */
static void round_to_floats(const cs_named_columns *columns) {
    for (int i = 0; i < columns->column_count; i++) {
        double *numbers = (double *)columns->columns[i].numbers;
        for (int64_t row = 0;
             numbers && columns->columns[i].holds_floats && row < columns->row_count; row++)
            numbers[row] = (float)numbers[row];
    }
}

static cs_status read_stream(cs_pool *pool, cs_text_stream *stream, const char *path,
                             cs_parameter_use use, int64_t max_rows, cs_named_columns *columns) {
    const bool is_bank = use == CS_FOR_TEMPLATES;
    cs_text_column known[CS_PARAMETER_COUNT];
    char names[CS_PARAMETER_COUNT][CS_PARAMETER_NAME_BYTES];
    for (cs_parameter parameter = 0; parameter < CS_PARAMETER_COUNT; parameter++)
        known[parameter] = (cs_text_column){cs_parameter_name(parameter, names[parameter]),
                                            kind_of(parameter), false};
    const cs_text_schema schema = {
        .columns = known,
        .column_count = CS_PARAMETER_COUNT,
        .layouts = is_bank ? "mass1 mass2|mass1 mass2 spin1z spin2z" : NULL,
        .max_rows = max_rows,
        .column_named = is_bank ? bank_column_named : injection_column_named,
        .lacks = is_bank ? bank_lacks : injections_lack};
    CS_TRY(cs_text_table_open(path, &schema, stream));
    if (!cs_ligolw_recognises(stream))
        return cs_text_columns_read(pool, stream, &schema, columns);
    cs_ligolw_table table = {.name = is_bank ? "sngl_inspiral" : "sim_inspiral", .schema = &schema};
    CS_TRY(cs_ligolw_read(pool, stream, &table, 1));
    *columns = table.columns;
    if (is_bank)
        round_to_floats(columns);
    return CS_OK;
}

static cs_status read_hdf(cs_pool *pool, cs_hdf *file, const char *path, cs_parameter_use use,
                          int64_t max_rows, cs_named_columns *columns) {
    CS_TRY(cs_hdf_open(path, file));
    return cs_hdf_parameter_columns(pool, file, use, max_rows, columns);
}

cs_status cs_parameter_file_read(cs_pool *pool, const char *path, cs_parameter_use use,
                                 int64_t max_rows, cs_parameter_table *table) {
    cs_hdf file = {0};
    cs_text_stream stream = {0};
    cs_named_columns columns = {0};
    const cs_status status = cs_hdf_recognises(path)
                                 ? read_hdf(pool, &file, path, use, max_rows, &columns)
                                 : read_stream(pool, &stream, path, use, max_rows, &columns);
    cs_hdf_close(&file);
    cs_text_stream_close(&stream);
    CS_TRY(status);
    return cs_parameter_table_make(pool, path, &columns, use, table);
}
