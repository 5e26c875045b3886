#include "app/ranks/exchange.h"

#include "app/ranks/messages.h"

#ifdef CS_HAVE_NCCL
#include <nccl.h>

static const bool has_nccl = true;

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

static cs_status share_by_nccl(const cs_ranks *ranks, cs_pool *pool, char *all, size_t bytes) {
    const size_t own = ranks->rank * bytes;
    char *on_device = NULL;
    CS_TRY(CS_DEVICE_ARRAY(pool, on_device, ranks->count * bytes));
    CS_TRY(cs_upload(pool->device, on_device + own, all + own, bytes));
    CS_TRY(share_on_device(ranks, pool->device, on_device, bytes));
    return cs_download(pool->device, all, on_device, ranks->count * bytes);
}
#else
static const bool has_nccl = false;
#endif

cs_status cs_exchange_choose(const cs_hardware *hardware, cs_transport *transport) {
    const bool possible = has_nccl && hardware->own_gpus;
    if (*transport == CS_TRANSPORT_AUTO)
        *transport = possible && hardware->count > 1 ? CS_TRANSPORT_NCCL : CS_TRANSPORT_MPI;
    if (*transport == CS_TRANSPORT_NCCL && !possible)
        return cs_fail(CS_BAD_INPUT, "--exchange nccl: %s; use --exchange mpi",
                       has_nccl ? "every rank needs a GPU of its own" : "this build has no NCCL");
    return CS_OK;
}

cs_status cs_exchange_share(const cs_ranks *ranks, cs_device *device, cs_transport transport,
                            void *all, size_t bytes) {
#ifdef CS_HAVE_NCCL
    if (transport == CS_TRANSPORT_NCCL) {
        cs_pool pool = {.device = device};
        const cs_status status = share_by_nccl(ranks, &pool, all, bytes);
        cs_pool_release(&pool);
        return status;
    }
#endif
    (void)device;
    (void)transport;
    return cs_ranks_share(ranks, all, bytes);
}
