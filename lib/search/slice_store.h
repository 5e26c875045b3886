/* Slices of the bank, as a device holds them: waveform tables and filters, which no PSD changes.
 * Slices stay on a shelf for later chunks while it has room; the rest pass through one shared
 * place. */
#ifndef CS_LIB_SEARCH_SLICE_STORE_H
#define CS_LIB_SEARCH_SLICE_STORE_H

#include "base/task.h"
#include "lib/search/slice_table.h"

typedef struct {
    cs_pool pool;             /* of its host arrays */
    const cs_slice *slice;    /* NULL until it is built */
    const cs_member *members; /* the plan's */
    cs_member_range *groups;  /* on the host; there are none where members are filtered singly */
    int32_t *by_row;          /* on the host: the members in order of their rows in the bank */
    cs_template_table table;
    cs_filter_design design;
    const int32_t *first_bins; /* for each filter, the first at which its root's blocks have data */
} cs_loaded_slice;

typedef struct cs_slice_store {
    cs_pool pool;
    const cs_search_job *job;
    cs_tabulation tabulation;
    size_t *likely_bytes; /* of each slice, where there is a shelf */
    size_t shelf_size, shelf_used;
    char *shelf, *passage; /* on the device */
    cs_loaded_slice *kept, passing;

    /* While a GPU searches, this task makes the table of the slice that should come next. */
    cs_task foresight;
    const cs_slice *foreseen;
    cs_slice_table table;
} cs_slice_store;

/* The most device memory that a slice can take, with its making. */
size_t cs_slice_bytes(const cs_search_job *job, const cs_slice *slice);

/* The shelf takes at most `room` bytes. The store must not move. */
cs_status cs_slice_store_open(cs_slice_store *store, cs_device *device, const cs_search_job *job,
                              size_t room);

/* Divides a bank that does not fit into runs of slices that do, unless reading each chunk again
 * for each run would cost more than building slices again for each chunk. */
cs_status cs_slice_store_divide(cs_slice_store *store, double chunk_seconds, cs_shelves *shelves);

void cs_slice_store_clear_shelf(cs_slice_store *store);

/* Adds the number of templates that had to be built to *built. */
cs_status cs_slice_store_get(cs_slice_store *store, int32_t index, const cs_loaded_slice **loaded,
                             int64_t *built);

void cs_slice_store_close(cs_slice_store *store);

#endif
