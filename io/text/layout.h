/* Finds where a table's data starts, what separates its cells and which column is which. */
#ifndef CS_IO_TEXT_LAYOUT_H
#define CS_IO_TEXT_LAYOUT_H

#include "io/text/lines.h"
#include "io/text/table.h"

typedef struct {
    char separator;
    char header_separator; /* 0 without a header, which otherwise is `before_data` */
    int cell_count;
    int cell_of[CS_TEXT_MAX_COLUMNS]; /* -1: the file lacks the column */
    cs_text_line before_data;
} cs_text_layout;

/* The column that a header's cell names, or -1, and the length of that name without any unit. */
int cs_text_column_headed(const cs_text_schema *format, const char *cell, size_t *length);

/* `cells` is scratch space. */
cs_status cs_text_find_layout(const cs_text_table *table, cs_text_line start, cs_text_cells *cells,
                              cs_text_layout *layout);

#endif
