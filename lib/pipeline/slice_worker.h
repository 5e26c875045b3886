/* Searches one detector's chunk with one slice, and makes a unit's output of that. */
#ifndef CS_LIB_PIPELINE_SLICE_WORKER_H
#define CS_LIB_PIPELINE_SLICE_WORKER_H

#include "lib/pipeline/feed.h"
#include "lib/pipeline/unit_loop.h"
#include "lib/search/searcher.h"
#include "lib/simulate/campaign.h"

/* Starts as {0}. */
typedef struct {
    const cs_campaign *campaign; /* the caller's to set; may be NULL */
    cs_trigger *triggers;        /* those of the last output */

    cs_pool pool;
    cs_search_job job;
    cs_searcher *searcher;
    cs_unit_grid *grid;
    int32_t shelf;
    const cs_chunk *chunk;
    bool sketches_psds;
    cs_psd_sketch *psds;
} cs_slice_worker;

/* The grid has shelves that suit the device until the worker is closed. Close it after a failure
 * too. */
cs_status cs_slice_worker_open(cs_slice_worker *worker, cs_device *device, const cs_search_job *job,
                               cs_unit_grid *grid);
void cs_slice_worker_close(cs_slice_worker *worker);

/* Builds slices while the feed reads the first chunk, as a GPU has nothing else to do then. */
cs_status cs_slice_worker_build_ahead(cs_slice_worker *worker, cs_feed *feed, int32_t chunk,
                                      const cs_assignment *first, cs_stage_times *times);

/* The chunk is number `index` of `count`. */
void cs_slice_worker_set_chunk(cs_slice_worker *worker, const cs_chunk *chunk, int32_t index,
                               int32_t count);

cs_status cs_slice_worker_run(cs_slice_worker *worker, const cs_assignment *unit,
                              cs_unit_output *output);

#endif
