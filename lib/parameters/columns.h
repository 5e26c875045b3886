/* Columns under the names that their source gave them: what every reader delivers. */
#ifndef CS_LIB_PARAMETERS_COLUMNS_H
#define CS_LIB_PARAMETERS_COLUMNS_H

#include <stdbool.h>
#include <stdint.h>

/* One of the arrays is set, or none for a column that a reader had no use for. */
typedef struct {
    const char *name;
    const double *numbers;
    const int64_t *integers;
    const char *const *words;
    bool holds_floats; /* the numbers are single precision in the source */
} cs_named_column;

typedef struct {
    const cs_named_column *columns;
    int column_count;
    int64_t row_count;
    const int32_t *lines; /* of each row, in a text or XML file; there NaN is an empty cell */
} cs_named_columns;

#endif
