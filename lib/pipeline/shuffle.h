/* Sends each trigger to the rank and the bucket of its key. The triggers are read twice: to count
 * them by key, so that shares come out even, and then in batches, to move them. */
#ifndef CS_LIB_PIPELINE_SHUFFLE_H
#define CS_LIB_PIPELINE_SHUFFLE_H

#include "lib/cluster/cuts.h"
#include "lib/pipeline/buckets.h"

typedef struct {
    int64_t id, count;
} cs_trigger_piece;

typedef struct {
    /* This rank's triggers. `read` is called from several threads. */
    const cs_trigger_piece *pieces;
    int64_t piece_count;
    cs_status (*read)(const void *context, cs_trigger_piece piece, cs_trigger *triggers);
    const void *context;

    /* A trigger's key is its interval of keep-loudest under these rules; without them, its row. */
    const cs_trigger_rules *rules;
    int64_t key_count;

    int most_sharers;    /* only so many ranks, from the first, may get any */
    int64_t least_share; /* and fewer do, so that each has about this many triggers or more */
    int64_t batch;       /* triggers that a rank gets at once, roughly */
} cs_shuffle_request;

/* Every rank calls it, as in team.h. `buckets` has only its first group filled in. */
cs_status cs_shuffle(const cs_shuffle_request *request, cs_status status, cs_buckets *buckets);

#endif
