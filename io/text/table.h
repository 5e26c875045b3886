/* The one reader of text tables: banks, injections, gates, segments, PSDs and vetoed times.
 *
 *     enum { START, END };
 *     static const cs_text_column columns[] = {{"start|gps_start", CS_TEXT_TIME, true},
 *                                              {"end|stop|gps_end", CS_TEXT_TIME, true}};
 *     static const cs_text_schema format = {columns, 2, "start end", .max_rows = 10000000};
 *     cs_text_table table;
 *     CS_TRY(cs_text_table_read(pool, path, &format, &table));
 *     ... table.columns[START].numbers[row] ...
 *     return cs_text_table_refuse(&table, row, END, "it is before the start; swap the two");
 *
 * Cells are separated by commas, semicolons, tabs or blanks, and may be quoted. Comments, empty
 * rows, a title above the header and unknown columns are passed over. Names match in any letter
 * case, without regard to blanks, underscores or a unit in brackets. */
#ifndef CS_IO_TEXT_TABLE_H
#define CS_IO_TEXT_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "io/text/stream.h"
#include "lib/parameters/columns.h"

typedef enum {
    CS_TEXT_NUMBER,  /* finite */
    CS_TEXT_TIME,    /* GPS seconds, or a UTC date, which is turned into them */
    CS_TEXT_INTEGER, /* all 64 bits kept */
    CS_TEXT_WORD,
} cs_text_kind;

typedef struct {
    const char *names; /* "mass1|m1": the first is the one that messages and layouts use */
    cs_text_kind kind;
    bool required; /* the column, and a value in every row */
} cs_text_column;

/* For printf's "%.*s". */
#define CS_TEXT_NAME(column) (int)strcspn((column)->names, "|"), (column)->names

enum { CS_TEXT_MAX_COLUMNS = 128 };

typedef struct {
    const cs_text_column *columns;
    int column_count;
    /* The orders of columns that a file without a header may have, told apart by their count, with
     * "-" for one to pass over. NULL: a header is needed. */
    const char *layouts;
    int64_t max_rows;
    /* Optional, in place of the columns' own names and `required`: the column of a name, or -1, and
     * the names of what a header lacks, or NULL. With these, a header may repeat a column. */
    int (*column_named)(const char *name);
    const char *(*lacks)(const bool *present);
} cs_text_schema;

/* -1 if there is none. */
int cs_text_column_named(const cs_text_schema *format, const char *text, size_t length);

/* Only the array of the column's kind is set, and none if the file lacks the column. An empty cell
 * is NaN or "", and is refused among integers. */
typedef struct {
    double *numbers; /* numbers and times */
    int64_t *integers;
    const char **words;
} cs_text_values;

typedef struct {
    const char *path;
    const cs_text_schema *format;
    int64_t row_count;                           /* may be 0 */
    int32_t *lines;                              /* of each row in the file, from 1 */
    cs_text_values columns[CS_TEXT_MAX_COLUMNS]; /* in the format's order */
} cs_text_table;

/* The arrays belong to the pool; path and format must outlive the table. */
cs_status cs_text_table_read(cs_pool *pool, const char *path, const cs_text_schema *format,
                             cs_text_table *table);

/* The same in two steps, for a caller that first looks at what the file is. */
cs_status cs_text_table_open(const char *path, const cs_text_schema *format,
                             cs_text_stream *stream);
cs_status cs_text_table_parse(cs_pool *pool, cs_text_stream *stream, const cs_text_schema *format,
                              cs_text_table *table);

/* Or every column under the file's own name for it, with values for those that the format knows. */
cs_status cs_text_columns_read(cs_pool *pool, cs_text_stream *stream, const cs_text_schema *format,
                               cs_named_columns *columns);

void cs_text_table_blame(const cs_text_table *table, int64_t row, int column);

/* Fails with "FILE, line L, column NAME, value V: " and the message; column -1 blames the row. */
#define cs_text_table_refuse(table, row, column, ...)                                              \
    (cs_error_set(__VA_ARGS__), cs_text_table_blame(table, row, column), CS_BAD_INPUT)

#endif
