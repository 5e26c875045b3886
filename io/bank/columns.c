#include "io/bank/columns.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/random.h"
#include "io/bank.h"
#include "io/text/table.h"
#include "lib/waveform/template_hash.h"

enum { HASH = CS_BANK_NUMBER_COUNT, APPROXIMANT, COLUMN_COUNT, NAME_SIZE = 32 };

static const cs_text_column COLUMNS[COLUMN_COUNT] = {
    [CS_BANK_MASS1] = {"mass1|m1", CS_TEXT_NUMBER, true},
    [CS_BANK_MASS2] = {"mass2|m2", CS_TEXT_NUMBER, true},
    [CS_BANK_INCLINATION] = {"inclination", CS_TEXT_NUMBER, false},
    [CS_BANK_SPIN1X] = {"spin1x|s1x", CS_TEXT_NUMBER, false},
    [CS_BANK_SPIN1Y] = {"spin1y|s1y", CS_TEXT_NUMBER, false},
    [CS_BANK_SPIN1Z] = {"spin1z|s1z|chi1|chi1z|spin1", CS_TEXT_NUMBER, false},
    [CS_BANK_SPIN2X] = {"spin2x|s2x", CS_TEXT_NUMBER, false},
    [CS_BANK_SPIN2Y] = {"spin2y|s2y", CS_TEXT_NUMBER, false},
    [CS_BANK_SPIN2Z] = {"spin2z|s2z|chi2|chi2z|spin2", CS_TEXT_NUMBER, false},
    [CS_BANK_LAMBDA1] = {"lambda1", CS_TEXT_NUMBER, false},
    [CS_BANK_LAMBDA2] = {"lambda2", CS_TEXT_NUMBER, false},
    [CS_BANK_F_LOWER] = {"f_lower|f_low|f_min", CS_TEXT_NUMBER, false},
    [CS_BANK_F_FINAL] = {"f_final", CS_TEXT_NUMBER, false},
    [CS_BANK_DURATION] = {"template_duration", CS_TEXT_NUMBER, false},
    [CS_BANK_ECCENTRICITY] = {"eccentricity", CS_TEXT_NUMBER, false},
    [CS_BANK_QUADRUPOLE1] = {"dquad_mon1", CS_TEXT_NUMBER, false},
    [CS_BANK_QUADRUPOLE2] = {"dquad_mon2", CS_TEXT_NUMBER, false},
    [CS_BANK_COA_PHASE] = {"coa_phase", CS_TEXT_NUMBER, false},
    [CS_BANK_F_REF] = {"f_ref", CS_TEXT_NUMBER, false},
    [HASH] = {"template_hash|hash", CS_TEXT_INTEGER, false},
    [APPROXIMANT] = {"approximant", CS_TEXT_WORD, false},
};

/* PyCBC would pass these on to the model, so they cannot be passed over. */
static const cs_bank_number UNSUPPORTED[] = {
    CS_BANK_INCLINATION, CS_BANK_SPIN1X,       CS_BANK_SPIN1Y,      CS_BANK_SPIN2X,
    CS_BANK_SPIN2Y,      CS_BANK_ECCENTRICITY, CS_BANK_QUADRUPOLE1, CS_BANK_QUADRUPOLE2,
    CS_BANK_COA_PHASE,   CS_BANK_F_REF};

static const char *name_of(int column, char name[NAME_SIZE]) {
    const char *names = COLUMNS[column].names;
    snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(names, "|"), names);
    return name;
}

static cs_status read_text(cs_pool *pool, const char *path, cs_bank_columns *columns) {
    static const cs_text_schema format = {
        COLUMNS, COLUMN_COUNT, "mass1 mass2|mass1 mass2 spin1z spin2z", CS_MAX_TEMPLATES};
    const char *extension = strstr(path, ".xml");
    if (extension && (strcmp(extension, ".xml") == 0 || strcmp(extension, ".xml.gz") == 0))
        return cs_fail(CS_BAD_INPUT,
                       "%s: XML banks are not read; convert it with pycbc_coinc_bank2hdf", path);
    cs_text_table table;
    CS_TRY(cs_text_table_read(pool, path, &format, &table));
    columns->count = (int32_t)table.row_count;
    columns->lines = table.lines;
    columns->hashes = table.columns[HASH].integers;
    columns->approximants = table.columns[APPROXIMANT].words;
    for (int c = 0; c < CS_BANK_NUMBER_COUNT; c++) {
        columns->numbers[c] = table.columns[c].numbers;
        for (int32_t row = 0; row < columns->count && columns->numbers[c]; row++)
            columns->numbers[c][row] = cs_text_table_number(&table, row, c, 0);
    }
    return CS_OK;
}

static cs_status read_dataset(cs_pool *pool, const char *name, int column,
                              cs_bank_columns *columns) {
    const cs_hdf *file = &columns->file;
    int64_t count;
    if (column == APPROXIMANT)
        return cs_hdf_load_text(file, name, columns->count, pool, (char ***)&columns->approximants,
                                &count);
    if (column == HASH)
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
    if (!list.names || COLUMNS[column].required || column == HASH || column == CS_BANK_DURATION)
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

static cs_status read_hdf(cs_pool *pool, const char *path, cs_bank_columns *columns,
                          bool *all_floats) {
    const cs_hdf *file = &columns->file;
    CS_TRY(cs_hdf_open(path, &columns->file));
    CS_TRY(count_templates(file, &columns->count));
    parameter_list list = {NULL, 0};
    if (cs_hdf_has(file, "@parameters"))
        CS_TRY(cs_hdf_load_text(file, "@parameters", 10000, pool, &list.names, &list.count));
    *all_floats = true;
    for (int c = 0; c < COLUMN_COUNT; c++) {
        char name[NAME_SIZE];
        if (!is_used(file, list, c, name_of(c, name)))
            continue;
        cs_hdf_info info;
        CS_TRY(cs_hdf_describe(file, name, &info));
        if (info.count != columns->count)
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s has %lld values but mass1 has %d; each needs one a template",
                           path, name, (long long)info.count, columns->count);
        CS_TRY(read_dataset(pool, name, c, columns));
        if (c <= CS_BANK_SPIN2Z)
            *all_floats &= info.content == CS_HDF_HOLDS_REALS && info.item_bytes == sizeof(float);
    }
    return CS_OK;
}

void cs_bank_blame(const cs_bank_columns *columns, const char *path, int32_t row) {
    cs_error_prefix("%s, %s %d (masses %g and %g)", path, columns->lines ? "line" : "template",
                    columns->lines ? columns->lines[row] : row,
                    columns->numbers[CS_BANK_MASS1][row], columns->numbers[CS_BANK_MASS2][row]);
}

static cs_status refuse_unsupported(const cs_bank_columns *columns, const char *path) {
    for (int i = 0; i < CS_COUNT_OF(UNSUPPORTED); i++) {
        const double *values = columns->numbers[UNSUPPORTED[i]];
        for (int32_t row = 0; values && row < columns->count; row++) {
            if (values[row] == 0)
                continue;
            char name[NAME_SIZE];
            cs_error_set("%s is %g, but only 0 is supported: templates are face-on and circular, "
                         "with aligned spins and the model's own phase; set it to 0",
                         name_of(UNSUPPORTED[i], name), values[row]);
            cs_bank_blame(columns, path, row);
            return CS_BAD_INPUT;
        }
    }
    return CS_OK;
}

static cs_status derive_hashes(cs_pool *pool, cs_bank_columns *columns, bool as_floats) {
    CS_TRY(CS_HOST_ARRAY(pool, columns->hashes, columns->count));
    for (int32_t row = 0; row < columns->count; row++) {
        double values[CS_MAX_HASHED_VALUES];
        int count = 0;
        for (int c = 0; c <= CS_BANK_SPIN2Z; c++)
            if (columns->numbers[c])
                values[count++] = columns->numbers[c][row];
        columns->hashes[row] = cs_template_hash(values, count, as_floats);
    }
    return CS_OK;
}

/* Triggers name their template by its hash alone. */
static cs_status refuse_repeats(cs_pool *pool, const cs_bank_columns *columns, const char *path) {
    const uint64_t size = 2 * (uint64_t)columns->count;
    int32_t *slots; /* an open hash table of rows, counted from 1 */
    CS_TRY(CS_HOST_ARRAY(pool, slots, size));
    for (int32_t row = 0; row < columns->count; row++) {
        cs_random scrambler = {(uint64_t)columns->hashes[row]};
        uint64_t slot = cs_random_bits(&scrambler) % size;
        while (slots[slot] && columns->hashes[slots[slot] - 1] != columns->hashes[row])
            slot = (slot + 1) % size;
        if (slots[slot]) {
            const int32_t other = slots[slot] - 1;
            cs_error_set("it has the same template_hash, %lld, as %s %d; remove one of them, or "
                         "give each a hash of its own",
                         (long long)columns->hashes[row], columns->lines ? "line" : "template",
                         columns->lines ? columns->lines[other] : other);
            cs_bank_blame(columns, path, row);
            return CS_BAD_INPUT;
        }
        slots[slot] = row + 1;
    }
    return CS_OK;
}

cs_status cs_bank_columns_read(cs_pool *pool, const char *path, cs_bank_columns *columns) {
    bool all_floats = false;
    CS_TRY(cs_hdf_recognises(path) ? read_hdf(pool, path, columns, &all_floats)
                                   : read_text(pool, path, columns));
    if (columns->count == 0)
        return cs_fail(CS_BAD_INPUT, "%s holds no templates", path);
    CS_TRY(refuse_unsupported(columns, path));
    const bool has_hashes = columns->hashes != NULL;
    if (!has_hashes)
        CS_TRY(derive_hashes(pool, columns, all_floats));
    const cs_status status = refuse_repeats(pool, columns, path);
    if (status != CS_BAD_INPUT || !has_hashes)
        return status;
    cs_warn("%s", cs_error_message()); /* PyCBC runs such a bank */
    return CS_OK;
}
