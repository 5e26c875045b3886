#include "lib/bank/columns.h"

#include "base/log.h"
#include "base/random.h"
#include "lib/waveform/inspiral.h"
#include "lib/waveform/template_hash.h"

void cs_bank_blame(const cs_parameter_table *columns, int32_t row) {
    cs_error_prefix(
        "%s, %s %d (masses %g and %g)", columns->name, columns->lines ? "line" : "template",
        columns->lines ? columns->lines[row] : row, cs_parameter_or(columns, row, CS_MASS1, NAN),
        cs_parameter_or(columns, row, CS_MASS2, NAN));
}

static const char *name_of(const cs_parameter_table *columns, cs_parameter parameter) {
    const char *given = columns->given_names[parameter];
    if (given)
        return given;
    return parameter == CS_INCLINATION ? "the inclination" : "the spin in the orbit's plane";
}

/* PyCBC would pass these on to the model, so they cannot be passed over. */
static cs_status refuse_other_physics(const cs_parameter_table *columns, int32_t row) {
    static const cs_parameter zeros[] = {CS_SPIN1X,    CS_SPIN1Y,         CS_SPIN2X,
                                         CS_SPIN2Y,    CS_INCLINATION,    CS_MEAN_ANOMALY,
                                         CS_COA_PHASE, CS_ASCENDING_NODE, CS_F_REF};
    for (int i = 0; i < CS_COUNT_OF(zeros); i++)
        if (cs_parameter_or(columns, row, zeros[i], 0) != 0)
            return cs_fail(CS_BAD_INPUT,
                           "%s is %g, but only 0 is supported: templates are face-on, with aligned "
                           "spins and the model's own phase; set it to 0, or store the waveforms "
                           "with pycbc_compress_bank and add --use-compressed-waveforms",
                           name_of(columns, zeros[i]), columns->numbers[zeros[i]][row]);
    const char *other = row >= columns->unsupported.row ? columns->unsupported.name : NULL;
    if (columns->mode_arrays && *columns->mode_arrays[row])
        other = columns->given_names[CS_MODE_ARRAY];
    if (other)
        return cs_fail(CS_BAD_INPUT,
                       "the column %s would change the templates, and is not supported; remove it",
                       other);
    return CS_OK;
}

/* pycbc_inspiral lets --order override the bank's phase_order, even where it is not given, so a
 * column that differs could be meant either way. */
static cs_status refuse_other_orders(const cs_parameter_table *columns, int32_t row,
                                     const cs_template *templ) {
    if (templ->model == &cs_phenom_d)
        return CS_OK;
    const double phase = cs_parameter_or(columns, row, CS_PHASE_ORDER, -1);
    if (phase != -1 && phase != cs_order_of(templ) && templ->model != &cs_spa_template)
        return cs_fail(CS_BAD_INPUT,
                       "%s is %g, but one order holds for the whole bank; give --order %g, or "
                       "remove the column",
                       name_of(columns, CS_PHASE_ORDER), phase, phase);
    const bool is_built_in = cs_model_built_in(templ->model->name) != NULL;
    for (cs_parameter order = CS_SPIN_ORDER; order <= CS_TIDAL_ORDER; order++) {
        const double value = cs_parameter_or(columns, row, order, -1);
        const bool is_default =
            value == -1 || (order == CS_SPIN_ORDER && value == CS_HIGHEST_ORDER && is_built_in) ||
            (order == CS_AMPLITUDE_ORDER && value == 0 && is_built_in) ||
            (order == CS_TIDAL_ORDER && templ->lambda1 == 0 && templ->lambda2 == 0);
        if (!is_default)
            return cs_fail(CS_BAD_INPUT,
                           "%s is %g, but templates have their model's own orders; set it to -1",
                           name_of(columns, order), value);
    }
    return CS_OK;
}

cs_status cs_bank_row_check(const cs_parameter_table *columns, int32_t row,
                            const cs_template *templ) {
    if (templ->stored) /* its samples hold whatever the row asked for */
        return CS_OK;
    CS_TRY(refuse_other_physics(columns, row));
    return refuse_other_orders(columns, row, templ);
}

static cs_status derive_hashes(cs_pool *pool, int threads, cs_parameter_table *columns) {
    int64_t *hashes;
    CS_TRY(CS_HOST_ARRAY(pool, hashes, columns->count));
    columns->hashes = hashes;
#pragma omp parallel for num_threads(threads)
    for (int32_t row = 0; row < columns->count; row++) {
        double values[CS_MAX_HASHED_VALUES];
        int count = 0;
        for (int c = 0; c <= CS_SPIN2Z; c++)
            if (columns->numbers[c])
                values[count++] = cs_parameter_or(columns, row, c, 0);
        hashes[row] = cs_template_hash(values, count, columns->holds_floats);
    }
    return CS_OK;
}

static uint64_t slot_of(const cs_parameter_table *columns, int64_t row, uint64_t size) {
    cs_random scrambler = {(uint64_t)columns->hashes[CS_MIN(row, columns->count - 1)]};
    return (cs_random_bits(&scrambler) >> 32) * size >> 32;
}

/* Triggers name their template by its hash alone. `slots` becomes an open hash table of rows,
 * counted from 1. */
static cs_status refuse_repeats(const cs_parameter_table *columns, int32_t *slots, uint64_t size) {
    for (int32_t row = 0; row < columns->count; row++) {
        __builtin_prefetch(&slots[slot_of(columns, row + 16, size)]);
        uint64_t slot = slot_of(columns, row, size);
        while (slots[slot] && columns->hashes[slots[slot] - 1] != columns->hashes[row])
            slot = (slot + 1) % size;
        if (slots[slot]) {
            const int32_t other = slots[slot] - 1;
            cs_error_set("it has the same template_hash, %lld, as %s %d; remove one of them, or "
                         "give each a hash of its own",
                         (long long)columns->hashes[row], columns->lines ? "line" : "template",
                         columns->lines ? columns->lines[other] : other);
            cs_bank_blame(columns, row);
            return CS_BAD_INPUT;
        }
        slots[slot] = row + 1;
    }
    return CS_OK;
}

cs_status cs_bank_columns_check(cs_pool *pool, int threads, cs_parameter_table *columns) {
    if (columns->count == 0)
        return cs_fail(CS_BAD_INPUT, "%s holds no templates", columns->name);
    const bool has_hashes = columns->hashes != NULL;
    if (!has_hashes)
        CS_TRY(derive_hashes(pool, threads, columns));
    int32_t *slots = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, slots, 2 * columns->count));
    const cs_status status = refuse_repeats(columns, slots, 2 * columns->count);
    cs_pool_drop(pool, slots);
    if (status == CS_OK || !has_hashes)
        return status;
    cs_warn("%s", cs_error_message()); /* PyCBC runs such a bank */
    return CS_OK;
}

void cs_bank_columns_trim(cs_pool *pool, cs_parameter_table *columns) {
    static const cs_parameter used[] = {CS_MASS1,   CS_MASS2,   CS_SPIN1Z,       CS_SPIN2Z,
                                        CS_LAMBDA1, CS_LAMBDA2, CS_ECCENTRICITY, CS_F_LOWER};
    for (cs_parameter column = 0; column < CS_NUMBER_PARAMETERS; column++) {
        bool is_used = false;
        for (int i = 0; i < CS_COUNT_OF(used); i++)
            is_used |= columns->numbers[used[i]] == columns->numbers[column];
        if (!is_used) {
            cs_pool_drop(pool, columns->numbers[column]);
            columns->numbers[column] = NULL;
        }
    }
    if (columns->approximants) /* a file's words lie in one array, which the first of them starts */
        cs_pool_drop(pool, columns->approximants[0]);
    cs_pool_drop(pool, columns->approximants);
    columns->approximants = columns->mode_arrays = NULL;
}
