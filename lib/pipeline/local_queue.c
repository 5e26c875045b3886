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

static cs_status close_queue(void *context, cs_status status) {
    ((cs_local_queue *)context)->coordinator = NULL;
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
                           .close = close_queue,
                           .stopping = is_stopping,
                           .context = local};
}
