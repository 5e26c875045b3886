#include "app/ranks/exchange.h"

#include "app/ranks/messages.h"

#ifdef CS_HAVE_NCCL
#include <nccl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "app/ranks/stop_request.h"
#include "base/clock.h"
#include "base/task.h"

static const bool has_nccl = true;

/* NCCL takes a while to connect many GPUs. A request to stop lets a healthy exchange finish. */
static const double timeouts_allowed = 4, stopping_seconds = 5;

static cs_status check_nccl(ncclResult_t result) {
    if (result == ncclSuccess)
        return CS_OK;
    return cs_fail(CS_FAILED, "NCCL: %s; NCCL_DEBUG=WARN tells more, and --exchange mpi avoids it",
                   ncclGetErrorString(result));
}

static cs_status gather_all(ncclComm_t group, int rank, char *all, size_t bytes) {
    CS_TRY(check_nccl(ncclAllGather(all + rank * bytes, all, bytes, ncclChar, group, NULL)));
    const cudaError_t error = cudaStreamSynchronize(NULL);
    return error == cudaSuccess ? CS_OK : cs_fail(CS_FAILED, "NCCL: %s", cudaGetErrorString(error));
}

static cs_status share_on_device(const cs_ranks *ranks, cs_device *device, char *all,
                                 size_t bytes) {
    CS_TRY(cs_device_wait(device)); /* which also makes its GPU this thread's current one */
    ncclUniqueId id = {0};
    if (ranks->rank == 0)
        CS_TRY(check_nccl(ncclGetUniqueId(&id)));
    CS_TRY(cs_ranks_broadcast(ranks, &id, sizeof id));
    ncclComm_t group = NULL;
    CS_TRY(check_nccl(ncclCommInitRank(&group, ranks->count, id, ranks->rank)));
    const cs_status status = gather_all(group, ranks->rank, all, bytes);
    if (status == CS_OK)
        return check_nccl(ncclCommDestroy(group));
    ncclCommAbort(group);
    return status;
}

static cs_status share_through(const cs_ranks *ranks, cs_pool *pool, char *all, size_t bytes) {
    const size_t own = ranks->rank * bytes;
    char *on_device = NULL;
    CS_TRY(CS_DEVICE_ARRAY(pool, on_device, ranks->count * bytes));
    CS_TRY(cs_upload(pool->device, on_device + own, all + own, bytes));
    CS_TRY(share_on_device(ranks, pool->device, on_device, bytes));
    return cs_download(pool->device, all, on_device, ranks->count * bytes);
}

typedef struct {
    const cs_ranks *ranks;
    cs_device *device;
    void *all;
    size_t bytes;
    atomic_bool ended;
} exchange;

static cs_status run_exchange(void *context) {
    exchange *self = context;
    cs_pool pool = {.device = self->device};
    const cs_status status = share_through(self->ranks, &pool, self->all, self->bytes);
    cs_pool_release(&pool);
    self->ended = true;
    return status;
}

static cs_status await_exchange(const exchange *self) {
    const double since = cs_now(), limit = timeouts_allowed * self->ranks->timeout;
    for (; !self->ended; cs_poll_pause(since)) {
        if (cs_stop_requested() && cs_now() > since + stopping_seconds)
            return cs_fail(CS_STOPPED, "stopped early, while waiting for NCCL");
        if (cs_now() > since + limit)
            return cs_fail(CS_FAILED,
                           "NCCL did not finish in %g s, as happens when ranks cannot see each "
                           "other's GPUs; NCCL_DEBUG=WARN tells more, and --exchange mpi avoids it",
                           limit);
    }
    return CS_OK;
}

/* A call that hangs in NCCL cannot be cancelled, and releasing the device would wait for it. */
static cs_status share_by_nccl(exchange *self) {
    CS_TRY(cs_ranks_agree(self->ranks, CS_OK)); /* the clock starts when all are here */
    cs_task task;
    CS_TRY(cs_task_start(&task, run_exchange, self));
    const cs_status status = await_exchange(self);
    if (status != CS_OK)
        _exit(cs_ranks_finish(self->ranks, status));
    return cs_task_result(&task);
}
#else
static const bool has_nccl = false;
#endif

cs_status cs_exchange_choose(const cs_hardware *hardware, cs_transport *transport) {
    if (*transport == CS_TRANSPORT_AUTO)
        *transport = CS_TRANSPORT_MPI;
    if (*transport == CS_TRANSPORT_NCCL && !(has_nccl && hardware->own_gpus))
        return cs_fail(CS_BAD_INPUT, "--exchange nccl: %s; use --exchange mpi",
                       has_nccl ? "every rank needs a GPU of its own" : "this build has no NCCL");
    return CS_OK;
}

cs_status cs_exchange_share(const cs_ranks *ranks, cs_device *device, cs_transport transport,
                            void *all, size_t bytes) {
#ifdef CS_HAVE_NCCL
    if (transport == CS_TRANSPORT_NCCL)
        return share_by_nccl(&(exchange){ranks, device, all, bytes, false});
#endif
    (void)device;
    (void)transport;
    return cs_ranks_share(ranks, all, bytes);
}
