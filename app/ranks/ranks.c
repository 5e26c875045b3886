#include "app/ranks/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/ranks/messages.h"
#include "app/ranks/mpi_calls.h"
#include "app/ranks/watch.h"
#include "base/clock.h"
#include "base/log.h"

/* After a failure: how long to wait for the other ranks, for rival reports, and to be killed. */
static const double arrival_seconds = 2, election_seconds = 0.5, abort_seconds = 4;

/* Apart from the others, so that ranks can meet at the end whatever the rest are waiting in. */
static MPI_Comm ending = MPI_COMM_NULL;

static const double usual_timeout = 30, longest_timeout = 1e6;

/* Probing for networks takes Open MPI longer than some searches do. The user's settings win. */
static void skip_networks(void) {
    if (getenv("OMPI_MCA_pml") || getenv("OMPI_MCA_btl"))
        return;
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self,vader", 0);
}

static cs_status count_core_sharers(MPI_Comm node, int count, cs_pool *pool, int *sharers) {
    cpu_set_t mine = cs_allowed_cores(), *all = NULL;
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
    CS_MPI_TRY(MPI_Comm_size(node, &ranks->node_count));
    cs_pool pool = {0};
    const cs_status status =
        count_core_sharers(node, ranks->node_count, &pool, &ranks->core_sharers);
    cs_pool_release(&pool);
    MPI_Comm_free(&node);
    return status;
}

static cs_status read_timeout(double *seconds) {
    const char *text = getenv("CHIRPSIEVE_RANK_TIMEOUT");
    char *end = NULL;
    *seconds = text && *text ? strtod(text, &end) : usual_timeout;
    if ((end && *end) || !(*seconds > 0 && *seconds <= longest_timeout))
        return cs_fail(CS_BAD_INPUT,
                       "CHIRPSIEVE_RANK_TIMEOUT is '%s'; give seconds, above 0 and up to %.0f",
                       text, longest_timeout);
    return CS_OK;
}

/* Each process would do the whole job on its own. */
static cs_status refuse_launcher(const cs_launcher *launcher) {
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    MPI_Get_library_version(library, &(int){0});
    const char *plugin = strstr(library, "Open MPI") ? "pmix"
                         : strstr(library, "CRAY")   ? "cray_shasta"
                                                     : "pmi2";
    library[strcspn(library, ",\n")] = '\0';
    return cs_fail(CS_BAD_INPUT,
                   "%s; use srun --mpi=%s, or the mpirun of this program's MPI library (%s)",
                   launcher->kind == CS_PLAIN_SRUN
                       ? "srun started several tasks that cannot reach each other"
                       : "the launcher started several processes, but each finds itself alone",
                   plugin, library);
}

static cs_status join_job(cs_ranks *ranks) {
    const cs_launcher *launcher = &ranks->launcher;
    if (launcher->one_node)
        skip_networks();
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);  /* no banner after our own message */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 0); /* see cs_poll_pause */
    int level = 0;
    CS_MPI_TRY(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    CS_MPI_TRY(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    CS_MPI_TRY(MPI_Comm_size(MPI_COMM_WORLD, &ranks->count));
    if (ranks->count == 1 && (launcher->count > 1 || launcher->rank > 0)) {
        const cs_status status = refuse_launcher(launcher);
        MPI_Finalize();
        return status;
    }
    CS_MPI_TRY(MPI_Comm_dup(MPI_COMM_WORLD, &ending));
    CS_MPI_TRY(MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank));
    if (level < MPI_THREAD_SERIALIZED)
        return cs_fail(CS_FAILED, "this MPI library was built without support for threads");
    CS_TRY(read_timeout(&ranks->timeout));
    CS_MPI_TRY(MPI_Bcast(&ranks->timeout, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD));
    CS_TRY(find_place_on_node(ranks));
    if (level < MPI_THREAD_MULTIPLE && ranks->rank == 0 && ranks->count > 1)
        cs_warn("this MPI library lacks MPI_THREAD_MULTIPLE, so a lost host can hang the job");
    return level == MPI_THREAD_MULTIPLE && ranks->count > 1 ? cs_watch_start(ranks) : CS_OK;
}

cs_status cs_ranks_start(cs_ranks *ranks) {
    *ranks = (cs_ranks){.count = 1,
                        .launcher = cs_launcher_find(),
                        .node_count = 1,
                        .core_sharers = 1,
                        .started = cs_now(),
                        .stopped_status = CS_STOPPED};
    gethostname(ranks->host, sizeof ranks->host - 1);
    if (ranks->launcher.kind == CS_NO_LAUNCHER)
        return read_timeout(&ranks->timeout);
    return ranks->launcher.kind == CS_PLAIN_SRUN ? refuse_launcher(&ranks->launcher)
                                                 : join_job(ranks);
}

static void report(const cs_ranks *ranks, cs_status status, bool name_rank) {
    cs_log_mute(false);
    if (name_rank && status != CS_STOPPED)
        cs_note("chirpsieve: rank %d on %s: %s", ranks->rank, ranks->host, cs_error_message());
    else
        cs_note("chirpsieve: %s", cs_error_message());
}

/* Of processes that could not meet, the first that knows of the others speaks. The rest give it
 * time, since a launcher may kill all as soon as one fails. */
static void report_unconnected(const cs_ranks *ranks, cs_status status) {
    const cs_launcher *launcher = &ranks->launcher;
    if (launcher->rank == 0 || (launcher->rank == 1 && launcher->count == 0))
        report(ranks, status, false);
    else
        sleep((unsigned)arrival_seconds);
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
        if (failed)
            report_unconnected(ranks, status);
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
    cs_watch_end();
    MPI_Comm_free(&ending);
    MPI_Finalize();
    return exit_status(ranks, (int)(job.precedence % STATUS_RANGE));
}
