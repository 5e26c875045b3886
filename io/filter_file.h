/* The files of `chirpsieve filter`: spectra in; peaks or series out. */
#ifndef CS_IO_FILTER_FILE_H
#define CS_IO_FILTER_FILE_H

#include "io/hdf.h"
#include "io/text/csv_writer.h"
#include "lib/filter/filter_plan.h"

enum { CS_FILTER_FORMAT_VERSION = 1 };

/* Starts as {0}; close `file` at the end. It must not move while it is open. */
typedef struct {
    cs_hdf file;
    int64_t length;
    struct cs_spectra_dataset {
        const cs_hdf *file;
        const char *name;
        cs_hdf_info info;
        int64_t count;
        cs_spectra spectra;
    } data, templates;
} cs_filter_input;

cs_status cs_filter_input_open(const char *path, cs_filter_input *input);

/* Starts as {0}; discard it at the end. Results are added in the order of their pairs. */
typedef struct {
    cs_hdf file;
    cs_csv csv;
    bool has_csv;
    int64_t length;
    double noise_sigma;
} cs_filter_output;

/* `csv_path` may be NULL. */
cs_status cs_filter_output_open(const char *path, const char *csv_path,
                                const cs_filter_input *input, const chirpsieve_options *options,
                                cs_filter_output *output);
cs_status cs_filter_output_peaks(cs_filter_output *output, const chirpsieve_peak *peaks,
                                 int64_t count);
cs_status cs_filter_output_series(cs_filter_output *output, cs_pair_block block,
                                  const cs_complex *series);
cs_status cs_filter_output_commit(cs_filter_output *output);
void cs_filter_output_discard(cs_filter_output *output);

#endif
