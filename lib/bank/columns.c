#include "lib/bank/columns.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/random.h"
#include "lib/waveform/template_hash.h"

const char *const cs_bank_column_names[CS_BANK_COLUMN_COUNT] = {
    [CS_BANK_MASS1] = "mass1|m1",
    [CS_BANK_MASS2] = "mass2|m2",
    [CS_BANK_INCLINATION] = "inclination",
    [CS_BANK_SPIN1X] = "spin1x|s1x",
    [CS_BANK_SPIN1Y] = "spin1y|s1y",
    [CS_BANK_SPIN1Z] = "spin1z|s1z|chi1|chi1z|spin1",
    [CS_BANK_SPIN2X] = "spin2x|s2x",
    [CS_BANK_SPIN2Y] = "spin2y|s2y",
    [CS_BANK_SPIN2Z] = "spin2z|s2z|chi2|chi2z|spin2",
    [CS_BANK_LAMBDA1] = "lambda1",
    [CS_BANK_LAMBDA2] = "lambda2",
    [CS_BANK_F_LOWER] = "f_lower|f_low|f_min",
    [CS_BANK_F_FINAL] = "f_final",
    [CS_BANK_DURATION] = "template_duration",
    [CS_BANK_ECCENTRICITY] = "eccentricity",
    [CS_BANK_QUADRUPOLE1] = "dquad_mon1",
    [CS_BANK_QUADRUPOLE2] = "dquad_mon2",
    [CS_BANK_COA_PHASE] = "coa_phase",
    [CS_BANK_F_REF] = "f_ref",
    [CS_BANK_HASH] = "template_hash|hash",
    [CS_BANK_APPROXIMANT] = "approximant",
};

/* PyCBC would pass these on to the model, so they cannot be passed over. */
static const cs_bank_column UNSUPPORTED[] = {
    CS_BANK_INCLINATION, CS_BANK_SPIN1X,       CS_BANK_SPIN1Y,      CS_BANK_SPIN2X,
    CS_BANK_SPIN2Y,      CS_BANK_ECCENTRICITY, CS_BANK_QUADRUPOLE1, CS_BANK_QUADRUPOLE2,
    CS_BANK_COA_PHASE,   CS_BANK_F_REF};

const char *cs_bank_column_name(cs_bank_column column, char name[CS_BANK_NAME_BYTES]) {
    const char *names = cs_bank_column_names[column];
    snprintf(name, CS_BANK_NAME_BYTES, "%.*s", (int)strcspn(names, "|"), names);
    return name;
}

void cs_bank_blame(const cs_bank_columns *columns, int32_t row) {
    cs_error_prefix("%s, %s %d (masses %g and %g)", columns->name,
                    columns->lines ? "line" : "template",
                    columns->lines ? columns->lines[row] : row,
                    columns->numbers[CS_BANK_MASS1][row], columns->numbers[CS_BANK_MASS2][row]);
}

static cs_status refuse_unsupported(const cs_bank_columns *columns) {
    for (int i = 0; i < CS_COUNT_OF(UNSUPPORTED); i++) {
        const double *values = columns->numbers[UNSUPPORTED[i]];
        for (int32_t row = 0; values && row < columns->count; row++) {
            if (values[row] == 0)
                continue;
            char name[CS_BANK_NAME_BYTES];
            cs_error_set("%s is %g, but only 0 is supported: templates are face-on and circular, "
                         "with aligned spins and the model's own phase; set it to 0",
                         cs_bank_column_name(UNSUPPORTED[i], name), values[row]);
            cs_bank_blame(columns, row);
            return CS_BAD_INPUT;
        }
    }
    return CS_OK;
}

static cs_status derive_hashes(cs_pool *pool, cs_bank_columns *columns) {
    int64_t *hashes;
    CS_TRY(CS_HOST_ARRAY(pool, hashes, columns->count));
    columns->hashes = hashes;
    for (int32_t row = 0; row < columns->count; row++) {
        double values[CS_MAX_HASHED_VALUES];
        int count = 0;
        for (int c = 0; c <= CS_BANK_SPIN2Z; c++)
            if (columns->numbers[c])
                values[count++] = columns->numbers[c][row];
        hashes[row] = cs_template_hash(values, count, columns->holds_floats);
    }
    return CS_OK;
}

/* Triggers name their template by its hash alone. */
static cs_status refuse_repeats(cs_pool *pool, const cs_bank_columns *columns) {
    const uint64_t size = 2 * (uint64_t)columns->count;
    int32_t *slots; /* an open hash table of rows, counted from 1 */
    CS_TRY(CS_HOST_ARRAY(pool, slots, size));
    for (int32_t row = 0; row < columns->count; row++) {
        cs_random scrambler = {(uint64_t)columns->hashes[row]};
        uint64_t slot = cs_random_bits(&scrambler) % size;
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

cs_status cs_bank_columns_check(cs_pool *pool, cs_bank_columns *columns) {
    if (columns->count == 0)
        return cs_fail(CS_BAD_INPUT, "%s holds no templates", columns->name);
    CS_TRY(refuse_unsupported(columns));
    const bool has_hashes = columns->hashes != NULL;
    if (!has_hashes)
        CS_TRY(derive_hashes(pool, columns));
    const cs_status status = refuse_repeats(pool, columns);
    if (status != CS_BAD_INPUT || !has_hashes)
        return status;
    cs_warn("%s", cs_error_message()); /* PyCBC runs such a bank */
    return CS_OK;
}
