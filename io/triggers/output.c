#include "io/triggers/output.h"

#include <stddef.h>

enum { ROWS_AT_ONCE = 1 << 14 };

typedef cs_trigger_row row;

#define COLUMN(member, type)                                                                       \
    { #member, type, offsetof(row, member) }

/* The last is there only if PSD variation is on. */
static const struct {
    const char *name;
    cs_hdf_type type;
    size_t offset;
} columns[] = {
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

static int column_count(const cs_trigger_output *output) {
    return CS_COUNT_OF(columns) - !output->has_psd_variation;
}

static cs_status open_csv(const char *path, cs_trigger_output *output) {
    char header[256] = "ifo";
    int used = 3;
    for (int i = 0; i < column_count(output); i++)
        used += snprintf(header + used, sizeof header - used, ",%s", columns[i].name);
    snprintf(header + used, sizeof header - used, ",mass1,mass2,spin1z,spin2z");
    output->has_csv = true;
    return cs_csv_open(path, header, &output->csv);
}

cs_status cs_trigger_output_open(const char *path, const char *csv_path,
                                 cs_trigger_output *output) {
    CS_TRY(CS_HOST_ARRAY(&output->pool, output->rows, ROWS_AT_ONCE));
    CS_TRY(cs_hdf_create(path, &output->file));
    return csv_path ? open_csv(csv_path, output) : CS_OK;
}

static void write_csv_row(cs_trigger_output *output, const row *values, const cs_template *templ) {
    cs_csv *csv = &output->csv;
    cs_csv_text(csv, output->detector);
    for (int i = 0; i < column_count(output); i++) {
        const void *value = (const char *)values + columns[i].offset;
        if (columns[i].type == CS_HDF_INT64)
            cs_csv_integer(csv, *(const int64_t *)value);
        else if (columns[i].type == CS_HDF_DOUBLE)
            cs_csv_real(csv, *(const double *)value, 17);
        else
            cs_csv_real(csv, *(const float *)value, 9);
    }
    const double parameters[] = {templ->mass1, templ->mass2, templ->spin1z, templ->spin2z};
    for (int i = 0; i < CS_COUNT_OF(parameters); i++)
        cs_csv_real(csv, parameters[i], 9);
    cs_csv_end_row(csv);
}

static cs_status write_waiting_rows(cs_trigger_output *output) {
    for (int i = 0; i < column_count(output); i++) {
        const char *name = CS_HDF_NAME("%s/%s", output->detector, columns[i].name);
        CS_TRY(cs_hdf_append_member(&output->file, name, columns[i].type, output->waiting,
                                    (const char *)output->rows + columns[i].offset, sizeof(row)));
    }
    output->waiting = 0;
    return CS_OK;
}

cs_status cs_trigger_output_add(cs_trigger_output *output, const cs_trigger *trigger) {
    const cs_template templ = cs_bank_template(output->bank, trigger->templ);
    row *values = &output->rows[output->waiting++];
    *values = cs_trigger_row_of(trigger, &templ, output->sample_rate);
    output->count++;
    if (output->has_csv)
        write_csv_row(output, values, &templ);
    return output->waiting == ROWS_AT_ONCE ? write_waiting_rows(output) : CS_OK;
}

cs_status cs_trigger_output_commit(cs_trigger_output *output) {
    CS_TRY(write_waiting_rows(output));
    for (int i = 0; i < CS_COUNT_OF(zero_columns); i++) {
        const char *name = CS_HDF_NAME("%s/%s", output->detector, zero_columns[i].name);
        CS_TRY(cs_hdf_write_column(&output->file, name, zero_columns[i].type, output->count, NULL));
    }
    /* The HDF5 file comes last: once it has its name, everything is there. */
    if (output->has_csv)
        CS_TRY(cs_csv_commit(&output->csv));
    return cs_hdf_commit(&output->file);
}

void cs_trigger_output_close(cs_trigger_output *output) {
    cs_csv_discard(&output->csv);
    cs_hdf_close(&output->file);
    cs_pool_release(&output->pool);
}
