#include "io/triggers/output.h"

#include <stddef.h>

#include "lib/parallel.h"
#include "lib/pipeline/trigger_row.h"
#include "lib/pipeline/unit_sharing.h"

enum { ROWS_AT_ONCE = 1 << 16 };

#define COLUMN(member, type) CS_SHARED_COLUMN(#member, type, cs_trigger_row, member)

/* The last is there only if PSD variation is on. */
static const cs_shared_column columns[] = {
    COLUMN(template_hash, CS_HDF_INT64), COLUMN(end_time, CS_HDF_DOUBLE),
    COLUMN(snr, CS_HDF_FLOAT),           COLUMN(coa_phase, CS_HDF_FLOAT),
    COLUMN(chisq, CS_HDF_FLOAT),         COLUMN(chisq_dof, CS_HDF_DOUBLE),
    COLUMN(sigmasq, CS_HDF_FLOAT),       COLUMN(template_duration, CS_HDF_FLOAT),
    COLUMN(sg_chisq, CS_HDF_FLOAT),      COLUMN(psd_var_val, CS_HDF_FLOAT),
};

/* PyCBC writes zeros for vetoes that are off. Never written, they take no space. */
static const struct {
    const char *name;
    cs_hdf_type type;
} zero_columns[] = {{"bank_chisq", CS_HDF_FLOAT},
                    {"bank_chisq_dof", CS_HDF_INT64},
                    {"cont_chisq", CS_HDF_FLOAT},
                    {"cont_chisq_dof", CS_HDF_INT64}};

typedef struct {
    int64_t template_hash;
    double mass1, mass2, spin1z, spin2z;
} bank_row;

#define BANK_COLUMN(member, type) CS_SHARED_COLUMN(#member, type, bank_row, member)
static const cs_shared_column bank_columns[] = {
    BANK_COLUMN(template_hash, CS_HDF_INT64), BANK_COLUMN(mass1, CS_HDF_DOUBLE),
    BANK_COLUMN(mass2, CS_HDF_DOUBLE), BANK_COLUMN(spin1z, CS_HDF_DOUBLE),
    BANK_COLUMN(spin2z, CS_HDF_DOUBLE)};

static int column_count(const cs_trigger_output *output) {
    return CS_COUNT_OF(columns) -
           !(output->search->request.options->strain.condition.psdvar_segment > 0);
}

static const cs_bank *bank_of(const cs_trigger_output *output) {
    return &output->search->templates.bank;
}

enum { TRIGGER_TABLE, BANK_TABLE, TABLE_COUNT };

typedef struct {
    const cs_trigger_output *output;
    const cs_shared_file *file;
    cs_shared_table tables[TABLE_COUNT];
} writer;

static cs_status write_bucket(void *context, cs_bucket_visit *visit) {
    const writer *self = context;
    const cs_bucket *bucket = visit->bucket;
    const int64_t most = CS_MIN(bucket->count, ROWS_AT_ONCE);
    CS_TRY(CS_GROW_HOST_ARRAY(&visit->pool, visit->scratch,
                              most * (sizeof(cs_trigger_row) + sizeof(double))));
    cs_trigger_row *rows = (cs_trigger_row *)visit->scratch;
    for (int64_t first = 0; first < bucket->count; first += most) {
        const cs_trigger *triggers = visit->triggers + first;
        const int64_t count = CS_MIN(most, bucket->count - first);
        cs_template templ;
        for (int64_t i = 0; i < count; i++) {
            if (i == 0 || triggers[i].templ != triggers[i - 1].templ)
                templ = cs_bank_template(bank_of(self->output), triggers[i].templ);
            rows[i] = cs_trigger_row_of(&triggers[i], &templ,
                                        self->output->search->templates.settings.sample_rate);
        }
        CS_TRY(cs_shared_file_write(self->file, &self->tables[TRIGGER_TABLE], bucket->place + first,
                                    count, rows, (char *)(rows + most)));
    }
    return CS_OK;
}

/* Blocks of the bank's rows go to the writers in turn. */
static cs_status write_bank_block(void *context, int64_t turn) {
    const writer *self = context;
    const cs_bank *bank = bank_of(self->output);
    const int64_t first = (turn * self->file->writers + self->file->queue->rank) * ROWS_AT_ONCE;
    const int64_t count = CS_MIN(ROWS_AT_ONCE, bank->count - first);
    if (count <= 0)
        return CS_OK;
    cs_pool pool = {0};
    char *bytes = NULL;
    CS_TRY(CS_HOST_ARRAY(&pool, bytes, count * (sizeof(bank_row) + sizeof(double))));
    bank_row *rows = (bank_row *)bytes;
    for (int64_t i = 0; i < count; i++) {
        const cs_template templ = cs_bank_template(bank, (int32_t)(first + i));
        rows[i] = (bank_row){templ.hash, templ.mass1, templ.mass2, templ.spin1z, templ.spin2z};
    }
    const cs_status status = cs_shared_file_write(self->file, &self->tables[BANK_TABLE], first,
                                                  count, rows, (char *)(rows + count));
    cs_pool_release(&pool);
    return status;
}

static cs_status write_rows(writer *self) {
    const cs_buckets *buckets = &self->output->triggers.buckets;
    if (self->file->queue->rank >= self->file->writers)
        return CS_OK;
    CS_TRY(cs_buckets_visit(buckets, buckets->threads, write_bucket, self));
    const int64_t turns =
        cs_divide_up(bank_of(self->output)->count, (int64_t)ROWS_AT_ONCE * self->file->writers);
    return cs_for_each(turns, buckets->threads, write_bank_block, self);
}

static cs_status write_zero_columns(const cs_trigger_output *output, cs_hdf *file) {
    for (int i = 0; i < CS_COUNT_OF(zero_columns); i++) {
        const char *name =
            CS_HDF_NAME("%s/%s", output->search->data.plan->detector, zero_columns[i].name);
        CS_TRY(cs_hdf_write_column(file, name, zero_columns[i].type, output->triggers.total, NULL));
    }
    return CS_OK;
}

static cs_status write_tables(cs_trigger_output *output) {
    cs_shared_file *file = &output->file;
    writer self = {output,
                   file,
                   {[TRIGGER_TABLE] = {.group = output->search->data.plan->detector,
                                       .columns = columns,
                                       .column_count = column_count(output),
                                       .stride = sizeof(cs_trigger_row),
                                       .row_count = output->triggers.total},
                    [BANK_TABLE] = {.group = "bank",
                                    .columns = bank_columns,
                                    .column_count = CS_COUNT_OF(bank_columns),
                                    .stride = sizeof(bank_row),
                                    .row_count = bank_of(output)->count}}};
    CS_TRY(cs_shared_file_begin(file, self.tables, TABLE_COUNT));
    return cs_shared_file_end(file, write_rows(&self));
}

static cs_status write_csv_row(void *context, const cs_trigger *trigger) {
    cs_trigger_output *output = context;
    cs_csv *csv = &output->csv;
    const cs_template templ = cs_bank_template(bank_of(output), trigger->templ);
    const cs_trigger_row values =
        cs_trigger_row_of(trigger, &templ, output->search->templates.settings.sample_rate);
    cs_csv_text(csv, output->search->data.plan->detector);
    for (int i = 0; i < column_count(output); i++) {
        const void *value = (const char *)&values + columns[i].offset;
        if (columns[i].type == CS_HDF_INT64)
            cs_csv_integer(csv, *(const int64_t *)value);
        else if (columns[i].type == CS_HDF_DOUBLE)
            cs_csv_real(csv, *(const double *)value, 17);
        else
            cs_csv_real(csv, *(const float *)value, 9);
    }
    const double parameters[] = {templ.mass1, templ.mass2, templ.spin1z, templ.spin2z};
    for (int i = 0; i < CS_COUNT_OF(parameters); i++)
        cs_csv_real(csv, parameters[i], 9);
    cs_csv_end_row(csv);
    return CS_OK;
}

static cs_status write_csv(cs_trigger_output *output, const char *path) {
    char header[256] = "ifo";
    int used = 3;
    for (int i = 0; i < column_count(output); i++)
        used += snprintf(header + used, sizeof header - used, ",%s", columns[i].name);
    snprintf(header + used, sizeof header - used, ",mass1,mass2,spin1z,spin2z");
    CS_TRY(cs_csv_open(path, header, &output->csv));
    return cs_buckets_pour(&output->triggers.buckets, (cs_trigger_sink){write_csv_row, output});
}

static cs_status write_alone(cs_trigger_output *output) {
    const char *csv = output->search->request.options->csv;
    CS_TRY(write_zero_columns(output, &output->file.hdf));
    return csv ? write_csv(output, csv) : CS_OK;
}

static cs_status collect_record(cs_trigger_output *output, const cs_unit_store *store) {
    const cs_search *search = output->search;
    cs_collected_items gates, psds;
    CS_TRY(
        cs_unit_store_collect(store, &search->request.queue, CS_PART_GATES, &output->pool, &gates));
    CS_TRY(
        cs_unit_store_collect(store, &search->request.queue, CS_PART_PSDS, &output->pool, &psds));
    output->record = (cs_search_record){.strain = search->data.plan,
                                        .template_count = bank_of(output)->count,
                                        .auto_gates = gates.items,
                                        .auto_gate_count = gates.count,
                                        .psds = psds.items,
                                        .psd_count = psds.count};
    return CS_OK;
}

cs_status cs_trigger_output_write(const cs_search *search, const cs_unit_store *store,
                                  cs_trigger_output *output) {
    const cs_search_options *options = search->request.options;
    const cs_work_queue *queue = &search->request.queue;
    output->search = search;
    CS_TRY(collect_record(output, store));
    if (!options->output)
        return cs_search_merge_shares(search, store, 1, &output->triggers);
    CS_TRY(cs_shared_file_create(options->output, queue, &output->file));
    /* Text is one stream, and may go to a pipe. */
    CS_TRY(cs_search_merge_shares(search, store, options->csv ? 1 : output->file.writers,
                                  &output->triggers));
    CS_TRY(write_tables(output));
    return cs_team_agree(queue, queue->rank == 0 ? write_alone(output) : CS_OK);
}

/* The HDF5 file comes last: once it has its name, everything is there. */
cs_status cs_trigger_output_commit(cs_trigger_output *output, cs_status status) {
    CS_TRY(cs_shared_file_sync(&output->file, status));
    if (output->file.queue->rank != 0)
        return CS_OK;
    if (output->search->request.options->csv)
        CS_TRY(cs_csv_commit(&output->csv));
    return cs_hdf_commit(&output->file.hdf);
}

void cs_trigger_output_close(cs_trigger_output *output) {
    cs_csv_discard(&output->csv);
    cs_hdf_close(&output->file.hdf);
    cs_pool_release(&output->triggers.buckets.pool);
    cs_pool_release(&output->pool);
}
