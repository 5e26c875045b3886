/* One slice and one batch of segments, made ready for each other. The steps of the search read it.
 */
#ifndef CS_LIB_SEARCH_UNIT_H
#define CS_LIB_SEARCH_UNIT_H

#include "lib/search/segment_batch.h"
#include "lib/search/slice_store.h"

/* The searcher sets the first group, and releases the pool. */
typedef struct {
    cs_pool pool;
    cs_device *device;
    const cs_search_job *job;
    cs_stage_clock *clock;
    cs_stage_times *times;
    cs_complex *series; /* scratch for long transforms, on the device */
    int64_t series_capacity;

    const cs_loaded_slice *slice;
    const cs_segment_batch *batch;
    cs_norm_set norms;
} cs_unit;

/* Device memory for a slice of so many members under so many PSDs. */
size_t cs_unit_bytes(int32_t members, int32_t segments);

/* Measures the members' norms, and refuses a template that has none. */
cs_status cs_unit_prepare(cs_unit *unit, const cs_loaded_slice *slice,
                          const cs_segment_batch *batch);

cs_status cs_unit_check_stop(const cs_unit *unit);

/* The size of the bins in which only the loudest sample can be a trigger. */
int32_t cs_candidate_bin_size(const cs_search_settings *settings);

#endif
