#include "io/text/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/numeric.h"
#include "base/text.h"
#include "io/text/layout.h"
#include "io/text/value.h"

/* A file may be this large for each row that it may have, and 1 MB more. */
enum { BYTES_PER_ROW = 512 };

typedef struct {
    cs_text_table *table;
    cs_text_layout layout;
    cs_text_cells cells;
    char *words; /* where the next word is kept */
    /* The first cell with each decimal mark. */
    struct {
        int64_t line;
        int column;
        char text[32];
    } marks[CS_MARK_COUNT];
} reader;

static void blame_cell(const cs_text_table *table, int64_t line, int column, const char *text) {
    char shown[44];
    snprintf(shown, sizeof shown, "%.40s%s", text, strlen(text) > 40 ? "..." : "");
    for (char *c = shown; *c; c++)
        *c = (unsigned char)*c < ' ' ? '?' : *c;
    cs_error_prefix("%s, line %lld, column %.*s, value \"%s\"", table->path, (long long)line,
                    CS_TEXT_NAME(&table->format->columns[column]), shown);
}

void cs_text_table_blame(const cs_text_table *table, int64_t row, int column) {
    const long long line = table->lines[row];
    if (column < 0) {
        cs_error_prefix("%s, line %lld", table->path, line);
        return;
    }
    const cs_text_values *values = &table->columns[column];
    char text[32] = "";
    if (values->numbers && !isnan(values->numbers[row]))
        snprintf(text, sizeof text, "%.15g", values->numbers[row]);
    if (values->integers)
        snprintf(text, sizeof text, "%lld", (long long)values->integers[row]);
    blame_cell(table, line, column, values->words ? values->words[row] : text);
}

static const char *store_cell(reader *in, int column, const char *text) {
    const cs_text_column *spec = &in->table->format->columns[column];
    const cs_text_values *values = &in->table->columns[column];
    const int64_t row = in->table->row_count;
    if (!*text && (spec->required || spec->kind == CS_TEXT_INTEGER))
        return "the cell is empty; fill it in or remove the row";
    if (spec->kind == CS_TEXT_INTEGER)
        return cs_text_to_integer(text, &values->integers[row]);
    if (spec->kind == CS_TEXT_WORD) {
        values->words[row] = in->words;
        in->words = stpcpy(in->words, text) + 1;
        return NULL;
    }
    values->numbers[row] = NAN;
    if (!*text)
        return NULL;
    cs_decimal_mark mark = CS_MARK_NONE;
    const char *fault = spec->kind == CS_TEXT_TIME
                            ? cs_text_to_time(text, &values->numbers[row], &mark)
                            : cs_text_to_number(text, &values->numbers[row], &mark);
    if (!fault && !in->marks[mark].line) {
        in->marks[mark].line = in->table->lines[row];
        in->marks[mark].column = column;
        snprintf(in->marks[mark].text, sizeof in->marks[mark].text, "%s", text);
    }
    return fault;
}

static cs_status store_row(reader *in, const cs_text_line *line) {
    cs_text_table *table = in->table;
    const cs_text_cells *cells = &in->cells;
    table->lines[table->row_count] = (int32_t)CS_MIN(line->number, INT32_MAX);
    const char *fault = cs_text_split(line, in->layout.separator, &in->cells);
    if (fault)
        return cs_text_table_refuse(table, table->row_count, -1, "%s", fault);
    if (cells->count > in->layout.cell_count || cells->written_count < in->layout.cell_count)
        return cs_text_table_refuse(
            table, table->row_count, -1,
            "the table has %d columns, but this line %d; check its separators and decimal marks, "
            "or put # before a line that is not data",
            in->layout.cell_count, cells->written_count);
    if (cells->count > 0 && strcasecmp(cells->cells[0], "total") == 0)
        return cs_text_table_refuse(table, table->row_count, -1, "remove this row of totals");
    for (int column = 0; column < table->format->column_count; column++) {
        const int cell = in->layout.cell_of[column];
        if (cell >= 0 && (fault = store_cell(in, column, cells->cells[cell]))) {
            cs_error_set("%s", fault);
            blame_cell(table, line->number, column, cells->cells[cell]);
            return CS_BAD_INPUT;
        }
    }
    table->row_count++;
    return CS_OK;
}

/* 1,234 is read only where other numbers show decimal commas alone, and 1.234 only where none does.
 */
static cs_status check_decimal_marks(const reader *in) {
    const bool has_commas = in->marks[CS_MARK_COMMA].line > 0;
    const bool has_points = in->marks[CS_MARK_POINT].line > 0;
    cs_decimal_mark blamed = CS_MARK_DOUBTFUL_COMMA;
    if (has_commas && (!has_points || !in->marks[blamed].line))
        blamed = CS_MARK_DOUBTFUL_POINT;
    if (!in->marks[blamed].line)
        return CS_OK;
    cs_error_set("its %s could mark decimals or thousands; use decimal points throughout, and no "
                 "marks between thousands",
                 blamed == CS_MARK_DOUBTFUL_POINT ? "point" : "comma");
    blame_cell(in->table, in->marks[blamed].line, in->marks[blamed].column, in->marks[blamed].text);
    return CS_BAD_INPUT;
}

/* A spreadsheet counts days since 1900; the years 2000 to 2050 would pass for a day in 1980. */
static void warn_of_serial_dates(const cs_text_table *table, int column) {
    const double *times = table->columns[column].numbers;
    for (int64_t row = 0; row < table->row_count; row++)
        if (times[row] < 36526 || times[row] > 54789)
            return;
    if (table->row_count > 0 && !isnan(times[0]))
        cs_warn(
            "%s: column %.*s is read as GPS seconds, but looks like a spreadsheet's day numbers",
            table->path, CS_TEXT_NAME(&table->format->columns[column]));
}

static cs_status allocate_columns(cs_pool *pool, reader *in) {
    cs_text_table *table = in->table;
    const cs_text_schema *format = table->format;
    int64_t rows = 0, bytes = 0;
    for (cs_text_line line = in->layout.before_data; cs_text_next_line(&line);) {
        rows += !line.is_comment;
        bytes += (int64_t)line.length + 1;
        if (rows > format->max_rows)
            return cs_fail(CS_BAD_INPUT,
                           "%s has more than the %lld rows that such a table may have", table->path,
                           (long long)format->max_rows);
    }
    CS_TRY(CS_HOST_ARRAY(pool, table->lines, rows));
    for (int column = 0; column < format->column_count; column++) {
        cs_text_values *values = &table->columns[column];
        const cs_text_kind kind = format->columns[column].kind;
        if (in->layout.cell_of[column] < 0)
            continue;
        if (kind == CS_TEXT_INTEGER)
            CS_TRY(CS_HOST_ARRAY(pool, values->integers, rows));
        else if (kind == CS_TEXT_WORD)
            CS_TRY(CS_HOST_ARRAY(pool, values->words, rows));
        else
            CS_TRY(CS_HOST_ARRAY(pool, values->numbers, rows));
        if (kind == CS_TEXT_WORD && !in->words)
            CS_TRY(CS_HOST_ARRAY(pool, in->words, bytes));
    }
    return CS_OK;
}

static cs_status find_layout(cs_pool *scratch, cs_text_stream *stream, reader *in) {
    cs_text_line start = {0};
    CS_TRY(cs_text_stream_rest(stream, scratch, &start.rest));
    return cs_text_find_layout(in->table, start, &in->cells, &in->layout);
}

static cs_status store_rows(cs_pool *pool, reader *in) {
    cs_text_table *table = in->table;
    CS_TRY(allocate_columns(pool, in));
    for (cs_text_line line = in->layout.before_data; cs_text_next_line(&line);)
        if (!line.is_comment)
            CS_TRY(store_row(in, &line));
    for (int column = 0; column < table->format->column_count; column++)
        if (table->format->columns[column].kind == CS_TEXT_TIME && table->columns[column].numbers)
            warn_of_serial_dates(table, column);
    return check_decimal_marks(in);
}

cs_status cs_text_table_open(const char *path, const cs_text_schema *format,
                             cs_text_stream *stream) {
    return cs_text_stream_open(path, format->max_rows * BYTES_PER_ROW + 1000000, stream);
}

cs_status cs_text_table_parse(cs_pool *pool, cs_text_stream *stream, const cs_text_schema *format,
                              cs_text_table *table) {
    *table = (cs_text_table){.path = stream->path, .format = format};
    reader in = {.table = table};
    cs_pool scratch = {0};
    cs_status status = find_layout(&scratch, stream, &in);
    if (status == CS_OK)
        status = store_rows(pool, &in);
    cs_pool_release(&scratch);
    return status;
}

cs_status cs_text_table_read(cs_pool *pool, const char *path, const cs_text_schema *format,
                             cs_text_table *table) {
    cs_text_stream stream = {0};
    cs_status status = cs_text_table_open(path, format, &stream);
    if (status == CS_OK)
        status = cs_text_table_parse(pool, &stream, format, table);
    cs_text_stream_close(&stream);
    return status;
}

/* Lays the table out again, with a column for each cell that the format knows. */
static cs_status name_cells(cs_pool *pool, reader *in, cs_named_column *named, cs_text_column *own,
                            int *own_count) {
    const cs_text_schema *format = in->table->format;
    cs_text_layout *layout = &in->layout;
    const cs_text_layout found = *layout;
    if (found.header_separator)
        cs_text_split(&found.before_data, found.header_separator, &in->cells);
    for (int cell = 0; cell < found.cell_count; cell++) {
        const char *name = found.header_separator ? in->cells.cells[cell] : "";
        for (int column = 0; !found.header_separator && column < format->column_count; column++)
            name = found.cell_of[column] == cell ? format->columns[column].names : name;
        size_t length = 0;
        const int column = cs_text_column_headed(format, name, &length);
        CS_TRY(cs_text_format(pool, &named[cell].name, "%.*s", (int)length, name));
        if (column < 0)
            continue;
        if (*own_count == CS_TEXT_MAX_COLUMNS)
            return cs_fail(CS_BAD_INPUT, "%s repeats too many columns", in->table->path);
        own[*own_count] = format->columns[column];
        own[*own_count].names = named[cell].name;
        layout->cell_of[(*own_count)++] = cell;
    }
    return CS_OK;
}

static cs_status read_columns(cs_pool *pool, cs_pool *scratch, cs_text_stream *stream,
                              const cs_text_schema *format, cs_named_columns *columns) {
    cs_text_table table = {.path = stream->path, .format = format};
    reader in = {.table = &table};
    CS_TRY(find_layout(scratch, stream, &in));
    cs_named_column *named;
    CS_TRY(CS_HOST_ARRAY(pool, named, in.layout.cell_count));
    cs_text_column own[CS_TEXT_MAX_COLUMNS];
    cs_text_schema as_written = {.columns = own, .max_rows = format->max_rows};
    CS_TRY(name_cells(pool, &in, named, own, &as_written.column_count));
    table.format = &as_written;
    CS_TRY(store_rows(pool, &in));
    for (int column = 0; column < as_written.column_count; column++) {
        cs_named_column *result = &named[in.layout.cell_of[column]];
        result->numbers = table.columns[column].numbers;
        result->integers = table.columns[column].integers;
        result->words = table.columns[column].words;
    }
    *columns = (cs_named_columns){named, in.layout.cell_count, table.row_count, table.lines};
    return CS_OK;
}

cs_status cs_text_columns_read(cs_pool *pool, cs_text_stream *stream, const cs_text_schema *format,
                               cs_named_columns *columns) {
    cs_pool scratch = {0};
    const cs_status status = read_columns(pool, &scratch, stream, format, columns);
    cs_pool_release(&scratch);
    return status;
}
