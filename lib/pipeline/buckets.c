#include "lib/pipeline/buckets.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/parallel.h"

/* Fewer threads work on buckets so large that together they would hold more. */
enum { MOST_TRIGGERS_IN_HAND = 1 << 22 };

cs_status cs_buckets_reserve(cs_buckets *buckets) {
    int64_t total = 0;
    for (int32_t i = 0; i < buckets->count; total += buckets->items[i++].count)
        buckets->items[i].start = total;
    const cs_spill *spill = buckets->spill;
    if (total <= buckets->most_in_memory || !spill->reserve)
        return CS_HOST_ARRAY(&buckets->pool, buckets->memory, total);
    buckets->spill_start = spill->reserve(spill->context, total * sizeof(cs_trigger));
    return CS_OK;
}

static int64_t spill_offset(const cs_buckets *buckets, int64_t first) {
    return buckets->spill_start + first * (int64_t)sizeof(cs_trigger);
}

cs_status cs_buckets_write(const cs_buckets *buckets, int64_t first, int64_t count,
                           const cs_trigger *triggers) {
    const size_t bytes = count * sizeof *triggers;
    if (!buckets->memory)
        return buckets->spill->write(buckets->spill->context, spill_offset(buckets, first), bytes,
                                     triggers);
    if (triggers != buckets->memory + first)
        memcpy(buckets->memory + first, triggers, bytes);
    return CS_OK;
}

cs_status cs_buckets_read(const cs_buckets *buckets, const cs_bucket *bucket,
                          cs_trigger *triggers) {
    const size_t bytes = bucket->count * sizeof *triggers;
    if (!buckets->memory)
        return buckets->spill->read(buckets->spill->context, spill_offset(buckets, bucket->start),
                                    bytes, triggers);
    memcpy(triggers, buckets->memory + bucket->start, bytes);
    return CS_OK;
}

cs_status cs_buckets_replace(const cs_buckets *buckets, cs_bucket *bucket,
                             const cs_trigger *triggers, int64_t count) {
    bucket->count = count;
    return cs_buckets_write(buckets, bucket->start, count, triggers);
}

typedef struct {
    const cs_buckets *buckets;
    cs_status (*work)(void *context, cs_bucket_visit *visit);
    void *context;
    pthread_t caller; /* the only thread that may ask whether to stop */
    atomic_int next;
} tour;

static cs_status visit_buckets(tour *self, cs_bucket_visit *visit) {
    const cs_buckets *buckets = self->buckets;
    const cs_work_queue *queue = buckets->queue;
    for (int index; (index = self->next++) < buckets->count;) {
        if (pthread_equal(pthread_self(), self->caller) && queue->stopping(queue->context))
            return cs_fail(CS_STOPPED, "stopped early");
        visit->bucket = &buckets->items[index];
        if (buckets->memory) {
            visit->triggers = buckets->memory + visit->bucket->start;
        } else {
            CS_TRY(CS_GROW_HOST_ARRAY(&visit->pool, visit->triggers, visit->bucket->count));
            CS_TRY(cs_buckets_read(buckets, visit->bucket, visit->triggers));
        }
        CS_TRY(self->work(self->context, visit));
    }
    return CS_OK;
}

static cs_status run_thread(void *context, int64_t thread) {
    (void)thread;
    tour *self = context;
    cs_bucket_visit visit = {0};
    const cs_status status = visit_buckets(self, &visit);
    if (status != CS_OK)
        self->next = self->buckets->count;
    cs_pool_release(&visit.pool);
    return status;
}

cs_status cs_buckets_visit(const cs_buckets *buckets, int threads,
                           cs_status (*work)(void *context, cs_bucket_visit *visit),
                           void *context) {
    int64_t largest = 1;
    for (int32_t i = 0; i < buckets->count; i++)
        largest = CS_MAX(largest, buckets->items[i].count);
    threads = (int)CS_MAX(1, CS_MIN(threads, MOST_TRIGGERS_IN_HAND / largest));
    tour self = {.buckets = buckets, .work = work, .context = context, .caller = pthread_self()};
    return cs_for_each(CS_MIN(threads, buckets->count), threads, run_thread, &self);
}

static cs_status pour_bucket(void *context, cs_bucket_visit *visit) {
    const cs_trigger_sink *sink = context;
    for (int64_t i = 0; i < visit->bucket->count; i++)
        CS_TRY(sink->take(sink->context, &visit->triggers[i]));
    return CS_OK;
}

cs_status cs_buckets_pour(const cs_buckets *buckets, cs_trigger_sink sink) {
    return cs_buckets_visit(buckets, 1, pour_bucket, &sink);
}
