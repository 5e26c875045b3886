/* A search, step by step, for the `search` command and for benchmarks:
 *
 *     cs_search search = {0};
 *     CS_TRY(cs_search_read_inputs(call, &search));  // the bank may be changed after this
 *     CS_TRY(cs_search_plan(&search));
 *     CS_TRY(cs_search_open_journal(&search));
 *     CS_TRY(cs_search_run_units(&search));          // search.accounts has the times
 *     CS_TRY(cs_search_merge(&search, sink));        // on rank 0; or cs_search_write
 *     cs_search_release(&search);                    // after a failure too
 *
 * `call` holds options parsed with cs_search_command's table. Every rank takes the first four
 * steps. */
#ifndef CS_APP_SEARCH_SEARCH_H
#define CS_APP_SEARCH_SEARCH_H

#include "app/command.h"
#include "app/ranks/exchange.h"
#include "app/search/account.h"
#include "app/search/feed.h"
#include "app/search/inputs.h"
#include "io/strain.h"
#include "io/triggers/journal.h"
#include "lib/options/search.h"
#include "lib/search/searcher.h"

typedef struct {
    const cs_invocation *call;
    const cs_ranks *ranks;
    const cs_search_options *options;
    cs_search_settings settings; /* the options', with the bank's tile sets */
    cs_transport exchange;
    cs_pool pool;
    double started; /* by cs_now() */

    cs_device_request request;
    cs_task opening; /* of the device, while the inputs are read */
    cs_device *device;
    cs_hardware hardware;

    atomic_bool abandoned;
    double surveying_since;
    cs_task surveying; /* owns the next six until cs_search_plan */
    cs_search_inputs inputs;
    cs_strain *strain;
    const cs_strain_plan *layout;
    cs_campaign campaign;
    cs_chunk_hooks hooks;
    cs_feed *feed;

    cs_bank bank;
    cs_bank_plan plan;
    cs_search_job job;
    int64_t unit_count; /* chunks x slices */

    cs_stage_times outside_units;
    cs_rank_account *accounts; /* this rank's, and after cs_search_run_units every rank's */
    cs_timing timing;          /* of work outside units; on rank 0, in the end, every rank's */
    cs_journal journal;        /* on rank 0 */
} cs_search;

extern const cs_command cs_search_command;

cs_status cs_search_read_inputs(const cs_invocation *call, cs_search *search);
cs_status cs_search_plan(cs_search *search);

/* Resumes from the checkpoint, if there is one. */
cs_status cs_search_open_journal(cs_search *search);

cs_status cs_search_run_units(cs_search *search);

/* The final triggers, in order of bank row, then time. */
cs_status cs_search_merge(cs_search *search, cs_trigger_sink sink);

void cs_search_release(cs_search *search);

enum { CS_LOUDEST_SHOWN = 5 };

typedef struct {
    int64_t trigger_count;
    /* By reweighted SNR, and at least a second apart. */
    cs_trigger loudest[CS_LOUDEST_SHOWN];
    int loudest_count;
} cs_search_findings;

/* On rank 0, after cs_inputs_collect: merges into the output files. */
cs_status cs_search_write(cs_search *search, cs_search_findings *findings);

static inline cs_rank_account *cs_search_account(const cs_search *search) {
    return &search->accounts[search->ranks->rank];
}

/* Templates x seconds of data. */
static inline double cs_search_unit_work(const cs_search *search, int64_t unit) {
    const cs_span span = search->layout->chunks[unit / search->plan.slice_count].analysed;
    return (double)(span.end - span.start) *
           search->plan.slices[unit % search->plan.slice_count].member_count;
}

/* What the conditioning thread's cs_device may hold. */
static inline size_t cs_search_feed_memory(const cs_search *search) {
    return search->layout->device_bytes + search->layout->device_bytes / 4;
}

#endif
