/* The ranks form a ring, and a thread in each sends beats to the next. However the job is cut, the
 * ring enters each part somewhere; the rank there misses its beats, and tells the rest. */
#include "app/ranks/watch.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "app/ranks/messages.h"
#include "app/ranks/mpi_calls.h"
#include "base/clock.h"
#include "base/task.h"

/* Silence is counted in the listener's own beats, so a job can be suspended as a whole. */
enum { BEATS_IN_TIMEOUT = 30, BEATS_TO_SPREAD_ALARM = 3 };

enum { TAG_BEAT, TAG_FAREWELL, TAG_ALARM, TAG_HOST };

static struct {
    const cs_ranks *ranks;
    MPI_Comm ring;
    int previous, next;
    char previous_host[64];
    int ending; /* an eventfd */
    cs_task task;
} watch;

/* Never waits: the other end may be gone. */
static void send_signal(int to, int tag) {
    MPI_Request request;
    if (MPI_Isend(NULL, 0, MPI_BYTE, to, tag, watch.ring, &request) == MPI_SUCCESS)
        MPI_Request_free(&request);
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Request_free

/* The next signal's tag, or -1. */
static int take_signal(void) {
    int found = 0;
    MPI_Status envelope;
    for (int attempt = 0; attempt < 2 && !found; attempt++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, watch.ring, &found, &envelope);
    if (!found)
        return -1;
    MPI_Recv(NULL, 0, MPI_BYTE, envelope.MPI_SOURCE, envelope.MPI_TAG, watch.ring,
             MPI_STATUS_IGNORE);
    return envelope.MPI_TAG;
}

static double beat_seconds(void) {
    return watch.ranks->timeout / BEATS_IN_TIMEOUT;
}

/* Not MPI_Abort, which may itself wait for the lost host. Finished units are in the journal. */
static _Noreturn void leave(void) {
    if (watch.ranks->node_count < watch.ranks->count)
        cs_launcher_dismiss();
    _exit(watch.ranks->stopped_status);
}

static _Noreturn void raise_alarm(void) {
    const cs_ranks *ranks = watch.ranks;
    cs_note("chirpsieve: rank %d on %s: rank %d on %s has been silent for %g s, so the job ends; "
            "with --checkpoint-dir, the same command resumes it",
            ranks->rank, ranks->host, watch.previous, watch.previous_host, ranks->timeout);
    for (int other = 0; other < ranks->count; other++)
        if (other != ranks->rank && other != watch.previous)
            send_signal(other, TAG_ALARM);
    for (const double since = cs_now(); cs_now() < since + BEATS_TO_SPREAD_ALARM * beat_seconds();
         cs_poll_pause(since))
        take_signal();
    leave();
}

/* False once this rank is ending. */
static bool wait_for_next_beat(void) {
    struct pollfd ending = {.fd = watch.ending, .events = POLLIN};
    return poll(&ending, 1, (int)fmin(ceil(1e3 * beat_seconds()), INT32_MAX)) <= 0;
}

/* Returns whether the previous rank has spoken. */
static bool listen_to_ring(bool *farewell) {
    bool heard = false;
    for (int tag = 0; (tag = take_signal()) >= 0; heard = true) {
        if (tag == TAG_ALARM)
            leave();
        *farewell |= tag == TAG_FAREWELL;
    }
    return heard;
}

static cs_status keep_watch(void *unused) {
    (void)unused;
    bool farewell = false;
    for (int missed = 0; wait_for_next_beat();) {
        send_signal(watch.next, TAG_BEAT);
        missed = listen_to_ring(&farewell) || farewell ? 0 : missed + 1;
        if (missed >= BEATS_IN_TIMEOUT)
            raise_alarm();
    }
    /* A farewell is the last signal, so that none is in flight when MPI ends. */
    send_signal(watch.next, TAG_FAREWELL);
    for (const double since = cs_now(); listen_to_ring(&farewell), !farewell; cs_poll_pause(since))
        if (cs_now() > since + watch.ranks->timeout)
            raise_alarm();
    return CS_OK;
}

cs_status cs_watch_start(const cs_ranks *ranks) {
    watch.ranks = ranks;
    watch.previous = (ranks->rank + ranks->count - 1) % ranks->count;
    watch.next = (ranks->rank + 1) % ranks->count;
    CS_MPI_TRY(MPI_Comm_dup(MPI_COMM_WORLD, &watch.ring));
    CS_MPI_TRY(MPI_Sendrecv(ranks->host, sizeof ranks->host, MPI_BYTE, watch.next, TAG_HOST,
                            watch.previous_host, sizeof watch.previous_host, MPI_BYTE,
                            watch.previous, TAG_HOST, watch.ring, MPI_STATUS_IGNORE));
    watch.ending = eventfd(0, EFD_CLOEXEC);
    if (watch.ending < 0)
        return cs_fail(CS_FAILED, "cannot watch the other ranks: %s", strerror(errno));
    return cs_task_start(&watch.task, keep_watch, NULL);
}

void cs_watch_end(void) {
    if (!watch.task.running)
        return;
    eventfd_write(watch.ending, 1);
    cs_task_join(&watch.task);
    close(watch.ending);
    MPI_Comm_free(&watch.ring);
}
