#include "lib/pipeline/team.h"

#include <string.h>

cs_status cs_team_agree(const cs_work_queue *queue, cs_status status) {
    if (queue->count == 1)
        return status;
    const cs_status agreed = queue->agree(queue->context, status);
    return status != CS_OK ? status : agreed;
}

cs_status cs_team_status(const cs_work_queue *queue, cs_status status) {
    return status == CS_OK && queue->stopping(queue->context) ? cs_fail(CS_STOPPED, "stopped early")
                                                              : status;
}

cs_status cs_team_total(const cs_work_queue *queue, cs_status status, int64_t *values,
                        int64_t count) {
    CS_TRY(cs_team_agree(queue, status));
    return queue->count == 1 ? CS_OK : queue->reduce(queue->context, CS_REDUCE_SUM, values, count);
}

cs_status cs_team_largest(const cs_work_queue *queue, cs_status status, int64_t *values,
                          int64_t count) {
    CS_TRY(cs_team_agree(queue, status));
    return queue->count == 1 ? CS_OK
                             : queue->reduce(queue->context, CS_REDUCE_LARGEST, values, count);
}

static cs_status make_room(cs_parcels *received, size_t size) {
    char *data = received->data;
    CS_TRY(CS_GROW_HOST_ARRAY(&received->pool, data, size));
    received->data = data;
    received->size = size;
    return CS_OK;
}

static cs_status exchange(const cs_work_queue *queue, cs_status status, const char *data,
                          const cs_byte_range *places, cs_parcels *received, cs_pool *pool) {
    cs_byte_range *theirs = NULL, *entries = NULL;
    if (status == CS_OK)
        status = CS_HOST_ARRAY(pool, theirs, queue->count);
    if (status == CS_OK)
        status = CS_HOST_ARRAY(pool, entries, queue->count);
    CS_TRY(cs_team_agree(queue, status));
    for (int rank = 0; rank < queue->count; rank++)
        entries[rank] = (cs_byte_range){rank * sizeof *places, sizeof *places};
    CS_TRY(queue->exchange(queue->context, places, entries, theirs, entries));
    size_t size = 0;
    for (int rank = 0; rank < queue->count; size += theirs[rank++].size)
        theirs[rank].start = size;
    CS_TRY(cs_team_agree(queue, make_room(received, size)));
    return queue->exchange(queue->context, data, places, received->data, theirs);
}

cs_status cs_team_exchange(const cs_work_queue *queue, cs_status status, const void *data,
                           const cs_byte_range *places, cs_parcels *received) {
    if (queue->count == 1) {
        CS_TRY(status);
        CS_TRY(make_room(received, places->size));
        if (places->size > 0)
            memcpy(received->data, (const char *)data + places->start, places->size);
        return CS_OK;
    }
    cs_pool pool = {0};
    status = exchange(queue, status, data, places, received, &pool);
    cs_pool_release(&pool);
    return status;
}

static cs_status send_to_first(const cs_work_queue *queue, cs_status status, const void *data,
                               size_t size, int receivers, cs_parcels *received) {
    cs_pool pool = {0};
    cs_byte_range *places = NULL;
    if (status == CS_OK)
        status = CS_HOST_ARRAY(&pool, places, queue->count);
    for (int rank = 0; rank < receivers && status == CS_OK; rank++)
        places[rank].size = size;
    status = cs_team_exchange(queue, status, data, places, received);
    cs_pool_release(&pool);
    return status;
}

cs_status cs_team_gather(const cs_work_queue *queue, cs_status status, const void *data,
                         size_t size, cs_parcels *received) {
    return send_to_first(queue, status, data, size, 1, received);
}

cs_status cs_team_gather_all(const cs_work_queue *queue, cs_status status, const void *data,
                             size_t size, cs_parcels *received) {
    return send_to_first(queue, status, data, size, queue->count, received);
}

cs_status cs_team_broadcast(const cs_work_queue *queue, cs_status status, void *data, size_t size) {
    cs_parcels received = {0};
    status = cs_team_gather_all(queue, status, data, queue->rank == 0 ? size : 0, &received);
    if (status == CS_OK)
        memcpy(data, received.data, size);
    cs_pool_release(&received.pool);
    return status;
}
