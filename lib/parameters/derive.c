#include "lib/parameters/derive.h"

#include "base/numeric.h"

cs_status cs_row_check(const cs_parameter_row *row, cs_parameter parameter, double least,
                       double most) {
    if (row->values[parameter] < least || row->values[parameter] > most)
        return cs_row_refuse(row, parameter, "it must be between %.3g and %.3g", least, most);
    return CS_OK;
}

cs_status cs_row_fill_angle(cs_parameter_row *row, cs_parameter angle, cs_parameter cosine) {
    if (!cs_row_has(row, angle)) {
        CS_TRY(cs_row_check(row, cosine, -1, 1));
        row->values[angle] = acos(row->values[cosine]);
    }
    return CS_OK;
}

static cs_status derive_place(cs_parameter_row *row) {
    const double *given = row->values;
    CS_TRY(cs_row_check(row, CS_SIN_DEC, -1, 1));
    cs_row_fill(row, CS_DEC, asin(given[CS_SIN_DEC]));
    CS_TRY(cs_row_check(row, CS_GPS_NANOSECONDS, -1e9, 1e9));
    cs_row_fill(row, CS_GPS_NANOSECONDS, 0);
    cs_row_fill(row, CS_GPS_TIME, given[CS_GPS_SECONDS] + 1e-9 * given[CS_GPS_NANOSECONDS]);
    /* At its chirp distance, a pair of 1.4 solar masses would have the same inspiral amplitude. */
    const double mass1 = given[CS_MASS1], mass2 = given[CS_MASS2];
    const double chirp_mass = pow(mass1 * mass2, 0.6) / pow(mass1 + mass2, 0.2);
    cs_row_fill(row, CS_DISTANCE,
                given[CS_CHIRP_DISTANCE] * pow(chirp_mass / (1.4 * pow(2, -0.2)), 5.0 / 6));
    return CS_OK;
}

static bool is_set(const cs_parameter_row *row, cs_parameter parameter) {
    return fabs(row->values[parameter]) > 0;
}

static cs_status refuse_bare_summaries(const cs_parameter_row *row) {
    static const struct {
        cs_parameter summary, first, second;
        const char *remedy;
    } summaries[] = {{CS_CHI_EFF, CS_SPIN1Z, CS_SPIN2Z, "spin1z and spin2z"},
                     {CS_CHI_P, CS_SPIN1_IN_PLANE, CS_SPIN2_IN_PLANE, "both spins' x and y"},
                     {CS_LAMBDA_TILDE, CS_LAMBDA1, CS_LAMBDA2, "lambda1 and lambda2"}};
    for (int i = 0; i < CS_COUNT_OF(summaries); i++)
        if (fabs(row->values[summaries[i].summary]) > 1e-5 && !is_set(row, summaries[i].first) &&
            !is_set(row, summaries[i].second))
            return cs_row_refuse(row, summaries[i].summary,
                                 "it does not say what each body has; give %s",
                                 summaries[i].remedy);
    return CS_OK;
}

static cs_status derive_row(cs_parameter_row *row, cs_parameter_use use) {
    const cs_parameter_table *table = row->table;
    for (cs_parameter parameter = 0; parameter < CS_NUMBER_PARAMETERS; parameter++) {
        row->values[parameter] = cs_parameter_or(table, row->index, parameter, NAN);
        if (parameter != CS_TEMPLATE_DURATION && !isfinite(row->values[parameter]) &&
            cs_parameter_given(table, row->index, parameter))
            return cs_row_refuse(row, parameter, "it is not a finite number");
    }
    CS_TRY(cs_derive_masses(row));
    CS_TRY(cs_derive_spins(row, use));
    CS_TRY(refuse_bare_summaries(row));
    return use == CS_FOR_INJECTIONS ? derive_place(row) : CS_OK;
}

static bool has_other_coordinates(const cs_parameter_table *table) {
    bool found = false;
    for (cs_parameter parameter = CS_TOTAL_MASS; parameter < CS_NUMBER_PARAMETERS; parameter++)
        found |= table->numbers[parameter] != NULL;
    return found;
}

/* A column is copied when a row first adds to it. Only a text table has empty cells; in any other,
 * a spin that is derived for some rows is 0 in the rest. */
static cs_status store(cs_pool *pool, const cs_parameter_row *row, cs_parameter parameter,
                       double **column) {
    const cs_parameter_table *table = row->table;
    if (!cs_row_has(row, parameter) || cs_parameter_given(table, row->index, parameter))
        return CS_OK;
    if (!*column) {
        CS_TRY(CS_HOST_ARRAY(pool, *column, table->count));
        for (int64_t i = 0; i < table->count; i++)
            (*column)[i] = cs_parameter_or(table, i, parameter, table->lines ? NAN : 0);
    }
    (*column)[row->index] = row->values[parameter];
    return CS_OK;
}

cs_status cs_parameters_derive(cs_pool *pool, cs_parameter_use use, cs_parameter_table *table) {
    if (!has_other_coordinates(table))
        return CS_OK;
    double *derived[CS_TOTAL_MASS] = {NULL};
    for (cs_parameter_row row = {.table = table}; row.index < table->count; row.index++) {
        CS_TRY(derive_row(&row, use));
        for (cs_parameter parameter = 0; parameter < CS_TOTAL_MASS; parameter++)
            CS_TRY(store(pool, &row, parameter, &derived[parameter]));
    }
    for (cs_parameter parameter = 0; parameter < CS_TOTAL_MASS; parameter++)
        if (derived[parameter])
            table->numbers[parameter] = derived[parameter];
    return CS_OK;
}
