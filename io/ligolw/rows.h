/* The columns of one LIGO_LW table, and the delimited text of its Stream element. */
#ifndef CS_IO_LIGOLW_ROWS_H
#define CS_IO_LIGOLW_ROWS_H

#include "io/ligolw.h"
#include "io/text/lines.h"

/* Starts as {.pool, .table}, with the rest 0. Messages lack the file and the line. */
typedef struct {
    cs_pool *pool;
    cs_ligolw_table *table;
    char delimiter; /* 0 until the Stream starts */

    int column_count;
    struct {
        const char *name;
        const cs_text_column *known; /* NULL: passed over */
        bool holds_floats;
        cs_text_values values;
    } columns[CS_TEXT_MAX_CELLS];
    int32_t *lines;
    int64_t row_count, room;
    char *words; /* where the next is kept */
    size_t word_room;

    int column;
    enum { CS_BEFORE_CELL, CS_IN_CELL, CS_IN_QUOTES, CS_AFTER_BACKSLASH, CS_AFTER_CELL } place;
    size_t length;
    char cell[CS_TEXT_MAX_LINE + 1];
} cs_ligolw_rows;

cs_status cs_ligolw_add_column(cs_ligolw_rows *rows, const char *name, const char *type);

/* Any piece of the Stream's text. */
cs_status cs_ligolw_add_text(cs_ligolw_rows *rows, const char *text, int length, int64_t line);

/* Fills in the table. */
cs_status cs_ligolw_finish(cs_ligolw_rows *rows);

#endif
