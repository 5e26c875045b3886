#include "lib/parameters/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/numeric.h"
#include "lib/parameters/derive.h"

enum { LIST_BYTES = 600 };

typedef struct {
    cs_pool *pool;
    cs_parameter_use use;
    cs_parameter_table *table;
    cs_named_column chosen[CS_KEPT_PARAMETERS];
    char ignored[LIST_BYTES];
} sorter;

void cs_parameter_blame(const cs_parameter_table *table, int64_t row, int parameter) {
    char cell[128] = "";
    if (parameter != CS_WHOLE_ROW) {
        const char *name = table->given_names[parameter];
        const int length = snprintf(cell, sizeof cell, ", column %.40s",
                                    name ? name : CS_PARAMETER_NAME(parameter));
        if (parameter < CS_NUMBER_PARAMETERS && cs_parameter_given(table, row, parameter))
            snprintf(cell + length, sizeof cell - length, ", value \"%.15g\"",
                     table->numbers[parameter][row]);
    }
    cs_error_prefix("%s, %s %lld%s", table->name, table->lines ? "line" : "index",
                    (long long)(table->lines ? table->lines[row] : row), cell);
}

static void add_to_list(char list[LIST_BYTES], const char *name) {
    const size_t used = strlen(list);
    snprintf(list + used, LIST_BYTES - used, "%s%.40s", used ? ", " : "", name);
    for (char *letter = list + used; *letter; letter++)
        *letter = (unsigned char)*letter < ' ' ? '?' : *letter;
}

/* NaN for a word that is no number. */
static double number_in(const cs_named_column *column, int64_t row) {
    if (column->numbers || column->integers)
        return column->numbers ? column->numbers[row] : (double)column->integers[row];
    const char *word = column->words && column->words[row] ? column->words[row] : "";
    char *end;
    const double number = strtod(word, &end);
    return end > word && !*end ? number : NAN;
}

/* The first row that holds more than the default, or the count of rows. */
static int64_t first_row_set(const sorter *in, const cs_named_column *column, double unset) {
    int64_t row = 0;
    for (; row < in->table->count; row++) {
        const char *word = column->words ? column->words[row] : NULL;
        const bool is_empty = word ? !*word || strcasecmp(word, "none") == 0
                                   : in->table->lines && isnan(number_in(column, row));
        if (!is_empty && number_in(column, row) != unset)
            break;
    }
    return row;
}

/* PyCBC's converter writes some numbers as text. */
static cs_status convert_to_numbers(const sorter *in, cs_named_column *column) {
    double *numbers;
    CS_TRY(CS_HOST_ARRAY(in->pool, numbers, in->table->count));
    for (int64_t row = 0; row < in->table->count; row++)
        if (isnan(numbers[row] = number_in(column, row)))
            return cs_parameter_refuse(in->table, row, CS_WHOLE_ROW,
                                       "the column %s must hold numbers", column->name);
    *column = (cs_named_column){.name = column->name, .numbers = numbers};
    return CS_OK;
}

static cs_status convert(const sorter *in, cs_parameter parameter, cs_named_column *column) {
    const char *source = in->table->name;
    if (parameter == CS_TEMPLATE_HASH && !column->integers)
        return cs_fail(CS_BAD_INPUT, "%s: the column %s must hold 64-bit integers", source,
                       column->name);
    if (parameter > CS_TEMPLATE_HASH && !column->words)
        return cs_fail(CS_BAD_INPUT, "%s: the column %s must hold text", source, column->name);
    if ((parameter == CS_GPS_TIME || parameter == CS_GPS_SECONDS) && column->holds_floats)
        return cs_fail(CS_BAD_INPUT, "%s: %s is too narrow for GPS times; save it as float64",
                       source, column->name);
    return parameter < CS_NUMBER_PARAMETERS && !column->numbers ? convert_to_numbers(in, column)
                                                                : CS_OK;
}

static bool same_cell(const cs_named_column *a, const cs_named_column *b, int64_t row) {
    if (a->words && b->words)
        return strcasecmp(a->words[row], b->words[row]) == 0;
    if (a->integers && b->integers)
        return a->integers[row] == b->integers[row];
    const double x = number_in(a, row), y = number_in(b, row);
    return x == y || (isnan(x) && isnan(y)) ||
           (a->holds_floats != b->holds_floats && (float)x == (float)y);
}

static cs_status choose(sorter *in, cs_parameter parameter, cs_named_column column) {
    CS_TRY(convert(in, parameter, &column));
    cs_named_column *chosen = &in->chosen[parameter];
    if (!chosen->name)
        *chosen = column;
    else
        for (int64_t row = 0; row < in->table->count; row++)
            if (!same_cell(chosen, &column, row))
                return cs_parameter_refuse(
                    in->table, row, CS_WHOLE_ROW,
                    "the columns %s and %s are the same quantity, but differ; leave one out",
                    chosen->name, column.name);
    return CS_OK;
}

static void set_aside(sorter *in, cs_parameter parameter, const cs_named_column *column) {
    cs_parameter_table *table = in->table;
    if (parameter >= CS_UNSUPPORTED_TEXT && parameter <= CS_UNSUPPORTED_ORDER) {
        const int64_t row = first_row_set(in, column, parameter == CS_UNSUPPORTED_ORDER ? -1 : 0);
        if (row < table->count && !table->unsupported.name)
            table->unsupported = (cs_unsupported_column){column->name, row};
    } else if (parameter == CS_UNKNOWN_COLUMN ||
               (parameter == CS_PRIVATE_USE && first_row_set(in, column, 0) < table->count)) {
        add_to_list(in->ignored, column->name);
    }
}

static cs_status sort_columns(sorter *in, const cs_named_columns *given) {
    bool has_good_name[CS_KEPT_PARAMETERS] = {false};
    for (int lesser = 0; lesser < 2; lesser++) {
        for (int i = 0; i < given->column_count; i++) {
            const cs_named_column *column = &given->columns[i];
            bool yields = false;
            const cs_parameter parameter = cs_parameter_named(column->name, in->use, &yields);
            if (yields != lesser)
                continue;
            for (int64_t row = 0; column->words && row < given->row_count; row++)
                if (!column->words[row])
                    return cs_fail(CS_BAD_INPUT, "%s: the column %s must hold text in every row",
                                   in->table->name, column->name);
            if (parameter >= CS_KEPT_PARAMETERS) {
                set_aside(in, parameter, column);
            } else if (!yields || !has_good_name[parameter]) {
                has_good_name[parameter] = !yields;
                CS_TRY(choose(in, parameter, *column));
            }
        }
    }
    return CS_OK;
}

static cs_status take_chosen(const sorter *in) {
    cs_parameter_table *table = in->table;
    bool present[CS_PARAMETER_COUNT] = {false};
    table->holds_floats = true;
    for (cs_parameter parameter = 0; parameter < CS_KEPT_PARAMETERS; parameter++) {
        const cs_named_column *column = &in->chosen[parameter];
        table->given_names[parameter] = column->name;
        present[parameter] = column->name != NULL;
        if (parameter < CS_NUMBER_PARAMETERS)
            table->numbers[parameter] = column->numbers;
        if (parameter <= CS_SPIN2Z && column->name)
            table->holds_floats &= column->holds_floats;
    }
    table->holds_floats &= present[CS_MASS1];
    table->hashes = in->chosen[CS_TEMPLATE_HASH].integers;
    table->approximants = in->chosen[CS_APPROXIMANT].words;
    table->detectors = in->chosen[CS_DETECTOR_NAME].words;
    table->mode_arrays = in->chosen[CS_MODE_ARRAY].words;
    const char *lacking = cs_parameters_lack(present, in->use);
    if (!lacking)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s lacks a column named %s%s%s", table->name, lacking,
                   *in->ignored ? "; these are not known: " : "", in->ignored);
}

/* A column that is passed over may be a misspelling of one that is absent. */
static void warn_of_ignored(const sorter *in) {
    static const cs_parameter physical[] = {
        CS_SPIN1Z, CS_SPIN2Z, CS_LAMBDA1, CS_LAMBDA2,     CS_ECCENTRICITY, CS_SPIN1X,
        CS_SPIN1Y, CS_SPIN2X, CS_SPIN2Y,  CS_INCLINATION, CS_COA_PHASE,    CS_F_LOWER,
        CS_F_REF,  CS_RA,     CS_DEC,     CS_DISTANCE,    CS_POLARIZATION};
    char absent[LIST_BYTES] = "";
    for (int i = 0; i < CS_COUNT_OF(physical); i++) {
        const char *name = CS_PARAMETER_NAME(physical[i]);
        if (!in->table->numbers[physical[i]] &&
            cs_parameter_named(name, in->use, NULL) != CS_BOOKKEEPING)
            add_to_list(absent, name);
    }
    if (*in->ignored && *absent)
        cs_warn("%s: these columns are not used: %s. Rename any that stands for one that is "
                "absent: %s",
                in->table->name, in->ignored, absent);
}

cs_status cs_parameter_table_make(cs_pool *pool, const char *name, const cs_named_columns *columns,
                                  cs_parameter_use use, cs_parameter_table *table) {
    *table =
        (cs_parameter_table){.name = name, .count = columns->row_count, .lines = columns->lines};
    sorter in = {.pool = pool, .use = use, .table = table};
    CS_TRY(sort_columns(&in, columns));
    CS_TRY(take_chosen(&in));
    CS_TRY(cs_parameters_derive(pool, use, table));
    warn_of_ignored(&in);
    return CS_OK;
}
