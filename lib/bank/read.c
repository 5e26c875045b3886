/* Turns a bank's rows into templates, in the order in which PyCBC applies its options. */
#include "lib/bank/bank.h"

#include <string.h>

#include "base/log.h"
#include "lib/bank/columns.h"
#include "lib/bank/lengths.h"
#include "lib/bank/rules.h"
#include "lib/waveform/table_error.h"

typedef struct {
    const cs_bank_options *options;
    cs_bank_source source;
    int threads;
    cs_bank *bank;
    cs_pool scratch;
    cs_parameter_table columns;
    cs_bank_rules rules;
    bool uses_stored;
    const char *last_name; /* neighbouring rows mostly share a model */
} bank_reader;

static double number(const bank_reader *reader, cs_parameter column, int32_t row, double absent) {
    return cs_parameter_or(&reader->columns, row, column, absent);
}

static cs_template template_of_row(const bank_reader *reader, int32_t row) {
    const cs_bank_options *options = reader->options;
    const double cutoff = options->low_frequency_cutoff;
    const double start =
        options->enable_bank_start_frequency ? number(reader, CS_F_LOWER, row, 0) : cutoff;
    return (cs_template){.mass1 = number(reader, CS_MASS1, row, NAN),
                         .mass2 = number(reader, CS_MASS2, row, NAN),
                         .spin1z = number(reader, CS_SPIN1Z, row, 0),
                         .spin2z = number(reader, CS_SPIN2Z, row, 0),
                         .lambda1 = number(reader, CS_LAMBDA1, row, 0),
                         .lambda2 = number(reader, CS_LAMBDA2, row, 0),
                         .eccentricity = number(reader, CS_ECCENTRICITY, row, 0),
                         .f_lower = CS_MAX(start, cutoff),
                         .f_reference = start,
                         .f_final = number(reader, CS_F_FINAL, row, 0),
                         .duration = number(reader, CS_TEMPLATE_DURATION, row, NAN),
                         .hash = reader->columns.hashes[row],
                         .order = options->order};
}

static cs_status name_model(bank_reader *reader, int32_t row, const cs_template *templ,
                            const char **name) {
    if (reader->options->approximants.count > 0) {
        cs_template as_in_bank = *templ;
        as_in_bank.f_reference = number(reader, CS_F_LOWER, row, templ->f_reference);
        return cs_bank_rules_approximant(&reader->rules, &as_in_bank, name);
    }
    *name = reader->columns.approximants ? reader->columns.approximants[row] : "";
    if (**name == '\0')
        return cs_fail(CS_BAD_INPUT, "the bank names no approximant for it; add --approximant, "
                                     "such as SPAtmplt or IMRPhenomD");
    return CS_OK;
}

/* Keeps the name in the bank's pool, where stored waveforms can point to it. */
static cs_status remember_name(bank_reader *reader, const char *name) {
    if (reader->last_name && strcmp(name, reader->last_name) == 0)
        return CS_OK;
    char *copy;
    CS_TRY(CS_HOST_ARRAY(&reader->bank->pool, copy, strlen(name) + 1));
    reader->last_name = memcpy(copy, name, strlen(name) + 1);
    return CS_OK;
}

static cs_status choose_model(bank_reader *reader, int32_t row, cs_template *templ) {
    *templ = template_of_row(reader, row);
    if (isnan(templ->mass1 + templ->mass2))
        return cs_fail(CS_BAD_INPUT, "a mass is missing; fill it in or remove the row");
    CS_TRY(cs_template_check_parameters(templ));
    const char *name = NULL;
    CS_TRY(name_model(reader, row, templ, &name));
    if (!reader->uses_stored)
        return cs_model_find(name, &templ->model);
    CS_TRY(remember_name(reader, name));
    cs_stored_waveform *stored = NULL;
    CS_TRY(reader->source.read_stored(reader->source.context, templ->hash,
                                      reader->options->waveform_decompression_method,
                                      &reader->bank->pool, &stored));
    if (!stored)
        return cs_model_find(name, &templ->model);
    stored->model_name = reader->last_name;
    templ->stored = stored;
    templ->model = &cs_stored_model;
    return CS_OK;
}

/* PyCBC raises the start in steps of 1 Hz until the reported duration is short enough. */
static cs_status shorten(const cs_bank_options *options, cs_template *templ) {
    if (isnan(templ->duration))
        return cs_fail(CS_BAD_INPUT,
                       "PyCBC gives %s no duration for --max-template-length to "
                       "limit; use --enable-bank-start-frequency",
                       templ->model->name);
    while (templ->duration > options->max_template_length &&
           templ->f_lower < cs_nyquist(options->spectrum)) {
        templ->f_reference = templ->f_lower += 1;
        templ->duration = NAN;
        CS_TRY(templ->model->prepare(templ, options->spectrum));
    }
    return CS_OK;
}

static cs_status complete(const bank_reader *reader, cs_template *templ, float *length) {
    const cs_bank_options *options = reader->options;
    CS_TRY(templ->model->prepare(templ, options->spectrum));
    if (options->max_template_length > 0 && !options->enable_bank_start_frequency)
        CS_TRY(shorten(options, templ));
    CS_TRY(cs_template_check_band(templ, options->spectrum));
    CS_TRY(cs_template_refine(templ, options->spectrum));
    CS_TRY(cs_waveform_length(templ, options->spectrum, length));
    return cs_bank_rules_vetoes(&reader->rules, templ);
}

static cs_status blaming_row(const bank_reader *reader, int32_t row, cs_status status) {
    if (status != CS_OK)
        cs_bank_blame(&reader->columns, row);
    return status;
}

static cs_status complete_all(const bank_reader *reader) {
    const cs_bank *bank = reader->bank;
    int32_t failed = bank->count;
#pragma omp parallel for num_threads(CS_MAX(reader->threads, 1)) schedule(guided)                  \
    reduction(min                                                                                  \
              : failed)
    for (int32_t row = 0; row < bank->count; row++) {
        cs_template templ = bank->templates[row];
        if (row > failed || complete(reader, &templ, &bank->lengths[row]) != CS_OK)
            failed = CS_MIN(failed, row);
        else
            bank->templates[row] = templ;
    }
    /* The first failure's message is in another thread, so fail again in this one. */
    for (int32_t row = failed; row < bank->count; row++)
        CS_TRY(
            blaming_row(reader, row, complete(reader, &bank->templates[row], &bank->lengths[row])));
    return CS_OK;
}

static void report_exceptions(const bank_reader *reader) {
    const cs_bank *bank = reader->bank;
    int32_t generated = 0, tideless = 0, moved = 0, rough = 0;
    for (int32_t row = 0; row < bank->count; row++) {
        const cs_template *templ = &bank->templates[row];
        generated += !templ->stored;
        moved +=
            !templ->stored && templ->eccentricity > 0 &&
            fabs(number(reader, CS_F_LOWER, row, templ->f_reference) - templ->f_reference) > 1e-4;
        rough += templ->resolution > CS_MAX_RESOLUTION;
        tideless += templ->model == &cs_spa_template && templ->lambda1 + templ->lambda2 > 0;
    }
    if (reader->options->use_compressed_waveforms && generated > 0)
        cs_warn("%s has no compressed waveform for %d of its %d templates; their models are used",
                reader->columns.name, generated, bank->count);
    if (rough > 0)
        cs_note("%s: %d templates are too rough to share the work of a group, and are filtered "
                "singly, which is slower",
                reader->columns.name, rough);
    if (moved > 0)
        cs_warn("%s: %d eccentric templates do not start at their f_lower, and as in PyCBC the "
                "eccentricity holds where they do start; add --enable-bank-start-frequency",
                reader->columns.name, moved);
    if (tideless > 0)
        cs_warn("%s: SPAtmplt has no tides, so lambda1 and lambda2 of %d templates are not used; "
                "TaylorF2 has them",
                reader->columns.name, tideless);
}

static cs_status read_bank(bank_reader *reader) {
    const cs_bank_options *options = reader->options;
    cs_bank *bank = reader->bank;
    if (options->max_template_length > 0 && options->enable_bank_start_frequency)
        cs_warn("as in PyCBC, --max-template-length has no effect with "
                "--enable-bank-start-frequency");
    CS_TRY(cs_bank_rules_parse(options, bank, &reader->rules));
    CS_TRY(reader->source.read(reader->source.context, &reader->scratch, &reader->columns));
    CS_TRY(cs_bank_columns_check(&reader->scratch, &reader->columns));
    if (options->enable_bank_start_frequency && !reader->columns.numbers[CS_F_LOWER])
        return cs_fail(CS_BAD_INPUT,
                       "%s has no f_lower; add that column, or leave out "
                       "--enable-bank-start-frequency to start at --low-frequency-cutoff",
                       reader->columns.name);
    reader->uses_stored = options->use_compressed_waveforms && reader->source.read_stored;
    bank->count = (int32_t)reader->columns.count;
    CS_TRY(CS_HOST_ARRAY(&bank->pool, bank->templates, bank->count));
    CS_TRY(CS_HOST_ARRAY(&bank->pool, bank->lengths, bank->count));
    for (int32_t row = 0; row < bank->count; row++) {
        cs_template *templ = &bank->templates[row];
        CS_TRY(blaming_row(reader, row, choose_model(reader, row, templ)));
        CS_TRY(blaming_row(reader, row, cs_bank_row_check(&reader->columns, row, templ)));
    }
    CS_TRY(complete_all(reader));
    report_exceptions(reader);
    return cs_bank_check_lengths(bank, options->spectrum, options->segment_start_pad,
                                 options->psd_inverse_length);
}

cs_status cs_bank_read(const cs_bank_options *options, cs_bank_source source, int threads,
                       cs_bank *bank) {
    *bank = (cs_bank){0};
    bank_reader reader = {.options = options, .source = source, .threads = threads, .bank = bank};
    const cs_status status = read_bank(&reader);
    if (source.close)
        source.close(source.context);
    cs_pool_release(&reader.scratch);
    return status;
}
