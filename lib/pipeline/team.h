/* Steps that all the ranks of a queue take together, and that a rank alone can take too. Each is
 * given how this rank's work has gone so far, and fails on every rank if that failed on any. */
#ifndef CS_LIB_PIPELINE_TEAM_H
#define CS_LIB_PIPELINE_TEAM_H

#include "lib/pipeline/work_queue.h"

cs_status cs_team_agree(const cs_work_queue *queue, cs_status status);

/* Not a step of all ranks: the status, or CS_STOPPED if this rank has been asked to stop. */
cs_status cs_team_status(const cs_work_queue *queue, cs_status status);

/* Each value becomes the sum of every rank's, or the largest. */
cs_status cs_team_total(const cs_work_queue *queue, cs_status status, int64_t *values,
                        int64_t count);
cs_status cs_team_largest(const cs_work_queue *queue, cs_status status, int64_t *values,
                          int64_t count);

/* What the ranks sent to this one, joined in order of rank. Starts as {0}, and can be reused;
 * release the pool at the end. */
typedef struct {
    cs_pool pool;
    void *data;
    size_t size;
} cs_parcels;

/* Rank r is sent the bytes of `data` that places[r] marks. Places may overlap. */
cs_status cs_team_exchange(const cs_work_queue *queue, cs_status status, const void *data,
                           const cs_byte_range *places, cs_parcels *received);

/* Every rank's bytes, to rank 0; and the same to every rank. */
cs_status cs_team_gather(const cs_work_queue *queue, cs_status status, const void *data,
                         size_t size, cs_parcels *received);
cs_status cs_team_gather_all(const cs_work_queue *queue, cs_status status, const void *data,
                             size_t size, cs_parcels *received);

/* Rank 0's bytes replace every other's. */
cs_status cs_team_broadcast(const cs_work_queue *queue, cs_status status, void *data, size_t size);

#endif
