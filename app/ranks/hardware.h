/* Which GPU and cores each rank uses. */
#ifndef CS_APP_RANKS_HARDWARE_H
#define CS_APP_RANKS_HARDWARE_H

#include "app/ranks/ranks.h"
#include "io/hdf.h"
#include "kernels/backend.h"

typedef struct {
    char host[68], device[128], variant[16];
    char gpu_uuid[48]; /* empty on the CPU */
    char cores[128];   /* those that the rank may run on: "0-7,16-23" */
    int32_t core_count, threads;
} cs_rank_hardware;

/* Starts as {0}; release the pool at the end. */
typedef struct {
    cs_pool pool;
    int count;
    cs_rank_hardware *ranks;
    bool own_gpus;       /* every rank has a GPU to itself */
    const char *mixture; /* on rank 0, the instruction sets or cards if there are several */
} cs_hardware;

/* The request for this rank: a GPU by node-local rank and, unless the number of threads was
 * given, its share of the cores. Open the device with cs_device_open. */
cs_device_request cs_ranks_bind(const cs_ranks *ranks, cs_device_request request);

/* Every rank calls it, and learns of all. Rank 0 logs them, and warns of shared GPUs, of
 * threads pinned to one core, and of mixed instruction sets or cards. A mixture of CPUs and GPUs is
 * refused. */
cs_status cs_hardware_survey(const cs_ranks *ranks, const cs_device *device, cs_hardware *hardware);

/* The columns /provenance/ranks/{host,device,variant,gpu_uuid,cores,threads}, and any mixture. */
cs_status cs_hardware_write(cs_hdf *file, const cs_hardware *hardware);

#endif
