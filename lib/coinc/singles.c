#include "lib/coinc/singles.h"

#include <stdlib.h>

/* Hashes are spread evenly, so their top bits leave qsort only a few templates at a time. */
enum { BUCKET_BITS = 16, BUCKETS = 1 << BUCKET_BITS };

static int bucket_of(int64_t hash) {
    return (int)(hash >> (64 - BUCKET_BITS)) + BUCKETS / 2;
}

static int compare_singles(const void *left, const void *right) {
    const cs_single *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->snr != b->snr)
        return a->snr < b->snr ? -1 : 1;
    return (a->reduced_chisq > b->reduced_chisq) - (a->reduced_chisq < b->reduced_chisq);
}

static void drop_unsearched(cs_singles *singles) {
    int64_t kept = 0;
    for (int64_t i = 0; i < singles->count; i++) {
        const cs_single single = singles->triggers[i];
        if (cs_intervals_find(singles->searched, single.time) < 0)
            continue;
        if (singles->details) {
            singles->details[kept] = singles->details[i];
            singles->details[kept].single = single;
        }
        singles->triggers[kept++] = single;
    }
    singles->count = kept;
}

cs_status cs_singles_prepare(cs_pool *pool, cs_singles *singles, int threads) {
    drop_unsearched(singles);
    if (singles->details)
        qsort(singles->details, singles->count, sizeof *singles->details, compare_singles);
    int64_t *starts = NULL;
    cs_single *sorted = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, starts, BUCKETS + 1));
    CS_TRY(CS_HOST_ARRAY(pool, sorted, singles->count));
    for (int64_t i = 0; i < singles->count; i++)
        starts[bucket_of(singles->triggers[i].hash)]++;
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (int64_t i = singles->count - 1; i >= 0; i--)
        sorted[--starts[bucket_of(singles->triggers[i].hash)]] = singles->triggers[i];
    cs_pool_drop(pool, singles->triggers);
    singles->triggers = sorted;

#pragma omp parallel for schedule(dynamic, 64) num_threads(threads)
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        qsort(sorted + starts[bucket], starts[bucket + 1] - starts[bucket], sizeof *sorted,
              compare_singles);
    cs_pool_drop(pool, starts);
    return CS_OK;
}
