/* The work queue of a job's ranks. */
#ifndef CS_APP_RANKS_QUEUE_H
#define CS_APP_RANKS_QUEUE_H

#include "app/ranks/dispatch.h"
#include "app/ranks/exchange.h"
#include "lib/pipeline/work_queue.h"

/* The caller fills in the first group, leaves the rest zero, and releases hardware.pool. */
typedef struct {
    const cs_ranks *ranks;
    cs_transport transport;

    cs_hardware hardware; /* once the ranks have met */
    cs_dispatch *dispatch;
} cs_rank_queue;

/* `state` outlives the queue, which stops when cs_stop_requested() does. */
cs_work_queue cs_rank_work_queue(cs_rank_queue *state);

/* Every rank calls it. Rank 0's timing gets the others' rows. */
cs_status cs_ranks_gather_timing(const cs_ranks *ranks, cs_timing *timing);

#endif
