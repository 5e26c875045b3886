/* One rank's device. A GPU takes a while to open, so that is done on a thread of its own. */
#ifndef CS_LIB_PIPELINE_RANK_DEVICE_H
#define CS_LIB_PIPELINE_RANK_DEVICE_H

#include "base/task.h"
#include "kernels/backend.h"
#include "lib/pipeline/work_queue.h"

/* Starts as {0}. */
typedef struct {
    cs_device_request request; /* with the number of threads filled in */
    cs_task opening;
    cs_device *device; /* for use after cs_rank_device_await */
    int gpu_sharers;   /* 0 until then */
} cs_rank_device;

cs_status cs_rank_device_start(cs_rank_device *own, cs_device_request request);

/* Every rank calls it, and they meet. Only the first call does anything. */
cs_status cs_rank_device_await(cs_rank_device *own, const cs_work_queue *queue);

/* The rank's memory covers this device, which needs at least `searching` bytes, and those of its
 * feeds. Without a limit, ranks on one GPU divide it. */
cs_status cs_rank_device_budget(cs_rank_device *own, size_t searching, size_t feeding);

/* Safe at any time. */
void cs_rank_device_close(cs_rank_device *own);

#endif
