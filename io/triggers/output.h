/* Trigger files: pycbc_inspiral's layout in HDF5, and the same rows as CSV. See docs/formats.md. */
#ifndef CS_IO_TRIGGERS_OUTPUT_H
#define CS_IO_TRIGGERS_OUTPUT_H

#include "io/shared_file.h"
#include "io/text/csv_writer.h"
#include "io/triggers/search_record.h"
#include "lib/pipeline/search.h"

enum { CS_TRIGGER_FORMAT_VERSION = 1 };

/* Starts as {0}. Close it after a failure too. */
typedef struct {
    const cs_search *search;
    cs_trigger_share triggers;
    cs_search_record record; /* on rank 0, where the caller measures and writes it */
    cs_shared_file file;     /* likewise open for the caller's own groups, until the commit */
    cs_csv csv;
    cs_pool pool;
} cs_trigger_output;

/* Every rank calls it. Merges the units, and writes the triggers and /bank to the files that the
 * search's options name, if any. */
cs_status cs_trigger_output_write(const cs_search *search, const cs_unit_store *store,
                                  cs_trigger_output *output);

/* Then every rank calls this, with how its own writing has gone. */
cs_status cs_trigger_output_commit(cs_trigger_output *output, cs_status status);

void cs_trigger_output_close(cs_trigger_output *output);

#endif
