/* The rows of a bank or of a list of injections, by parameter, whatever their source. */
#ifndef CS_LIB_PARAMETERS_TABLE_H
#define CS_LIB_PARAMETERS_TABLE_H

#include <math.h>

#include "base/pool.h"
#include "lib/parameters/columns.h"
#include "lib/parameters/names.h"

/* The first row that sets a column which no model here can follow. */
typedef struct {
    const char *name; /* NULL: there is none */
    int64_t row;
} cs_unsupported_column;

/* A parameter that is neither given nor derived is NULL. */
typedef struct {
    const char *name; /* of the source, for messages */
    int64_t count;
    const int32_t *lines; /* as in cs_named_columns */
    const double *numbers[CS_NUMBER_PARAMETERS];
    const int64_t *hashes;
    const char *const *approximants, *const *detectors, *const *mode_arrays;
    const char *given_names[CS_KEPT_PARAMETERS];
    cs_unsupported_column unsupported;
    bool holds_floats; /* masses and spins are single precision, which PyCBC's hash depends on */
} cs_parameter_table;

/* Sorts the columns, derives PyCBC's parameters from any other coordinates, and warns of columns
 * that it passes over. The table points into the columns' arrays and the pool. */
cs_status cs_parameter_table_make(cs_pool *pool, const char *name, const cs_named_columns *columns,
                                  cs_parameter_use use, cs_parameter_table *table);

/* False for an absent column or an empty cell. */
static inline bool cs_parameter_given(const cs_parameter_table *table, int64_t row,
                                      cs_parameter parameter) {
    const double *values = table->numbers[parameter];
    return values && !(table->lines && isnan(values[row]));
}

static inline double cs_parameter_or(const cs_parameter_table *table, int64_t row,
                                     cs_parameter parameter, double fallback) {
    return cs_parameter_given(table, row, parameter) ? table->numbers[parameter][row] : fallback;
}

enum { CS_WHOLE_ROW = -1 };

/* Puts "FILE, line L, column NAME, value V" before the waiting message. */
void cs_parameter_blame(const cs_parameter_table *table, int64_t row, int parameter);

#define cs_parameter_refuse(table, row, parameter, ...)                                            \
    (cs_error_set(__VA_ARGS__), cs_parameter_blame(table, row, parameter), CS_BAD_INPUT)

#endif
