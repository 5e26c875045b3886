/* What started this process, and on which cores. Nothing here starts MPI. */
#ifndef CS_APP_RANKS_LAUNCHER_H
#define CS_APP_RANKS_LAUNCHER_H

#include <sched.h>
#include <stdbool.h>

typedef enum {
    CS_NO_LAUNCHER,
    CS_MPIRUN,    /* an MPI library's own mpirun or mpiexec */
    CS_SCHEDULER, /* srun or the like, ready to connect its tasks, which need not be MPI programs */
    CS_PLAIN_SRUN /* several tasks that cannot reach each other */
} cs_launcher_kind;

typedef struct {
    cs_launcher_kind kind;
    int rank, count; /* the count is 0 where the launcher does not tell */
    bool one_node;   /* known of Open MPI's mpirun only, as is the next */
    bool pinned;
} cs_launcher;

cs_launcher cs_launcher_find(void);

/* After its ranks have ended, an mpirun would go on waiting for its daemon on a lost host. This
 * kills it, or the proxy that stands for it here, if that is this process's parent. */
void cs_launcher_dismiss(void);

/* Those of the whole process, though OMP_PROC_BIND may have pinned the calling thread to one. */
cpu_set_t cs_allowed_cores(void);

#endif
