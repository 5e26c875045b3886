/* PyCBC's parameters from other coordinates, one row at a time. What is given is never changed. */
#ifndef CS_LIB_PARAMETERS_DERIVE_H
#define CS_LIB_PARAMETERS_DERIVE_H

#include "lib/parameters/table.h"

cs_status cs_parameters_derive(cs_pool *pool, cs_parameter_use use, cs_parameter_table *table);

typedef struct {
    const cs_parameter_table *table;
    int64_t index;
    double values[CS_NUMBER_PARAMETERS]; /* NaN: neither given nor derived */
} cs_parameter_row;

static inline bool cs_row_has(const cs_parameter_row *row, cs_parameter parameter) {
    return !isnan(row->values[parameter]);
}

static inline void cs_row_fill(cs_parameter_row *row, cs_parameter parameter, double value) {
    if (!cs_row_has(row, parameter))
        row->values[parameter] = value;
}

#define cs_row_refuse(row, parameter, ...)                                                         \
    cs_parameter_refuse((row)->table, (row)->index, parameter, __VA_ARGS__)

/* Passes a parameter that the row lacks. */
cs_status cs_row_check(const cs_parameter_row *row, cs_parameter parameter, double least,
                       double most);

/* An angle from its cosine, if only that is given. */
cs_status cs_row_fill_angle(cs_parameter_row *row, cs_parameter angle, cs_parameter cosine);

cs_status cs_derive_masses(cs_parameter_row *row);

/* With the inclination. Templates cannot precess, so for them a direction in the plane is optional.
 */
cs_status cs_derive_spins(cs_parameter_row *row, cs_parameter_use use);

#endif
