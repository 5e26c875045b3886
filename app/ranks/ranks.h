/* The processes of one job. Without a launcher there is one rank, and MPI is never started.
 *
 *     cs_ranks ranks;
 *     status = cs_ranks_start(&ranks);
 *     if (status == CS_OK) status = work(&ranks);
 *     return cs_ranks_finish(&ranks, status);
 *
 * A rank that fails just returns its status, from anywhere: cs_ranks_finish ends the others, even
 * if they are waiting for it. One thread at a time may communicate. */
#ifndef CS_APP_RANKS_RANKS_H
#define CS_APP_RANKS_RANKS_H

#include "app/ranks/launcher.h"
#include "base/pool.h"

typedef struct cs_ranks {
    int rank, count;
    cs_launcher launcher;
    char host[64];
    int node_rank, node_count; /* of the ranks on this host */
    int core_sharers;   /* ranks on this host that may run on this rank's cores, itself included */
    double started;     /* by cs_now() */
    double timeout;     /* seconds of silence after which a rank counts as lost */
    int stopped_status; /* the exit status that stands for CS_STOPPED */
} cs_ranks;

/* Refuses a launcher that is not the MPI library's. From now on, losing a host ends the job. */
cs_status cs_ranks_start(cs_ranks *ranks);

/* Waits for every rank, and returns the job's exit status. After a failure, exactly one rank prints
 * its waiting message, naming itself unless all failed; ranks that do not arrive within seconds are
 * killed. Call it even if cs_ranks_start failed. */
int cs_ranks_finish(const cs_ranks *ranks, cs_status status);

#endif
