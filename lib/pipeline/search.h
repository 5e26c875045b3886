/* A whole search of one detector, for the command, the public library and benchmarks:
 *
 *     cs_search search = {0};
 *     CS_TRY(cs_search_prepare(&request, &search));
 *     CS_TRY(cs_unit_store_in_memory(pool, cs_unit_count(&search.grid), &store)); // or a journal
 *     CS_TRY(cs_search_run(&search, &store, listener));
 *     CS_TRY(cs_search_merge(&search, &store, sink));
 *     cs_search_release(&search);                      // after a failure too
 */
#ifndef CS_LIB_PIPELINE_SEARCH_H
#define CS_LIB_PIPELINE_SEARCH_H

#include "lib/pipeline/feed.h"
#include "lib/pipeline/merge.h"
#include "lib/pipeline/planned_bank.h"
#include "lib/pipeline/unit_loop.h"

/* All that it points to outlives the search. */
typedef struct {
    const cs_search_options *options;
    cs_device_request device;
    cs_strain_source strain;
    cs_bank_source bank;
    cs_work_queue queue;
    /* If not NULL, runs as soon as the strain is laid out, and may fill in the injections. Its
     * thread is then the only one that may talk to other ranks. */
    cs_status (*strain_opened)(void *context, const cs_strain_plan *plan, int threads,
                               cs_campaign *campaign);
    void *context;
    double started; /* by cs_now() */
} cs_search_request;

/* The detector's side of a search. */
typedef struct {
    cs_strain *strain;
    const cs_strain_plan *plan;
    cs_campaign campaign;
    cs_chunk_hooks hooks;
    cs_feed *feed;
    double survey_seconds;
} cs_search_strain;

typedef struct {
    cs_search_request request;
    cs_rank_device own;
    cs_search_strain data;
    cs_planned_bank templates;
    cs_unit_grid grid;
    cs_rank_account account;
    cs_pool pool;
} cs_search;

/* While this thread reads and groups the bank, others open the device, go through the strain and
 * condition the first chunks. `search` must not move. */
cs_status cs_search_prepare(const cs_search_request *request, cs_search *search);

/* Every rank calls it. Does the units that no rank's store holds. */
cs_status cs_search_run(cs_search *search, const cs_unit_store *store,
                        cs_progress_listener listener);

/* Every rank calls one of the two. They give the final triggers, after every cut, in order of bank
 * row, then time: as shares on so many ranks at most, or to rank 0's sink. */
cs_status cs_search_merge_shares(const cs_search *search, const cs_unit_store *store,
                                 int most_sharers, cs_trigger_share *merged);
cs_status cs_search_merge(const cs_search *search, const cs_unit_store *store,
                          cs_trigger_sink sink);

void cs_search_release(cs_search *search);

/* The time of this rank's set-up. The account includes it once the units have run. */
cs_stage_times cs_search_setup_times(const cs_search *search);

/* The least device memory for the searcher. */
size_t cs_search_memory(const cs_search *search);

#endif
