/* Slices of the bank, as a device holds them: waveform tables and filters, which no PSD changes.
 * Slices are kept for later chunks while memory lasts; the rest pass through one shared place. */
#ifndef CS_LIB_SEARCH_SLICE_STORE_H
#define CS_LIB_SEARCH_SLICE_STORE_H

#include "lib/search/slice_table.h"

typedef struct {
    cs_pool pool;
    const cs_slice *slice;    /* NULL until it is built */
    const cs_member *members; /* the plan's */
    cs_member_range *groups;  /* on the host; there are none where members are filtered singly */
    int32_t *by_row;          /* on the host: the members in order of their rows in the bank */
    cs_template_table table;
    cs_filter_design design;
    const int32_t *first_bins; /* for each filter, the first at which its root's blocks have data */
} cs_loaded_slice;

typedef struct {
    cs_pool pool;
    const cs_search_job *job;
    size_t room; /* bytes left for slices to keep */
    cs_loaded_slice *kept, passing;
    cs_table_maker tables;
    int32_t *first_bins; /* on the host, while a slice is built */
} cs_slice_store;

/* The most device memory that a slice can take. */
size_t cs_slice_bytes(const cs_search_job *job, const cs_slice *slice);

cs_status cs_slice_store_open(cs_slice_store *store, cs_device *device, const cs_search_job *job,
                              size_t room);

/* Adds the number of templates that had to be built to *built. */
cs_status cs_slice_store_get(cs_slice_store *store, int32_t index, const cs_loaded_slice **loaded,
                             int64_t *built);

void cs_slice_store_close(cs_slice_store *store);

#endif
