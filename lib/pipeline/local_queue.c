#include "lib/pipeline/work_queue.h"

static cs_status open_queue(void *context, cs_coordinator *coordinator) {
    ((cs_local_queue *)context)->coordinator = coordinator;
    return CS_OK;
}

static cs_status take_next(void *context, const cs_unit_report *finished, cs_assignment *next) {
    cs_coordinator *coordinator = ((cs_local_queue *)context)->coordinator;
    if (finished)
        cs_coordinator_note(coordinator, 0, finished);
    *next = cs_coordinator_assign(coordinator, 0);
    return CS_OK;
}

static cs_status read_brief(void *context, const cs_assignment *unit, const void **bytes) {
    cs_local_queue *local = context;
    CS_TRY(cs_coordinator_read_brief(local->coordinator, unit, &local->brief));
    *bytes = local->brief.bytes;
    return CS_OK;
}

static cs_status close_queue(void *context, cs_status status) {
    cs_local_queue *local = context;
    cs_pool_release(&local->brief.pool);
    local->brief = (cs_brief_copy){0};
    local->coordinator = NULL;
    return status;
}

static bool is_stopping(void *context) {
    const cs_local_queue *local = context;
    return local->should_stop && local->should_stop(local->context);
}

cs_work_queue cs_local_work_queue(cs_local_queue *local) {
    return (cs_work_queue){.count = 1,
                           .open = open_queue,
                           .next = take_next,
                           .brief = read_brief,
                           .close = close_queue,
                           .stopping = is_stopping,
                           .context = local};
}
