#include "app/ranks/launcher.h"

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static int number_in(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static bool has_fewer_cores_than_parent(void) {
    const cpu_set_t own = cs_allowed_cores();
    cpu_set_t parents;
    return sched_getaffinity(getppid(), sizeof parents, &parents) == 0 &&
           CPU_COUNT(&own) < CPU_COUNT(&parents);
}

static cs_launcher open_mpi(void) {
    const int count = number_in("OMPI_COMM_WORLD_SIZE", 0);
    return (cs_launcher){.kind = CS_MPIRUN,
                         .rank = number_in("OMPI_COMM_WORLD_RANK", 0),
                         .count = count,
                         .one_node = count == number_in("OMPI_COMM_WORLD_LOCAL_SIZE", -1),
                         .pinned = has_fewer_cores_than_parent()};
}

/* An mpirun comes first: inside an allocation, Slurm's variables describe its daemons. */
cs_launcher cs_launcher_find(void) {
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return open_mpi();
    const int tasks = number_in("SLURM_STEP_NUM_TASKS", 0);
    const int rank = number_in("PMIX_RANK", number_in("PMI_RANK", number_in("PALS_RANKID", -1)));
    if (rank >= 0) /* MPI_LOCALRANKID is from Hydra, the mpiexec of MPICH and Intel MPI. */
        return (cs_launcher){.kind = getenv("MPI_LOCALRANKID") ? CS_MPIRUN : CS_SCHEDULER,
                             .rank = rank,
                             .count = number_in("PMI_SIZE", tasks)};
    if (tasks > 1 && number_in("SLURM_TASK_PID", -1) == getpid())
        return (cs_launcher){
            .kind = CS_PLAIN_SRUN, .rank = number_in("SLURM_PROCID", 0), .count = tasks};
    return (cs_launcher){.kind = CS_NO_LAUNCHER, .count = 1};
}

static bool is_mpirun(pid_t process) {
    char path[64], name[32] = "";
    snprintf(path, sizeof path, "/proc/%d/comm", (int)process);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    const bool named = fgets(name, sizeof name, stream);
    fclose(stream);
    return named && cs_name_is_one_of(name, strcspn(name, ".\n"),
                                      "mpirun|mpiexec|orterun|prterun|hydra_pmi_proxy");
}

/* TERM would only start the same wait. */
void cs_launcher_dismiss(void) {
    const pid_t parent = getppid();
    if (!is_mpirun(parent))
        return;
    sleep(1); /* for it to pass on the last message */
    if (getppid() == parent)
        kill(parent, SIGKILL);
}

cpu_set_t cs_allowed_cores(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int members[CPU_SETSIZE];
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, members);
        for (int i = 0; i < count; i++)
            CPU_SET(members[i], &cores);
    }
    return cores;
}
