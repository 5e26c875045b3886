/* Turns a bank's rows into templates, in the order in which PyCBC applies its options. */
#include "lib/bank/bank.h"

#include <string.h>

#include "base/log.h"
#include "lib/bank/columns.h"
#include "lib/bank/lengths.h"
#include "lib/bank/rules.h"
#include "lib/parallel.h"
#include "lib/waveform/table_error.h"

/* An outcome's chisq_bins, until its row has been completed. */
enum { INCOMPLETE = -1 };

typedef struct {
    const cs_bank_options *options;
    cs_bank *bank;
    cs_bank_rules rules;
    const char *names[CS_MAX_BANK_MODELS]; /* of the bank's models */
    int name_count;
} bank_reader;

static cs_status blaming_row(const cs_bank *bank, int64_t row, cs_status status) {
    if (status != CS_OK)
        cs_bank_blame(&bank->columns, (int32_t)row);
    return status;
}

/* The names stay in the bank's pool, where stored waveforms can point to them. */
static cs_status find_name(bank_reader *reader, const char *name, int *index) {
    for (*index = 0; *index < reader->name_count; ++*index)
        if (strcmp(name, reader->names[*index]) == 0)
            return CS_OK;
    if (*name == '\0')
        return cs_fail(CS_BAD_INPUT, "the bank names no approximant for it; add --approximant, "
                                     "such as SPAtmplt or IMRPhenomD");
    if (reader->name_count == CS_MAX_BANK_MODELS)
        return cs_fail(CS_BAD_INPUT, "it makes more than %d approximants in one bank; split that",
                       CS_MAX_BANK_MODELS);
    char *copy;
    CS_TRY(CS_HOST_ARRAY(&reader->bank->pool, copy, strlen(name) + 1));
    reader->names[reader->name_count++] = memcpy(copy, name, strlen(name) + 1);
    return CS_OK;
}

/* The options' models are all named beforehand, so that this can run on many threads. */
static cs_status check_parameters(bank_reader *reader, int32_t row) {
    cs_bank *bank = reader->bank;
    cs_template templ = cs_bank_parameters(bank, row);
    bank->outcomes[row].chisq_bins = INCOMPLETE;
    if (isnan(templ.mass1 + templ.mass2))
        return cs_fail(CS_BAD_INPUT, "a mass is missing; fill it in or remove the row");
    CS_TRY(cs_template_check_parameters(&templ));
    if (reader->options->approximants.count == 0)
        return CS_OK;
    const char *name = NULL;
    int index = 0;
    templ.f_reference = cs_parameter_or(&bank->columns, row, CS_F_LOWER, templ.f_reference);
    CS_TRY(cs_bank_rules_approximant(&reader->rules, &templ, &name));
    CS_TRY(find_name(reader, name, &index));
    bank->outcomes[row].model = index;
    return CS_OK;
}

static cs_status check_row(void *context, int64_t row) {
    bank_reader *reader = context;
    return blaming_row(reader->bank, row, check_parameters(reader, (int32_t)row));
}

/* A model is looked for only if some template needs it. */
static cs_status choose_model(bank_reader *reader, cs_bank_source source, int32_t row) {
    cs_bank *bank = reader->bank;
    int index = bank->outcomes[row].model;
    if (reader->options->approximants.count == 0) {
        const char *const *names = bank->columns.approximants;
        CS_TRY(find_name(reader, names ? names[row] : "", &index));
        bank->outcomes[row].model = index;
    }
    cs_stored_waveform *stored = NULL;
    if (source.read_stored && bank->stored)
        CS_TRY(source.read_stored(source.context, bank->columns.hashes[row],
                                  reader->options->waveform_decompression_method, &bank->pool,
                                  &stored));
    if (!stored)
        return bank->models[index] ? CS_OK
                                   : cs_model_find(reader->names[index], &bank->models[index]);
    stored->model_name = reader->names[index];
    bank->stored[row] = stored;
    return CS_OK;
}

static cs_template with_model(const cs_bank *bank, int32_t row) {
    cs_template templ = cs_bank_parameters(bank, row);
    templ.stored = bank->stored ? bank->stored[row] : NULL;
    templ.model = templ.stored ? &cs_stored_model : bank->models[bank->outcomes[row].model];
    return templ;
}

/* PyCBC raises the start in steps of 1 Hz until the reported duration is short enough. */
static cs_status shorten(const cs_bank_options *options, cs_template *templ, uint16_t *raised) {
    if (isnan(templ->duration))
        return cs_fail(CS_BAD_INPUT,
                       "PyCBC gives %s no duration for --max-template-length to "
                       "limit; use --enable-bank-start-frequency",
                       templ->model->name);
    for (; templ->duration > options->max_template_length &&
           templ->f_lower < cs_nyquist(options->spectrum) && *raised < UINT16_MAX;
         ++*raised) {
        templ->f_reference = templ->f_lower += 1;
        templ->duration = NAN;
        CS_TRY(templ->model->prepare(templ, options->spectrum));
    }
    return CS_OK;
}

static cs_status complete(const bank_reader *reader, int32_t row) {
    const cs_bank_options *options = reader->options;
    cs_bank *bank = reader->bank;
    cs_template templ = with_model(bank, row);
    uint16_t raised = 0;
    float length = 0;
    CS_TRY(cs_bank_row_check(&bank->columns, row, &templ));
    CS_TRY(templ.model->prepare(&templ, options->spectrum));
    if (options->max_template_length > 0 && !options->enable_bank_start_frequency)
        CS_TRY(shorten(options, &templ, &raised));
    CS_TRY(cs_template_check_band(&templ, options->spectrum));
    CS_TRY(cs_template_refine(&templ, options->spectrum));
    CS_TRY(cs_waveform_length(&templ, options->spectrum, &length));
    CS_TRY(cs_bank_rules_vetoes(&reader->rules, &templ));
    bank->outcomes[row] = (cs_row_outcome){.f_final = templ.f_final,
                                           .duration = (float)templ.duration,
                                           .length = length,
                                           .chisq_bins = templ.chisq_bins,
                                           .resolution = templ.resolution,
                                           .rounds_start_up = templ.rounds_start_up,
                                           .model = bank->outcomes[row].model,
                                           .tile_set = (int16_t)templ.tile_set,
                                           .raised_hertz = raised};
    return CS_OK;
}

typedef struct {
    const bank_reader *reader;
    int64_t first;
} row_range;

static cs_status complete_row(void *context, int64_t index) {
    const row_range *range = context;
    return complete(range->reader, (int32_t)(range->first + index));
}

static cs_status read_columns(bank_reader *reader, cs_bank_source source, int threads) {
    const cs_bank_options *options = reader->options;
    cs_bank *bank = reader->bank;
    if (options->max_template_length > 0 && options->enable_bank_start_frequency)
        cs_warn("as in PyCBC, --max-template-length has no effect with "
                "--enable-bank-start-frequency");
    CS_TRY(cs_bank_rules_parse(options, bank, &reader->rules));
    for (int i = 0; i < options->approximants.count; i++)
        CS_TRY(find_name(reader, reader->rules.approximants[i].model_name, &(int){0}));
    CS_TRY(source.read(source.context, &bank->pool, &bank->columns));
    CS_TRY(cs_bank_columns_check(&bank->pool, threads, &bank->columns));
    if (options->enable_bank_start_frequency && !bank->columns.numbers[CS_F_LOWER])
        return cs_fail(CS_BAD_INPUT,
                       "%s has no f_lower; add that column, or leave out "
                       "--enable-bank-start-frequency to start at --low-frequency-cutoff",
                       bank->columns.name);
    bank->count = (int32_t)bank->columns.count;
    return CS_OK;
}

static cs_status read_rows(bank_reader *reader, cs_bank_source source, cs_bank_share share) {
    cs_bank *bank = reader->bank;
    CS_TRY(read_columns(reader, source, share.threads));
    const int64_t size = cs_divide_up(bank->count, share.count);
    CS_TRY(CS_HOST_ARRAY(&bank->pool, bank->outcomes, size * share.count));
    CS_TRY(CS_HOST_ARRAY(&bank->pool, bank->models, CS_MAX_BANK_MODELS));
    if (reader->options->use_compressed_waveforms && source.read_stored)
        CS_TRY(CS_HOST_ARRAY(&bank->pool, bank->stored, bank->count));
    CS_TRY(cs_for_each(bank->count, share.threads, check_row, reader));
    for (int32_t row = 0; row < bank->count; row++)
        CS_TRY(blaming_row(bank, row, choose_model(reader, source, row)));
    /* A row that fails stays incomplete, so that every rank comes to report the bank's first. */
    row_range range = {reader, CS_MIN(size * share.rank, bank->count)};
    (void)cs_for_each(CS_MIN(size, bank->count - range.first), share.threads, complete_row, &range);
    return CS_OK;
}

cs_status cs_bank_read_share(const cs_bank_options *options, cs_bank_source source,
                             cs_bank_share share, cs_bank *bank) {
    *bank = (cs_bank){.cutoff = options->low_frequency_cutoff,
                      .has_own_starts = options->enable_bank_start_frequency,
                      .order = options->order};
    const cs_status status =
        read_rows(&(bank_reader){.options = options, .bank = bank}, source, share);
    if (source.close)
        source.close(source.context);
    return status;
}

static cs_status fail_again(const cs_bank_options *options, cs_bank *bank, int32_t row) {
    bank_reader reader = {.options = options, .bank = bank};
    CS_TRY(cs_bank_rules_parse(options, bank, &reader.rules));
    CS_TRY(blaming_row(bank, row, complete(&reader, row)));
    return cs_fail(CS_FAILED, "a waveform could not be made; memory may be short");
}

static void report_exceptions(const cs_bank_options *options, const cs_bank *bank) {
    const cs_parameter_table *columns = &bank->columns;
    const bool has_more = columns->numbers[CS_ECCENTRICITY] || columns->numbers[CS_LAMBDA1] ||
                          columns->numbers[CS_LAMBDA2];
    int32_t generated = 0, tideless = 0, moved = 0, rough = 0;
    for (int32_t row = 0; row < bank->count; row++) {
        generated += !bank->stored || !bank->stored[row];
        rough += bank->outcomes[row].resolution > CS_MAX_RESOLUTION;
        if (!has_more)
            continue;
        const cs_template templ = cs_bank_template(bank, row);
        const double start = cs_parameter_or(columns, row, CS_F_LOWER, templ.f_reference);
        moved += !templ.stored && templ.eccentricity > 0 && fabs(start - templ.f_reference) > 1e-4;
        tideless += templ.model == &cs_spa_template && templ.lambda1 + templ.lambda2 > 0;
    }
    if (options->use_compressed_waveforms && generated > 0)
        cs_warn("%s has no compressed waveform for %d of its %d templates; their models are used",
                columns->name, generated, bank->count);
    if (rough > 0)
        cs_note("%s: %d templates are too rough to share the work of a group, and are filtered "
                "singly, which is slower",
                columns->name, rough);
    if (moved > 0)
        cs_warn("%s: %d eccentric templates do not start at their f_lower, and as in PyCBC the "
                "eccentricity holds where they do start; add --enable-bank-start-frequency",
                columns->name, moved);
    if (tideless > 0)
        cs_warn("%s: SPAtmplt has no tides, so lambda1 and lambda2 of %d templates are not used; "
                "TaylorF2 has them",
                columns->name, tideless);
}

cs_status cs_bank_finish(const cs_bank_options *options, cs_bank *bank) {
    for (int32_t row = 0; row < bank->count; row++)
        if (bank->outcomes[row].chisq_bins == INCOMPLETE)
            return fail_again(options, bank, row);
    report_exceptions(options, bank);
    cs_bank_columns_trim(&bank->pool, &bank->columns);
    return cs_bank_check_lengths(bank, options->spectrum, options->segment_start_pad,
                                 options->psd_inverse_length);
}

cs_status cs_bank_read(const cs_bank_options *options, cs_bank_source source, int threads,
                       cs_bank *bank) {
    CS_TRY(cs_bank_read_share(options, source, (cs_bank_share){0, 1, CS_MAX(threads, 1)}, bank));
    return cs_bank_finish(options, bank);
}
