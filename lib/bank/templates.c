#include "lib/bank/templates.h"

#include "lib/waveform/stored.h"

static int32_t source_row_of(const cs_bank *bank, int32_t row) {
    return bank->kept ? bank->kept[row] : row;
}

static double given_start(const cs_bank *bank, int32_t source_row) {
    return bank->has_own_starts ? cs_parameter_or(&bank->columns, source_row, CS_F_LOWER, 0)
                                : bank->cutoff;
}

/* In PyCBC's steps, which round differently from one sum. */
static double raise_start(double start, int hertz) {
    for (int step = 0; step < hertz; step++)
        start += 1;
    return start;
}

cs_template cs_bank_parameters(const cs_bank *bank, int32_t row) {
    const cs_parameter_table *columns = &bank->columns;
    const double start = given_start(bank, row);
    return (cs_template){.mass1 = cs_parameter_or(columns, row, CS_MASS1, NAN),
                         .mass2 = cs_parameter_or(columns, row, CS_MASS2, NAN),
                         .spin1z = cs_parameter_or(columns, row, CS_SPIN1Z, 0),
                         .spin2z = cs_parameter_or(columns, row, CS_SPIN2Z, 0),
                         .lambda1 = cs_parameter_or(columns, row, CS_LAMBDA1, 0),
                         .lambda2 = cs_parameter_or(columns, row, CS_LAMBDA2, 0),
                         .eccentricity = cs_parameter_or(columns, row, CS_ECCENTRICITY, 0),
                         .f_lower = CS_MAX(start, bank->cutoff),
                         .f_reference = start,
                         .f_final = cs_parameter_or(columns, row, CS_F_FINAL, 0),
                         .duration = cs_parameter_or(columns, row, CS_TEMPLATE_DURATION, NAN),
                         .hash = columns->hashes ? columns->hashes[row] : 0,
                         .order = bank->order};
}

cs_template cs_bank_template(const cs_bank *bank, int32_t row) {
    if (bank->whole)
        return bank->whole[row];
    const int32_t source_row = source_row_of(bank, row);
    cs_template templ = cs_bank_parameters(bank, source_row);
    if (!bank->outcomes)
        return templ;
    const cs_row_outcome outcome = bank->outcomes[source_row];
    if (outcome.raised_hertz > 0)
        templ.f_reference = templ.f_lower = raise_start(templ.f_lower, outcome.raised_hertz);
    templ.f_final = outcome.f_final;
    templ.duration = outcome.duration;
    templ.stored = bank->stored ? bank->stored[source_row] : NULL;
    templ.model = templ.stored ? &cs_stored_model : bank->models[outcome.model];
    templ.chisq_bins = outcome.chisq_bins;
    templ.tile_set = outcome.tile_set;
    templ.resolution = (int8_t)outcome.resolution;
    templ.rounds_start_up = outcome.rounds_start_up;
    return templ;
}

float cs_bank_length(const cs_bank *bank, int32_t row) {
    return bank->outcomes[source_row_of(bank, row)].length;
}

int32_t cs_bank_chisq_bins(const cs_bank *bank, int32_t row) {
    return bank->whole ? bank->whole[row].chisq_bins
                       : bank->outcomes[source_row_of(bank, row)].chisq_bins;
}

int32_t cs_bank_resolution(const cs_bank *bank, int32_t row) {
    return bank->whole ? bank->whole[row].resolution
                       : bank->outcomes[source_row_of(bank, row)].resolution;
}

static double start_of(const cs_bank *bank, int32_t row) {
    if (bank->whole)
        return bank->whole[row].f_lower;
    const int32_t source_row = source_row_of(bank, row);
    const double start = given_start(bank, source_row);
    return raise_start(CS_MAX(start, bank->cutoff), bank->outcomes[source_row].raised_hertz);
}

double cs_bank_lowest_start(const cs_bank *bank) {
    double lowest = INFINITY;
    for (int32_t row = 0; row < bank->count && lowest > bank->cutoff; row++)
        lowest = fmin(lowest, start_of(bank, row));
    return lowest;
}

cs_status cs_bank_thin(cs_bank *bank, bool (*wanted)(const void *context, const cs_template *templ),
                       const void *context) {
    int32_t *kept = NULL, count = 0;
    CS_TRY(CS_HOST_ARRAY(&bank->pool, kept, bank->count));
    kept[0] = source_row_of(bank, 0);
    for (int32_t row = 0; row < bank->count; row++) {
        const cs_template templ = cs_bank_template(bank, row);
        if (wanted(context, &templ))
            kept[count++] = source_row_of(bank, row);
    }
    bank->kept = kept;
    bank->count = CS_MAX(count, 1);
    return CS_OK;
}
