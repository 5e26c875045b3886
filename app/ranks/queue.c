#include "app/ranks/queue.h"

#include <string.h>

#include "app/ranks/messages.h"
#include "app/ranks/stop_request.h"
#include "lib/pipeline/team.h"

static cs_status combine(void *context, cs_status status, uint8_t *bytes, int64_t count) {
    const cs_rank_queue *self = context;
    return status == CS_OK ? cs_ranks_or(self->ranks, bytes, count) : status;
}

static cs_status meet(void *context, const cs_device *device, int *gpu_sharers) {
    cs_rank_queue *self = context;
    CS_TRY(cs_hardware_survey(self->ranks, device, &self->hardware));
    *gpu_sharers = 1;
    for (int i = 0; i < self->hardware.count && device->kind == CS_DEVICE_GPU; i++)
        *gpu_sharers +=
            i != self->ranks->rank && !strcmp(self->hardware.ranks[i].gpu_uuid, device->identity);
    return cs_exchange_choose(&self->hardware, &self->transport);
}

static cs_status share(void *context, cs_device *device, void *all, size_t bytes) {
    const cs_rank_queue *self = context;
    return cs_exchange_share(self->ranks, device, self->transport, all, bytes);
}

static cs_status agree(void *context, cs_status status) {
    return cs_ranks_agree(((const cs_rank_queue *)context)->ranks, status);
}

static cs_status reduce(void *context, cs_reduction reduction, int64_t *values, int64_t count) {
    return cs_ranks_reduce(((const cs_rank_queue *)context)->ranks, reduction, values, count);
}

static cs_status exchange(void *context, const void *sent, const cs_byte_range *sent_to,
                          void *received, const cs_byte_range *received_from) {
    const cs_rank_queue *self = context;
    return cs_ranks_exchange(self->ranks, sent, sent_to, received, received_from);
}

static cs_status open_queue(void *context, cs_coordinator *coordinator) {
    cs_rank_queue *self = context;
    return cs_dispatch_start(self->ranks, coordinator, &self->dispatch);
}

static cs_status take_next(void *context, const cs_unit_report *finished, cs_assignment *next) {
    return cs_dispatch_next(((cs_rank_queue *)context)->dispatch, finished, next);
}

static cs_status close_queue(void *context, cs_status status) {
    cs_rank_queue *self = context;
    status = cs_dispatch_end(self->dispatch, status);
    self->dispatch = NULL;
    return status;
}

static bool is_stopping(void *context) {
    const cs_rank_queue *self = context;
    return self->dispatch ? cs_dispatch_stopping(self->dispatch) : cs_stop_requested();
}

cs_work_queue cs_rank_work_queue(cs_rank_queue *state) {
    const bool exchanges = state->ranks->count > 1 || state->transport == CS_TRANSPORT_NCCL;
    return (cs_work_queue){.rank = state->ranks->rank,
                           .count = state->ranks->count,
                           .combine = combine,
                           .meet = meet,
                           .share = exchanges ? share : NULL,
                           .agree = agree,
                           .reduce = reduce,
                           .exchange = exchange,
                           .open = open_queue,
                           .next = take_next,
                           .close = close_queue,
                           .stopping = is_stopping,
                           .context = state};
}

cs_status cs_ranks_gather_timing(const cs_ranks *ranks, cs_timing *timing) {
    const cs_work_queue queue = cs_rank_work_queue(&(cs_rank_queue){.ranks = ranks});
    const size_t row_bytes = sizeof *timing->rows;
    cs_parcels others = {0};
    cs_status status = cs_team_gather(&queue, CS_OK, timing->rows,
                                      ranks->rank == 0 ? 0 : timing->count * row_bytes, &others);
    if (status == CS_OK)
        status = cs_timing_merge(timing, others.data, (int64_t)(others.size / row_bytes));
    cs_pool_release(&others.pool);
    return status;
}
