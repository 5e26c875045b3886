#include "app/ranks/ranks.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/ranks/messages.h"
#include "app/ranks/mpi_calls.h"
#include "base/clock.h"
#include "base/log.h"

/* After a failure: how long to wait for the other ranks, for rival reports, and to be killed. */
static const double arrival_seconds = 2, election_seconds = 0.5, abort_seconds = 4;

/* Apart from the others, so that ranks can meet at the end whatever the rest are waiting in. */
static MPI_Comm ending = MPI_COMM_NULL;

static long environment_number(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* -1 if no MPI launcher started this process. */
static long launched_rank(void) {
    return environment_number("PMIX_RANK", environment_number("PMI_RANK", -1));
}

int cs_launcher_rank(void) {
    return (int)CS_MAX(launched_rank(), 0);
}

/* Each task would do the whole job on its own. */
static bool started_by_plain_srun(void) {
    return environment_number("SLURM_STEP_NUM_TASKS", 1) > 1 &&
           environment_number("SLURM_TASK_PID", -1) == getpid();
}

/* Probing for networks takes Open MPI longer than some searches do. The user's settings win. */
static void skip_networks_on_one_node(void) {
    if (environment_number("OMPI_COMM_WORLD_SIZE", -1) !=
        environment_number("OMPI_COMM_WORLD_LOCAL_SIZE", -2))
        return;
    if (getenv("OMPI_MCA_pml") || getenv("OMPI_MCA_btl"))
        return;
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self,vader", 0);
}

static cs_status count_core_sharers(MPI_Comm node, cs_pool *pool, int *sharers) {
    int count = 0;
    cpu_set_t mine, *all = NULL;
    CPU_ZERO(&mine);
    sched_getaffinity(0, sizeof mine, &mine);
    CS_MPI_TRY(MPI_Comm_size(node, &count));
    CS_TRY(CS_HOST_ARRAY(pool, all, count));
    CS_MPI_TRY(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, node));
    int overlapping = 0;
    for (int i = 0; i < count; i++) {
        CPU_AND(&all[i], &all[i], &mine);
        overlapping += CPU_COUNT(&all[i]) > 0;
    }
    *sharers = CS_MAX(overlapping, 1);
    return CS_OK;
}

static cs_status find_place_on_node(cs_ranks *ranks) {
    MPI_Comm node;
    CS_MPI_TRY(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, ranks->rank, MPI_INFO_NULL,
                                   &node));
    CS_MPI_TRY(MPI_Comm_rank(node, &ranks->node_rank));
    cs_pool pool = {0};
    const cs_status status = count_core_sharers(node, &pool, &ranks->core_sharers);
    cs_pool_release(&pool);
    MPI_Comm_free(&node);
    return status;
}

cs_status cs_ranks_start(cs_ranks *ranks) {
    *ranks = (cs_ranks){
        .count = 1, .core_sharers = 1, .started = cs_now(), .stopped_status = CS_STOPPED};
    if (launched_rank() < 0) {
        if (!started_by_plain_srun())
            return CS_OK;
        ranks->rank = (int)environment_number("SLURM_PROCID", 0);
        return cs_fail(CS_BAD_INPUT, "srun started several tasks that cannot reach each other; "
                                     "use srun --mpi=pmix, or mpirun");
    }
    skip_networks_on_one_node();
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);  /* no banner after our own message */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 0); /* see cs_poll_pause */
    int level = 0;
    CS_MPI_TRY(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level));
    CS_MPI_TRY(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    CS_MPI_TRY(MPI_Comm_dup(MPI_COMM_WORLD, &ending));
    CS_MPI_TRY(MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank));
    CS_MPI_TRY(MPI_Comm_size(MPI_COMM_WORLD, &ranks->count));
    if (level < MPI_THREAD_SERIALIZED)
        return cs_fail(CS_FAILED, "this MPI library was built without support for threads");
    return find_place_on_node(ranks);
}

static void report(const cs_ranks *ranks, cs_status status, bool name_rank) {
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    cs_log_mute(false);
    if (name_rank && status != CS_STOPPED)
        cs_note("chirpsieve: rank %d on %s: %s", ranks->rank, host, cs_error_message());
    else
        cs_note("chirpsieve: %s", cs_error_message());
}

static bool has_claimed(int rank) {
    int found = 0;
    for (int attempt = 0; attempt < 2 && !found; attempt++)
        MPI_Iprobe(rank, CS_TAG_FAILURE, ending, &found, MPI_STATUS_IGNORE);
    return found;
}

/* Of the ranks that gave up waiting, the first to say so reports; in a tie, the lowest. */
static bool win_election(const cs_ranks *ranks) {
    if (has_claimed(MPI_ANY_SOURCE))
        return false;
    for (int other = 0; other < ranks->count; other++) {
        MPI_Request claim;
        if (other != ranks->rank &&
            MPI_Send_init(NULL, 0, MPI_BYTE, other, CS_TAG_FAILURE, ending, &claim) == MPI_SUCCESS)
            MPI_Start(&claim);
    }
    for (const double since = cs_now(); cs_now() < since + election_seconds; cs_poll_pause(since))
        has_claimed(MPI_ANY_SOURCE);
    for (int lower = 0; lower < ranks->rank; lower++)
        if (has_claimed(lower))
            return false;
    return true;
}

static int exit_status(const cs_ranks *ranks, int status) {
    return status == CS_STOPPED ? ranks->stopped_status : status;
}

static int abort_job(const cs_ranks *ranks, cs_status status) {
    if (!win_election(ranks))
        for (const double since = cs_now(); cs_now() < since + abort_seconds;)
            cs_poll_pause(since);
    report(ranks, status, true);
    MPI_Abort(MPI_COMM_WORLD, exit_status(ranks, status));
    return exit_status(ranks, status);
}

/* Each member's least value over the ranks is the job's. Failures come before stops, and stops
 * before successes; then lower ranks before higher. */
typedef struct {
    int64_t precedence, all_failed;
} verdict;

enum { STATUS_RANGE = 256 };

static verdict own_verdict(const cs_ranks *ranks, cs_status status) {
    const int64_t mildness = status == CS_OK ? 2 : status == CS_STOPPED;
    return (verdict){(mildness * ranks->count + ranks->rank) * STATUS_RANGE + status,
                     mildness == 0};
}

/* A rank that merely stopped outwaits one that failed, whose message matters more. */
static double patience(cs_status status) {
    return status == CS_OK        ? INFINITY
           : status == CS_STOPPED ? 3 * arrival_seconds
                                  : arrival_seconds;
}

int cs_ranks_finish(const cs_ranks *ranks, cs_status status) {
    const bool failed = status != CS_OK;
    if (ending == MPI_COMM_NULL) {
        if (failed && ranks->rank == 0)
            report(ranks, status, false);
        return exit_status(ranks, status);
    }
    const verdict own = own_verdict(ranks, status);
    verdict job = own;
    MPI_Request request;
    bool arrived = false;
    if (MPI_Iallreduce(&own, &job, 2, MPI_INT64_T, MPI_MIN, ending, &request) == MPI_SUCCESS)
        cs_mpi_await(request, cs_now() + patience(status), &arrived);
    if (!arrived) // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it cannot complete
        return abort_job(ranks, failed ? status : cs_fail(CS_FAILED, "lost the other ranks"));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (failed && job.precedence == own.precedence)
        report(ranks, status, !job.all_failed);
    MPI_Comm_free(&ending);
    MPI_Finalize();
    return exit_status(ranks, (int)(job.precedence % STATUS_RANGE));
}
