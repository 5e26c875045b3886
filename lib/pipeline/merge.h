/* From the units in the ranks' stores to the search's triggers. Each rank ends with a range of the
 * bank's rows, and needs memory for a few million triggers, however many there are. */
#ifndef CS_LIB_PIPELINE_MERGE_H
#define CS_LIB_PIPELINE_MERGE_H

#include "lib/cluster/highlights.h"
#include "lib/cluster/thinning.h"
#include "lib/pipeline/buckets.h"
#include "lib/simulate/campaign.h"

/* In triggers. They change how the work is divided, never its result. */
typedef struct {
    int64_t in_memory, batch, least_share;
} cs_merge_sizes;

static const cs_merge_sizes CS_USUAL_MERGE_SIZES = {1 << 23, 1 << 19, 1 << 16};

typedef struct {
    const cs_work_queue *queue;
    const cs_unit_store *store;
    const cs_bank *bank;
    cs_trigger_rules rules;
    int64_t last_sample; /* of the search */
    int32_t cluster_samples;
    const cs_campaign *campaign; /* for its cut by time; may be NULL */
    int most_sharers;            /* only so many ranks, from the first, may end with any */
    int threads;
    cs_merge_sizes sizes;
} cs_merge_request;

/* Starts as {0}; release buckets.pool, after a failure too. */
typedef struct {
    /* This rank's, in order of bank row, then time. A bucket's place is the number of triggers
     * before it, on all ranks. */
    cs_buckets buckets;
    int64_t total;
    cs_highlights highlights; /* of all ranks, finished */
} cs_trigger_share;

/* Every rank calls it, as in team.h. The queue and the store must outlive the result. */
cs_status cs_trigger_merge(const cs_merge_request *request, cs_trigger_share *merged);

#endif
