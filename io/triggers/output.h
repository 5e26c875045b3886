/* Trigger files: pycbc_inspiral's layout in HDF5, and the same rows as CSV. See docs/formats.md. */
#ifndef CS_IO_TRIGGERS_OUTPUT_H
#define CS_IO_TRIGGERS_OUTPUT_H

#include "io/hdf.h"
#include "io/text/csv_writer.h"
#include "lib/bank/templates.h"
#include "lib/pipeline/trigger_row.h"

enum { CS_TRIGGER_FORMAT_VERSION = 1 };

/* The caller fills in the first group and leaves the rest zero. */
typedef struct {
    const char *detector;
    const cs_bank *bank;
    int32_t sample_rate;
    bool has_psd_variation;

    cs_hdf file; /* open for the caller's own groups until the commit */
    cs_csv csv;
    bool has_csv;
    cs_pool pool;
    cs_trigger_row *rows;
    int64_t waiting, count;
} cs_trigger_output;

/* `csv_path` may be NULL. Close the output after a failure too. */
cs_status cs_trigger_output_open(const char *path, const char *csv_path, cs_trigger_output *output);
cs_status cs_trigger_output_add(cs_trigger_output *output, const cs_trigger *trigger);
cs_status cs_trigger_output_commit(cs_trigger_output *output);
void cs_trigger_output_close(cs_trigger_output *output);

#endif
