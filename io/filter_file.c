#include "io/filter_file.h"

#include <inttypes.h>
#include <math.h>

#include "io/hdf_block.h"

static const int64_t most_rows = INT32_MAX;

static cs_status read_spectra(void *context, int64_t first, int64_t count, cs_complex *rows) {
    const struct cs_spectra_dataset *dataset = context;
    return dataset->info.rank == 1
               ? cs_hdf_read(dataset->file, dataset->name, CS_HDF_COMPLEX, dataset->info.count,
                             rows)
               : cs_hdf_read_rows(dataset->file, dataset->name, CS_HDF_COMPLEX, first, count, rows);
}

static cs_status open_dataset(const cs_hdf *file, const char *name,
                              struct cs_spectra_dataset *dataset, int64_t *length) {
    *dataset = (struct cs_spectra_dataset){
        .file = file, .name = name, .spectra = {.read = read_spectra, .context = dataset}};
    const cs_hdf_info *info = &dataset->info;
    CS_TRY(cs_hdf_describe(file, name, &dataset->info));
    if (info->content != CS_HDF_HOLDS_COMPLEX)
        return cs_fail(CS_BAD_INPUT,
                       "%s: %s must hold complex spectra, as h5py writes numpy's complex64",
                       file->path, name);
    if (info->rank < 1 || info->rank > 2)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %d dimensions; its shape must be rows x length",
                       file->path, name, info->rank);
    dataset->count = info->rank == 1 ? 1 : info->shape[0];
    *length = info->shape[info->rank - 1];
    if (dataset->count > most_rows)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %" PRId64 " rows; the limit is %" PRId64,
                       file->path, name, dataset->count, most_rows);
    return CS_OK;
}

cs_status cs_filter_input_open(const char *path, cs_filter_input *input) {
    int64_t template_length;
    CS_TRY(cs_hdf_open(path, &input->file));
    CS_TRY(open_dataset(&input->file, "data", &input->data, &input->length));
    CS_TRY(open_dataset(&input->file, "templates", &input->templates, &template_length));
    if (template_length != input->length)
        return cs_fail(CS_BAD_INPUT,
                       "%s: the shapes do not match: rows of data have %" PRId64
                       " points, and rows of templates %" PRId64,
                       path, input->length, template_length);
    return CS_OK;
}

cs_status cs_filter_output_open(const char *path, const char *csv_path,
                                const cs_filter_input *input, const chirpsieve_options *options,
                                cs_filter_output *output) {
    output->length = input->length;
    output->noise_sigma = options->noise_sigma;
    output->has_csv = csv_path != NULL;
    CS_TRY(cs_hdf_create(path, &output->file));
    if (csv_path)
        CS_TRY(cs_csv_open(csv_path, "data,template,lag,real,imag,snr", &output->csv));
    if (options->mode != CHIRPSIEVE_FULL)
        return CS_OK;
    const int64_t shape[] = {input->data.count, input->templates.count, input->length};
    if ((double)shape[0] * (double)shape[1] * (double)shape[2] > 0x1p50)
        return cs_fail(CS_BAD_INPUT, "the series would take over 8 PiB; use --mode peak");
    return cs_hdf_write(&output->file, "series", CS_HDF_COMPLEX, 3, shape, NULL);
}

static void write_csv_row(cs_filter_output *output, chirpsieve_peak peak) {
    enum { FLOAT_DIGITS = 9 };
    cs_csv *csv = &output->csv;
    cs_csv_integer(csv, peak.data_index);
    cs_csv_integer(csv, peak.template_index);
    cs_csv_integer(csv, peak.lag);
    cs_csv_real(csv, peak.real, FLOAT_DIGITS);
    cs_csv_real(csv, peak.imag, FLOAT_DIGITS);
    cs_csv_real(csv, hypot((double)peak.real, peak.imag) / output->noise_sigma, FLOAT_DIGITS);
    cs_csv_end_row(csv);
}

cs_status cs_filter_output_peaks(cs_filter_output *output, const chirpsieve_peak *peaks,
                                 int64_t count) {
    static const chirpsieve_peak none;
    const chirpsieve_peak *first = count > 0 ? peaks : &none;
    const struct {
        const char *name;
        cs_hdf_type type;
        const void *member;
    } columns[] = {{"peaks/data", CS_HDF_INT64, &first->data_index},
                   {"peaks/template", CS_HDF_INT64, &first->template_index},
                   {"peaks/lag", CS_HDF_INT64, &first->lag},
                   {"peaks/value", CS_HDF_COMPLEX, &first->real}};
    for (int index = 0; index < CS_COUNT_OF(columns); index++)
        CS_TRY(cs_hdf_append_member(&output->file, columns[index].name, columns[index].type, count,
                                    columns[index].member, sizeof *first));
    for (int64_t index = 0; output->has_csv && index < count; index++)
        write_csv_row(output, peaks[index]);
    return CS_OK;
}

cs_status cs_filter_output_series(cs_filter_output *output, cs_pair_block block,
                                  const cs_complex *series) {
    /* One data row's series can exceed memory, so they cannot go by whole rows. */
    const int64_t start[] = {block.data.first, block.templates.first, 0};
    const int64_t shape[] = {block.data.count, block.templates.count, output->length};
    CS_TRY(cs_hdf_write_block(&output->file, "series", CS_HDF_COMPLEX, 3, start, shape, series));
    const int64_t length = output->length, templates = block.templates.count;
    for (int64_t at = 0; output->has_csv && at < block.data.count * templates * length; at++)
        write_csv_row(output, (chirpsieve_peak){block.data.first + at / length / templates,
                                                block.templates.first + at / length % templates,
                                                at % length, series[at].re, series[at].im});
    return CS_OK;
}

cs_status cs_filter_output_commit(cs_filter_output *output) {
    if (output->has_csv)
        CS_TRY(cs_csv_commit(&output->csv));
    return cs_hdf_commit(&output->file);
}

void cs_filter_output_discard(cs_filter_output *output) {
    cs_csv_discard(&output->csv);
    cs_hdf_close(&output->file);
}
