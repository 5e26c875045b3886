/* Runs units of work on one device. A unit is a chunk of data x a slice of the bank, and its
 * triggers depend on nothing else but the settings, the cuts and the kind of device. */
#ifndef CS_LIB_SEARCH_SEARCHER_H
#define CS_LIB_SEARCH_SEARCHER_H

#include "base/stage_clock.h"
#include "lib/bank/plan.h"
#include "lib/cluster/cuts.h"
#include "lib/condition/chunk.h"
#include "lib/search/trigger.h"

/* All of it outlives the searcher. */
typedef struct {
    const cs_search_settings *settings;
    const cs_bank *bank;
    const cs_bank_plan *plan;
    /* The cuts that the triggers will meet, if any. Those that are certain to fail them, given the
     * chunk's earlier units, are left out. */
    cs_trigger_rules rules;
    int32_t most_segments; /* in any chunk; 0: not known */
    bool keep_slices;      /* for later chunks, as far as memory allows */
    /* Polled often, if not NULL; true ends the unit with CS_STOPPED. */
    bool (*should_stop)(void *context);
    void *context;
} cs_search_job;

typedef struct {
    /* Sorted by bank row, then time, and clustered within each segment, not yet across segments.
     * They belong to the searcher until its next unit. */
    cs_trigger *triggers;
    int64_t trigger_count;
    cs_stage_times times;
} cs_unit_result;

typedef struct cs_searcher cs_searcher;

/* Device memory that a searcher needs at least; with more, it keeps slices from chunk to chunk. */
size_t cs_searcher_memory(const cs_search_job *job);

cs_status cs_searcher_create(cs_device *device, const cs_search_job *job, cs_searcher **searcher);
void cs_searcher_destroy(cs_searcher *searcher);

struct cs_slice_store *cs_searcher_slices(cs_searcher *searcher);

/* The chunk stays valid until the next one is set. Changing chunk costs far more than changing
 * slice. */
void cs_searcher_set_chunk(cs_searcher *searcher, const cs_chunk *chunk);

/* Builds a slice before it is needed, and adds what that cost to `times`. *kept says whether there
 * was room to keep it; if not, building another would undo this. */
cs_status cs_searcher_build(cs_searcher *searcher, int32_t slice, bool *kept,
                            cs_stage_times *times);

cs_status cs_searcher_run(cs_searcher *searcher, int32_t slice, cs_unit_result *result);

#endif
