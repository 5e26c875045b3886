/* A rank's share of a job's triggers, in buckets that one thread can work on. Each bucket holds all
 * the triggers of a range of keys, and the ranges rise through the buckets and the ranks. */
#ifndef CS_LIB_PIPELINE_BUCKETS_H
#define CS_LIB_PIPELINE_BUCKETS_H

#include "lib/pipeline/work_queue.h"

typedef struct {
    int64_t first_key, key_count;
    int64_t start, count; /* of its triggers, among the rank's; the count can fall */
    int64_t place;        /* for the caller's use */
} cs_bucket;

/* The caller fills in the first group, leaves the rest zero, and releases the pool. */
typedef struct {
    const cs_work_queue *queue;
    const cs_spill *spill;
    int threads;
    int64_t most_in_memory; /* triggers; more go to the spill, where there is one */

    cs_pool pool;
    cs_bucket *items;
    int32_t count;
    cs_trigger *memory; /* NULL: they are in the spill, from that byte on */
    int64_t spill_start;
} cs_buckets;

/* Makes room for the triggers that the items count, and sets their starts. */
cs_status cs_buckets_reserve(cs_buckets *buckets);

/* From any thread. `first` counts among the rank's triggers. */
cs_status cs_buckets_write(const cs_buckets *buckets, int64_t first, int64_t count,
                           const cs_trigger *triggers);
cs_status cs_buckets_read(const cs_buckets *buckets, const cs_bucket *bucket, cs_trigger *triggers);

typedef struct {
    cs_bucket *bucket;
    cs_trigger *triggers; /* may be the stored ones, or a copy */
    cs_pool pool;         /* the thread's, with an array that it may grow and reuse */
    char *scratch;
} cs_bucket_visit;

/* Calls `work` for each bucket: on several threads, or with 1, in order. */
cs_status cs_buckets_visit(const cs_buckets *buckets, int threads,
                           cs_status (*work)(void *context, cs_bucket_visit *visit), void *context);

/* During a visit: the bucket then holds these instead, which are no more than it had. */
cs_status cs_buckets_replace(const cs_buckets *buckets, cs_bucket *bucket,
                             const cs_trigger *triggers, int64_t count);

typedef struct {
    cs_status (*take)(void *context, const cs_trigger *trigger);
    void *context;
} cs_trigger_sink;

/* Every trigger, in order, on this thread. */
cs_status cs_buckets_pour(const cs_buckets *buckets, cs_trigger_sink sink);

#endif
