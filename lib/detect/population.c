#include "lib/detect/population.h"

/* Evenly spaced through a longer table. */
enum { MOST_SAMPLES = 100000 };

static cs_status check_row(const cs_parameter_table *table, int64_t row) {
    for (int body = 0; body < 2; body++) {
        const cs_parameter mass = body ? CS_MASS2 : CS_MASS1, spin = body ? CS_SPIN2Z : CS_SPIN1Z;
        const double value = cs_parameter_or(table, row, mass, NAN);
        if (!(value > 0 && isfinite(value)))
            return cs_parameter_refuse(table, row, mass, "give a mass above 0, in solar masses");
        if (!(fabs(cs_parameter_or(table, row, spin, 0)) <= 1))
            return cs_parameter_refuse(table, row, spin, "give a spin from -1 to 1");
    }
    return CS_OK;
}

cs_status cs_population_of(cs_pool *pool, const cs_parameter_table *table,
                           cs_injections *population) {
    const int64_t count = table->numbers[CS_MASS1] && table->numbers[CS_MASS2]
                              ? CS_MIN(table->count, MOST_SAMPLES)
                              : 0;
    *population = (cs_injections){0};
    CS_TRY(CS_HOST_ARRAY(pool, population->items, count));
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = i * table->count / count;
        if (!cs_parameter_given(table, row, CS_MASS1) && !cs_parameter_given(table, row, CS_MASS2))
            continue;
        CS_TRY(check_row(table, row));
        population->items[population->count++].binary.source =
            (cs_template){.mass1 = table->numbers[CS_MASS1][row],
                          .mass2 = table->numbers[CS_MASS2][row],
                          .spin1z = cs_parameter_or(table, row, CS_SPIN1Z, 0),
                          .spin2z = cs_parameter_or(table, row, CS_SPIN2Z, 0)};
    }
    if (population->count == 0)
        return cs_fail(CS_BAD_INPUT, "%s: the population has no row with mass1 and mass2",
                       table->name);
    return CS_OK;
}
