#include "lib/pipeline/rank_device.h"

#include <math.h>
#include <omp.h>

static cs_status open_device(void *context) {
    cs_rank_device *own = context;
    return cs_device_open(&own->request, &own->device);
}

cs_status cs_rank_device_start(cs_rank_device *own, cs_device_request request) {
    own->request = request;
    if (request.threads == 0)
        own->request.threads = omp_get_max_threads();
    return cs_task_start(&own->opening, open_device, own);
}

cs_status cs_rank_device_await(cs_rank_device *own, const cs_work_queue *queue) {
    if (own->gpu_sharers > 0)
        return CS_OK;
    CS_TRY(cs_task_result(&own->opening));
    own->gpu_sharers = 1;
    return queue->meet ? queue->meet(queue->context, own->device, &own->gpu_sharers) : CS_OK;
}

cs_status cs_rank_device_budget(cs_rank_device *own, size_t searching, size_t feeding) {
    cs_device *device = own->device;
    const bool limited = own->request.memory_limit > 0;
    const size_t available = device->memory_limit / (limited ? 1 : own->gpu_sharers);
    if (searching + feeding > available)
        return cs_fail(CS_BAD_INPUT,
                       "this search needs %.0f MB on %s, and %s %.0f MB; %s a smaller "
                       "--chunk-length or --slice-size",
                       ceil((searching + feeding) / 1e6), device->name,
                       limited ? "--memory-limit allows" : "this rank has", available / 1e6,
                       limited ? "raise it, or use" : "use");
    device->memory_limit = available - feeding;
    return CS_OK;
}

void cs_rank_device_close(cs_rank_device *own) {
    cs_task_join(&own->opening);
    cs_device_close(own->device);
    own->device = NULL;
}
