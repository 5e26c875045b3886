#include "io/triggers/input.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "io/parameter_file.h"
#include "io/provenance.h"
#include "io/triggers/details.h"
#include "io/triggers/output.h"
#include "lib/bank/columns.h"

enum { ROWS_AT_ONCE = 1 << 18, MAX_INTERVALS = 10000000, MAX_CHISQ_BINS = 1000000 };

/* Of one detector in one file, before any cut: a hundred times a year's. */
static const int64_t MAX_ROWS = 100000000000;

/* Far above any glitch, and low enough that a sum of squares fits a float. */
static const float MAX_SNR = 1e15F;

enum { SNR, TIME, TEMPLATE, CHISQ, BINS, COLUMN_COUNT };

/* pycbc_coinc_mergetrigs replaces each trigger's hash by its template's row in the bank. */
static bool is_merged(const cs_hdf *file, const char *detector) {
    return !cs_hdf_has(file, CS_HDF_NAME("%s/template_hash", detector)) &&
           cs_hdf_has(file, CS_HDF_NAME("%s/template_id", detector));
}

static const char *column_name(int column, bool merged) {
    static const char *const names[] = {"snr", "end_time", "template_hash", "chisq", "chisq_dof"};
    return column == TEMPLATE && merged ? "template_id" : names[column];
}

typedef struct {
    double times[ROWS_AT_ONCE];
    int64_t hashes[ROWS_AT_ONCE];
    float snrs[ROWS_AT_ONCE], chisqs[ROWS_AT_ONCE], bins[ROWS_AT_ONCE];
    cs_single_details details[ROWS_AT_ONCE];
} block;

cs_status cs_intervals_read(const cs_hdf *file, const char *group, cs_pool *pool,
                            cs_intervals *set) {
    double *starts = NULL, *ends = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_load(file, CS_HDF_NAME("%s/start_time", group), CS_HDF_DOUBLE, MAX_INTERVALS,
                       pool, &starts, &count));
    CS_TRY(CS_HOST_ARRAY(pool, ends, count));
    CS_TRY(cs_hdf_read(file, CS_HDF_NAME("%s/end_time", group), CS_HDF_DOUBLE, count, ends));
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(starts[i]) || !isfinite(ends[i]) || ends[i] < starts[i])
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s runs from %.15g to %.15g, which is no span of time", file->path,
                           group, starts[i], ends[i]);
        CS_TRY(cs_intervals_add(pool, set, starts[i], ends[i]));
    }
    cs_pool_drop(pool, starts);
    cs_pool_drop(pool, ends);
    return CS_OK;
}

cs_status cs_trigger_file_detectors(const cs_hdf *file, cs_pool *pool, char ***names,
                                    int64_t *count) {
    int64_t listed = 0;
    CS_TRY(cs_hdf_list(file, "/", pool, names, &listed));
    *count = 0;
    for (int64_t i = 0; i < listed; i++) {
        char *name = (*names)[i];
        if (strlen(name) < sizeof((cs_singles *)0)->detector &&
            (cs_hdf_has(file, CS_HDF_NAME("%s/search", name)) ||
             cs_hdf_has(file, CS_HDF_NAME("%s/snr", name))))
            (*names)[(*count)++] = name;
    }
    return CS_OK;
}

static cs_status find_detector(cs_trigger_input *input, const char *name, cs_singles **singles) {
    int place = 0;
    while (place < input->detector_count && strcmp(input->detectors[place].detector, name) < 0)
        place++;
    *singles = &input->detectors[place];
    if (place < input->detector_count && !strcmp((*singles)->detector, name))
        return CS_OK;
    if (input->detector_count == CS_MAX_INPUT_DETECTORS)
        return cs_fail(CS_BAD_INPUT, "the files hold more than %d detectors",
                       CS_MAX_INPUT_DETECTORS);
    memmove(*singles + 1, *singles, (input->detector_count++ - place) * sizeof **singles);
    **singles = (cs_singles){0};
    snprintf((*singles)->detector, sizeof(*singles)->detector, "%s", name);
    return CS_OK;
}

static cs_status count_rows(const cs_hdf *file, const char *detector, int64_t *rows) {
    const bool merged = is_merged(file, detector);
    int present = 0;
    for (int i = 0; i < COLUMN_COUNT; i++)
        present += cs_hdf_has(file, CS_HDF_NAME("%s/%s", detector, column_name(i, merged)));
    *rows = 0;
    /* pycbc_inspiral writes no column when it has no trigger. */
    for (int i = 0; i < COLUMN_COUNT && present > 0; i++) {
        const char *name = CS_HDF_NAME("%s/%s", detector, column_name(i, merged));
        cs_hdf_info info;
        CS_TRY(cs_hdf_describe(file, name, &info));
        *rows = i == SNR ? info.count : *rows;
        if (info.rank != 1 || info.count != *rows)
            return cs_fail(CS_BAD_INPUT, "%s: %s must be a column of %lld values, one a trigger",
                           file->path, name, (long long)*rows);
        if (i == TIME && info.content == CS_HDF_HOLDS_REALS && info.item_bytes < 8)
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s was saved in single precision, which rounds GPS times by a "
                           "minute; save it as float64",
                           file->path, name);
    }
    return CS_OK;
}

static cs_status read_block(const cs_hdf *file, const cs_singles *singles, int64_t first,
                            int64_t rows, block *in) {
    static const cs_hdf_type types[] = {CS_HDF_FLOAT, CS_HDF_DOUBLE, CS_HDF_INT64, CS_HDF_FLOAT,
                                        CS_HDF_FLOAT};
    const bool merged = is_merged(file, singles->detector);
    void *const arrays[] = {in->snrs, in->times, in->hashes, in->chisqs, in->bins};
    for (int i = 0; i < COLUMN_COUNT; i++)
        CS_TRY(cs_hdf_read_rows(file,
                                CS_HDF_NAME("%s/%s", singles->detector, column_name(i, merged)),
                                types[i], first, rows, arrays[i]));
    for (int64_t i = 0; i < rows; i++) {
        if (!(in->snrs[i] >= 0 && in->snrs[i] < MAX_SNR && isfinite(in->times[i]) &&
              isfinite(in->chisqs[i]) && fabsf(in->bins[i]) <= MAX_CHISQ_BINS))
            return cs_fail(CS_BAD_INPUT,
                           "%s: row %lld of %s has snr %g, end_time %.15g, chisq %g and chisq_dof "
                           "%g, which no search gives; search again",
                           file->path, (long long)(first + i), singles->detector, in->snrs[i],
                           in->times[i], in->chisqs[i], in->bins[i]);
    }
    return CS_OK;
}

static cs_status refuse_count(const cs_hdf *file, const char *detector, int64_t rows) {
    return cs_fail(CS_BAD_INPUT,
                   "%s: its %lld triggers take %s past the limit of %d; take a shorter span, or "
                   "raise coinc's --newsnr-threshold",
                   file->path, (long long)rows, detector, CS_MAX_SINGLES);
}

static cs_status keep_passing(cs_trigger_input *input, cs_singles *singles, const block *in,
                              int64_t rows) {
    CS_TRY(CS_GROW_HOST_ARRAY(&input->pool, singles->triggers, singles->count + rows));
    if (input->wants_details)
        CS_TRY(CS_GROW_HOST_ARRAY(&input->pool, singles->details, singles->count + rows));
    for (int64_t i = 0; i < rows; i++) {
        const cs_single single = {in->times[i], in->hashes[i], in->snrs[i],
                                  cs_reduced_chisq(in->chisqs[i], (int32_t)in->bins[i])};
        if ((input->least_rank > 0 && cs_single_newsnr(&single) < input->least_rank) ||
            (input->has_all_times && cs_intervals_find(singles->searched, single.time) < 0))
            continue;
        if (input->wants_details)
            singles->details[singles->count] = in->details[i];
        singles->triggers[singles->count++] = single;
    }
    return CS_OK;
}

static cs_status note_merged(cs_trigger_input *input, const cs_hdf *file, const cs_singles *singles,
                             int64_t first) {
    cs_merged_triggers merged = {.first = first, .count = singles->count - first, .bank_rows = -1};
    CS_TRY(cs_text_format(&input->pool, &merged.path, "%s", file->path));
    CS_TRY(cs_text_format(&input->pool, &merged.detector, "%s", singles->detector));
    const char *boundaries = CS_HDF_NAME("%s/template_boundaries", singles->detector);
    if (cs_hdf_has(file, boundaries)) {
        cs_hdf_info info;
        CS_TRY(cs_hdf_describe(file, boundaries, &info));
        merged.bank_rows = info.count;
    }
    CS_TRY(CS_GROW_HOST_ARRAY(&input->pool, input->merged, input->merged_count + 1));
    input->merged[input->merged_count++] = merged;
    return CS_OK;
}

static cs_status add_times(cs_trigger_input *input, const cs_hdf *file, const char *name) {
    cs_singles *singles = NULL;
    CS_TRY(find_detector(input, name, &singles));
    CS_TRY(
        cs_intervals_read(file, CS_HDF_NAME("%s/search", name), &input->pool, &singles->searched));
    cs_intervals_tidy(&singles->searched);
    return CS_OK;
}

static cs_status add_triggers(cs_trigger_input *input, const cs_hdf *file, const char *name,
                              block *in) {
    cs_singles *singles = NULL;
    int64_t rows = 0;
    CS_TRY(find_detector(input, name, &singles));
    CS_TRY(count_rows(file, name, &rows));
    const int64_t before = singles->count;
    const bool cuts = input->least_rank > 0 || input->has_all_times;
    if (rows > (cuts ? MAX_ROWS : CS_MAX_SINGLES - before))
        return refuse_count(file, name, rows);
    CS_TRY(CS_GROW_HOST_ARRAY(&input->pool, singles->triggers, before + (cuts ? 0 : rows)));
    if (input->wants_details)
        CS_TRY(CS_GROW_HOST_ARRAY(&input->pool, singles->details, before + (cuts ? 0 : rows)));
    for (int64_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        const int64_t count = CS_MIN(ROWS_AT_ONCE, rows - first);
        CS_TRY(read_block(file, singles, first, count, in));
        if (input->wants_details)
            CS_TRY(cs_trigger_details_read(file, name, rows, first, count, in->details));
        CS_TRY(keep_passing(input, singles, in, count));
        if (singles->count > CS_MAX_SINGLES)
            return refuse_count(file, name, rows);
    }
    return is_merged(file, name) ? note_merged(input, file, singles, before) : CS_OK;
}

static int compare_hashes(const void *left, const void *right) {
    const cs_template_summary *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

const cs_template_summary *cs_trigger_input_template(const cs_trigger_input *input, int64_t hash) {
    if (input->bank_count == 0)
        return NULL;
    return bsearch(&(cs_template_summary){.hash = hash}, input->bank, input->bank_count,
                   sizeof *input->bank, compare_hashes);
}

cs_template_summary cs_trigger_input_summary(const cs_trigger_input *input, int64_t hash) {
    const cs_template_summary *known = cs_trigger_input_template(input, hash);
    return known ? *known : (cs_template_summary){hash, NAN, NAN, NAN, NAN};
}

static cs_status add_templates(cs_trigger_input *input, const cs_parameter_table *bank) {
    CS_TRY(CS_GROW_HOST_ARRAY(&input->pool, input->bank, input->bank_count + bank->count));
    int64_t total = input->bank_count;
    for (int64_t i = 0; i < bank->count; i++)
        if (!cs_trigger_input_template(input, bank->hashes[i]))
            input->bank[total++] = (cs_template_summary){
                bank->hashes[i], cs_parameter_or(bank, i, CS_MASS1, NAN),
                cs_parameter_or(bank, i, CS_MASS2, NAN), cs_parameter_or(bank, i, CS_SPIN1Z, 0),
                cs_parameter_or(bank, i, CS_SPIN2Z, 0)};
    if (total > input->bank_count)
        qsort(input->bank, total, sizeof *input->bank, compare_hashes);
    input->bank_count = total;
    return CS_OK;
}

static cs_status add_own_bank(cs_trigger_input *input, const cs_hdf *file, cs_pool *scratch) {
    static const cs_parameter columns[] = {CS_MASS1, CS_MASS2, CS_SPIN1Z, CS_SPIN2Z};
    cs_parameter_table bank = {0};
    CS_TRY(cs_hdf_load(file, "bank/template_hash", CS_HDF_INT64, CS_MAX_TEMPLATES, scratch,
                       &bank.hashes, &bank.count));
    for (int i = 0; i < CS_COUNT_OF(columns); i++) {
        const char *name = CS_HDF_NAME("bank/%s", CS_PARAMETER_NAME(columns[i]));
        if (columns[i] > CS_MASS2 && !cs_hdf_has(file, name))
            continue;
        double *values;
        CS_TRY(CS_HOST_ARRAY(scratch, values, bank.count));
        CS_TRY(cs_hdf_read(file, name, CS_HDF_DOUBLE, bank.count, values));
        bank.numbers[columns[i]] = values;
    }
    return add_templates(input, &bank);
}

static cs_status add_file(cs_trigger_input *input, const cs_hdf *file, bool only_times,
                          cs_pool *scratch) {
    char **names = NULL;
    int64_t count = 0;
    block *in = NULL;
    CS_TRY(cs_provenance_check(file, "triggers", CS_TRIGGER_FORMAT_VERSION));
    CS_TRY(cs_trigger_file_detectors(file, scratch, &names, &count));
    if (count == 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s has no detector's group, such as H1/snr; give the output of `chirpsieve "
                       "search`, pycbc_inspiral or pycbc_coinc_mergetrigs",
                       file->path);
    for (int64_t i = 0; i < count && !input->has_all_times; i++)
        CS_TRY(add_times(input, file, names[i]));
    if (only_times)
        return CS_OK;
    CS_TRY(CS_HOST_ARRAY(scratch, in, 1));
    for (int64_t i = 0; i < count; i++)
        CS_TRY(add_triggers(input, file, names[i], in));
    return cs_hdf_has(file, "bank") ? add_own_bank(input, file, scratch) : CS_OK;
}

cs_status cs_trigger_input_add_times(cs_trigger_input *input, const cs_hdf *file) {
    cs_pool scratch = {0};
    const cs_status status = add_file(input, file, true, &scratch);
    cs_pool_release(&scratch);
    return status;
}

cs_status cs_trigger_input_add(cs_trigger_input *input, const cs_hdf *file) {
    cs_pool scratch = {0};
    const cs_status status = add_file(input, file, false, &scratch);
    cs_pool_release(&scratch);
    return status;
}

static cs_status add_bank_file(cs_trigger_input *input, const char *path, cs_pool *scratch) {
    cs_parameter_table bank;
    CS_TRY(cs_parameter_file_read(scratch, path, CS_FOR_TEMPLATES, CS_MAX_TEMPLATES, &bank));
    CS_TRY(cs_bank_columns_check(scratch, 1, &bank));
    CS_TRY(CS_HOST_ARRAY(&input->pool, input->row_hashes, bank.count));
    memcpy(input->row_hashes, bank.hashes, bank.count * sizeof *bank.hashes);
    input->row_count = bank.count;
    return add_templates(input, &bank);
}

cs_status cs_trigger_input_add_bank(cs_trigger_input *input, const char *path) {
    cs_pool scratch = {0};
    const cs_status status = add_bank_file(input, path, &scratch);
    cs_pool_release(&scratch);
    return status;
}

/* The merged triggers are in order of hash, which another bank would hardly reproduce. */
static cs_status look_up_hashes(cs_trigger_input *input, const cs_merged_triggers *merged) {
    cs_singles *singles = NULL;
    CS_TRY(find_detector(input, merged->detector, &singles));
    bool fits = merged->bank_rows < 0 || merged->bank_rows == input->row_count;
    for (int64_t i = 0; i < merged->count && fits; i++) {
        cs_single *trigger = &singles->triggers[merged->first + i];
        fits = trigger->hash >= 0 && trigger->hash < input->row_count;
        trigger->hash = fits ? input->row_hashes[trigger->hash] : 0;
        fits &= i == 0 || merged->bank_rows < 0 || trigger[-1].hash <= trigger->hash;
    }
    return fits ? CS_OK
                : cs_fail(CS_BAD_INPUT,
                          "%s was merged with another bank than this one of %lld templates; give "
                          "the bank that pycbc_coinc_mergetrigs was given",
                          merged->path, (long long)input->row_count);
}

/* Without the bank, rows can be compared only with the rows of the same bank. */
static cs_status keep_rows(const cs_trigger_input *input) {
    const cs_merged_triggers *first = input->merged;
    int64_t others = input->bank_count;
    for (int d = 0; d < input->detector_count; d++)
        others += input->detectors[d].count;
    for (const cs_merged_triggers *next = first; next < first + input->merged_count; next++) {
        others -= next->count;
        if (next->bank_rows != first->bank_rows)
            return cs_fail(CS_BAD_INPUT, "%s and %s were merged with different banks", first->path,
                           next->path);
    }
    if (others > 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s names templates by their rows, and other files by their hashes; give "
                       "--bank-file, as pycbc_coinc_mergetrigs was given it",
                       first->path);
    cs_warn(
        "%s names templates by their rows, which will stand for their hashes; --bank-file would "
        "give those, and the masses",
        first->path);
    return CS_OK;
}

cs_status cs_trigger_input_finish(cs_trigger_input *input) {
    if (input->merged_count > 0 && !input->row_hashes)
        return keep_rows(input);
    for (int i = 0; i < input->merged_count; i++)
        CS_TRY(look_up_hashes(input, &input->merged[i]));
    return CS_OK;
}
