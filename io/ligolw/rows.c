#include "io/ligolw/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/text/value.h"

enum { WORD_BLOCK_BYTES = 1 << 20 };

cs_status cs_ligolw_add_column(cs_ligolw_rows *rows, const char *name, const char *type) {
    if (rows->delimiter)
        return cs_fail(CS_BAD_INPUT, "a Column comes after the table's Stream");
    if (rows->column_count == CS_TEXT_MAX_CELLS)
        return cs_fail(CS_BAD_INPUT, "the table has more than %d columns", CS_TEXT_MAX_CELLS);
    const char *colon = strrchr(name, ':'), *bare = colon ? colon + 1 : name;
    const cs_text_schema *schema = rows->table->schema;
    const int known = cs_text_column_named(schema, bare, strlen(bare));
    const int index = rows->column_count++;
    rows->columns[index].known = known < 0 ? NULL : &schema->columns[known];
    rows->columns[index].holds_floats = strcmp(type, "real_4") == 0 || strcmp(type, "float") == 0;
    return cs_text_format(rows->pool, &rows->columns[index].name, "%.100s", bare);
}

static cs_status make_room(cs_ligolw_rows *rows) {
    rows->room = 2 * rows->room + 16;
    CS_TRY(CS_GROW_HOST_ARRAY(rows->pool, rows->lines, rows->room));
    for (int i = 0; i < rows->column_count; i++) {
        cs_text_values *values = &rows->columns[i].values;
        if (!rows->columns[i].known)
            continue;
        if (rows->columns[i].known->kind == CS_TEXT_WORD)
            CS_TRY(CS_GROW_HOST_ARRAY(rows->pool, values->words, rows->room));
        else if (rows->columns[i].known->kind == CS_TEXT_INTEGER)
            CS_TRY(CS_GROW_HOST_ARRAY(rows->pool, values->integers, rows->room));
        else
            CS_TRY(CS_GROW_HOST_ARRAY(rows->pool, values->numbers, rows->room));
    }
    return CS_OK;
}

static cs_status start_row(cs_ligolw_rows *rows, int64_t line) {
    if (rows->column_count == 0)
        return cs_fail(CS_BAD_INPUT, "the table has values, but no Column");
    if (rows->row_count == rows->table->schema->max_rows)
        return cs_fail(CS_BAD_INPUT, "the table has more than the %lld rows that it may have",
                       (long long)rows->row_count);
    if (rows->row_count == rows->room)
        CS_TRY(make_room(rows));
    rows->lines[rows->row_count] = (int32_t)CS_MIN(line, INT32_MAX);
    return CS_OK;
}

static cs_status keep_word(cs_ligolw_rows *rows, const char **words) {
    const int64_t row = rows->row_count;
    if (row > 0 && strcmp(words[row - 1], rows->cell) == 0) {
        words[row] = words[row - 1];
        return CS_OK;
    }
    if (rows->word_room <= rows->length) {
        CS_TRY(CS_HOST_ARRAY(rows->pool, rows->words, WORD_BLOCK_BYTES));
        rows->word_room = WORD_BLOCK_BYTES;
    }
    words[row] = memcpy(rows->words, rows->cell, rows->length + 1);
    rows->words += rows->length + 1;
    rows->word_room -= rows->length + 1;
    return CS_OK;
}

static const char *to_number(const char *text, double *number) {
    char *end = NULL;
    *number = *text ? strtod(text, &end) : NAN;
    return end && (*end || !isfinite(*number)) ? "it is not a finite number" : NULL;
}

static cs_status end_cell(cs_ligolw_rows *rows) {
    const cs_text_values *values = &rows->columns[rows->column].values;
    const char *fault = NULL;
    rows->cell[rows->length] = '\0';
    if (values->words)
        CS_TRY(keep_word(rows, values->words));
    else if (values->integers)
        fault = cs_text_to_integer(rows->cell, &values->integers[rows->row_count]);
    else if (values->numbers)
        fault = to_number(rows->cell, &values->numbers[rows->row_count]);
    if (fault)
        return cs_fail(CS_BAD_INPUT, "column %s, value \"%.40s\": %s",
                       rows->columns[rows->column].name, rows->cell, fault);
    rows->place = CS_BEFORE_CELL;
    rows->length = 0;
    if (++rows->column == rows->column_count) {
        rows->column = 0;
        rows->row_count++;
    }
    return CS_OK;
}

static cs_status append(cs_ligolw_rows *rows, char letter) {
    if (rows->length == CS_TEXT_MAX_LINE)
        return cs_fail(CS_BAD_INPUT,
                       "a value is longer than %d characters, or a quote is not closed",
                       CS_TEXT_MAX_LINE);
    rows->cell[rows->length++] = letter;
    return CS_OK;
}

static cs_status take_quoted(cs_ligolw_rows *rows, char letter) {
    if (rows->place == CS_IN_QUOTES && (letter == '"' || letter == '\\')) {
        rows->place = letter == '"' ? CS_AFTER_CELL : CS_AFTER_BACKSLASH;
        return CS_OK;
    }
    rows->place = CS_IN_QUOTES;
    return append(rows, letter);
}

static cs_status take_letter(cs_ligolw_rows *rows, char letter, int64_t line) {
    if (rows->place == CS_IN_QUOTES || rows->place == CS_AFTER_BACKSLASH)
        return take_quoted(rows, letter);
    if (isspace((unsigned char)letter)) {
        rows->place = rows->place == CS_IN_CELL ? CS_AFTER_CELL : rows->place;
        return CS_OK;
    }
    if (rows->place == CS_BEFORE_CELL && rows->column == 0)
        CS_TRY(start_row(rows, line));
    if (letter == rows->delimiter)
        return end_cell(rows);
    if (rows->place == CS_AFTER_CELL)
        return cs_fail(CS_BAD_INPUT, "a '%c' is missing after the value of %s", rows->delimiter,
                       rows->columns[rows->column].name);
    rows->place = rows->place == CS_BEFORE_CELL && letter == '"' ? CS_IN_QUOTES : CS_IN_CELL;
    return rows->place == CS_IN_CELL ? append(rows, letter) : CS_OK;
}

cs_status cs_ligolw_add_text(cs_ligolw_rows *rows, const char *text, int length, int64_t line) {
    for (int i = 0; i < length; i++)
        CS_TRY(take_letter(rows, text[i], line));
    return CS_OK;
}

cs_status cs_ligolw_finish(cs_ligolw_rows *rows) {
    if (rows->place == CS_IN_QUOTES || rows->place == CS_AFTER_BACKSLASH)
        return cs_fail(CS_BAD_INPUT, "a quote is not closed");
    if (rows->place != CS_BEFORE_CELL)
        CS_TRY(end_cell(rows));
    if (rows->column != 0)
        return cs_fail(CS_BAD_INPUT,
                       "the table has %d columns, but its last row %d values; a value was lost or "
                       "added, in that row or one before",
                       rows->column_count, rows->column);
    if (rows->room == 0)
        CS_TRY(make_room(rows));
    cs_named_column *named;
    CS_TRY(CS_HOST_ARRAY(rows->pool, named, rows->column_count));
    for (int i = 0; i < rows->column_count; i++) {
        const cs_text_values values = rows->columns[i].values;
        named[i] = (cs_named_column){rows->columns[i].name, values.numbers, values.integers,
                                     values.words, rows->columns[i].holds_floats};
    }
    rows->table->columns =
        (cs_named_columns){named, rows->column_count, rows->row_count, rows->lines};
    return CS_OK;
}
