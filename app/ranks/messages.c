#include "app/ranks/messages.h"

#include <math.h>
#include <string.h>

#include "app/ranks/mpi_calls.h"
#include "base/clock.h"

/* MPI counts in 32 bits, so large arrays go in pieces. Those between two ranks are small, so that
 * the pauses while one is in flight stay short. */
static const size_t piece_bytes = (size_t)1 << 30, message_piece_bytes = (size_t)1 << 22;

/* Never sched_yield: on a busy core that gives away a whole time slice, where a sleeper is woken
 * at once. */
void cs_poll_pause(double since) {
    const double waited = cs_now() - since;
    const struct timespec pause = {.tv_nsec = (long)(1e9 * fmin(waited / 64, 1e-3))};
    if (waited > 5e-5)
        nanosleep(&pause, NULL);
}

cs_status cs_mpi_await(MPI_Request request, double deadline, bool *complete) {
    int flag = 0;
    for (const double since = cs_now(); cs_now() < deadline; cs_poll_pause(since)) {
        CS_MPI_TRY(MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE));
        if (flag)
            break;
    }
    *complete = flag;
    return CS_OK;
}

/* `code` is what starting the request returned. */
static cs_status complete(int code, MPI_Request *request) {
    bool finished = false;
    const cs_status status =
        code == MPI_SUCCESS ? cs_mpi_await(*request, INFINITY, &finished) : cs_mpi_check(code);
    const int waited = MPI_Wait(request, MPI_STATUS_IGNORE);
    return status != CS_OK ? status : cs_mpi_check(waited);
}

/* Sleeps until every rank is here, so that the collective call after it does not spin. That call
 * could hang, or overrun, if their sizes differed. */
static cs_status meet(size_t bytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    int64_t most[] = {(int64_t)bytes, -(int64_t)bytes};
    CS_TRY(complete(
        MPI_Iallreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, &request),
        &request));
    return most[0] == -most[1]
               ? CS_OK
               : cs_fail(CS_BAD_INPUT, "the ranks find different amounts of input; give every "
                                       "rank the same files, and copy a stale one again");
}

static cs_status send_piece(int to, int tag, const void *data, size_t bytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    return complete(MPI_Isend(data, (int)bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD, &request),
                    &request);
}

static cs_status receive_piece(int from, void *data, size_t bytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    return complete(
        MPI_Irecv(data, (int)bytes, MPI_BYTE, from, CS_TAG_DATA, MPI_COMM_WORLD, &request),
        &request);
}

/* The first piece of every message, and the only one of a short one. */
typedef struct {
    uint64_t bytes;
    char start[56];
} opening;

cs_status cs_ranks_send(int to, const void *data, size_t bytes) {
    opening first = {.bytes = bytes};
    if (bytes > 0)
        memcpy(first.start, data, CS_MIN(bytes, sizeof first.start));
    CS_TRY(send_piece(to, CS_TAG_SIZE, &first, sizeof first));
    for (size_t at = sizeof first.start; at < bytes; at += message_piece_bytes)
        CS_TRY(send_piece(to, CS_TAG_DATA, (const char *)data + at,
                          CS_MIN(message_piece_bytes, bytes - at)));
    return CS_OK;
}

/* The sender of a waiting message, or CS_ANY_RANK if there is none. */
static cs_status find_sender(int from, int *sender) {
    int flag = 0;
    MPI_Status envelope;
    /* The first probe may only move an arrived message to where the second finds it. */
    for (int attempt = 0; attempt < 2 && !flag; attempt++)
        CS_MPI_TRY(MPI_Iprobe(from == CS_ANY_RANK ? MPI_ANY_SOURCE : from, CS_TAG_SIZE,
                              MPI_COMM_WORLD, &flag, &envelope));
    *sender = flag ? envelope.MPI_SOURCE : CS_ANY_RANK;
    return CS_OK;
}

cs_status cs_ranks_probe(int from, bool *waiting) {
    int sender = CS_ANY_RANK;
    CS_TRY(find_sender(from, &sender));
    *waiting = sender != CS_ANY_RANK;
    return CS_OK;
}

/* Names the sender: across hosts, MPICH over UCX can hang in a receive from any source. */
cs_status cs_ranks_receive(int from, cs_message *message) {
    for (const double since = cs_now();; cs_poll_pause(since)) {
        CS_TRY(find_sender(from, &message->source));
        if (message->source != CS_ANY_RANK)
            break;
    }
    opening first;
    CS_MPI_TRY(MPI_Recv(&first, sizeof first, MPI_BYTE, message->source, CS_TAG_SIZE,
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    const size_t bytes = first.bytes;
    CS_TRY(CS_GROW_HOST_ARRAY(&message->pool, message->data, bytes));
    char *data = message->data;
    memcpy(data, first.start, CS_MIN(bytes, sizeof first.start));
    for (size_t at = sizeof first.start; at < bytes; at += message_piece_bytes)
        CS_TRY(receive_piece(message->source, data + at, CS_MIN(message_piece_bytes, bytes - at)));
    message->bytes = bytes;
    return CS_OK;
}

cs_status cs_ranks_interrupt(int to) {
    return cs_mpi_check(MPI_Send(NULL, 0, MPI_BYTE, to, CS_TAG_INTERRUPTION, MPI_COMM_WORLD));
}

bool cs_ranks_take_interruption(void) {
    int found = 0;
    MPI_Iprobe(0, CS_TAG_INTERRUPTION, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (found)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, CS_TAG_INTERRUPTION, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return found;
}

cs_status cs_ranks_or(const cs_ranks *ranks, uint8_t *bytes, size_t count) {
    if (ranks->count == 1)
        return CS_OK;
    CS_TRY(meet(count));
    for (size_t at = 0; at < count; at += piece_bytes)
        CS_MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, bytes + at, (int)CS_MIN(piece_bytes, count - at),
                                 MPI_BYTE, MPI_BOR, MPI_COMM_WORLD));
    return CS_OK;
}

cs_status cs_ranks_reduce(const cs_ranks *ranks, cs_reduction reduction, int64_t *values,
                          size_t count) {
    if (ranks->count == 1)
        return CS_OK;
    CS_TRY(meet(count * sizeof *values));
    const size_t piece = piece_bytes / sizeof *values;
    for (size_t at = 0; at < count; at += piece)
        CS_MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, values + at, (int)CS_MIN(piece, count - at),
                                 MPI_INT64_T, reduction == CS_REDUCE_SUM ? MPI_SUM : MPI_MAX,
                                 MPI_COMM_WORLD));
    return CS_OK;
}

typedef struct {
    cs_pool pool;
    MPI_Request *requests;
    int count;
} transfers;

static cs_status start_transfer(transfers *all, int peer, bool sends, char *data,
                                cs_byte_range range) {
    for (size_t at = 0; at < range.size; at += piece_bytes) {
        CS_TRY(CS_GROW_HOST_ARRAY(&all->pool, all->requests, all->count + 1));
        MPI_Request *request = &all->requests[all->count++];
        char *piece = data + range.start + at;
        const int size = (int)CS_MIN(piece_bytes, range.size - at);
        CS_MPI_TRY(
            sends ? MPI_Isend(piece, size, MPI_BYTE, peer, CS_TAG_PARCEL, MPI_COMM_WORLD, request)
                  : MPI_Irecv(piece, size, MPI_BYTE, peer, CS_TAG_PARCEL, MPI_COMM_WORLD, request));
    }
    return CS_OK;
}

/* A transport may move one fragment for each poll, so many polls come between two pauses. */
static cs_status finish_transfers(const transfers *all) {
    enum { POLLS_AT_ONCE = 64 };
    int finished = 0;
    for (const double since = cs_now();; cs_poll_pause(since))
        for (int poll = 0; poll < POLLS_AT_ONCE; poll++) {
            CS_MPI_TRY(MPI_Testall(all->count, all->requests, &finished, MPI_STATUSES_IGNORE));
            if (finished)
                return CS_OK;
        }
}

cs_status cs_ranks_exchange(const cs_ranks *ranks, const void *sent, const cs_byte_range *sent_to,
                            void *received, const cs_byte_range *received_from) {
    transfers all = {0};
    cs_status status = CS_OK;
    /* Each starts with its neighbours, so that no rank is everyone's first. */
    for (int step = 0; step < ranks->count && status == CS_OK; step++) {
        const int to = (ranks->rank + step) % ranks->count;
        const int from = (ranks->rank + ranks->count - step) % ranks->count;
        status = start_transfer(&all, from, false, received, received_from[from]);
        if (status == CS_OK)
            status = start_transfer(&all, to, true, (char *)sent, sent_to[to]);
    }
    if (status == CS_OK)
        status = finish_transfers(&all);
    cs_pool_release(&all.pool);
    return status;
}

cs_status cs_ranks_agree(const cs_ranks *ranks, cs_status status) {
    uint8_t any_failed = status != CS_OK;
    CS_TRY(cs_ranks_or(ranks, &any_failed, 1));
    return any_failed && status == CS_OK ? cs_fail(CS_STOPPED, "another rank failed") : status;
}

static cs_status broadcast_from(int root, char *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at += piece_bytes)
        CS_MPI_TRY(MPI_Bcast(data + at, (int)CS_MIN(piece_bytes, bytes - at), MPI_BYTE, root,
                             MPI_COMM_WORLD));
    return CS_OK;
}

cs_status cs_ranks_broadcast(const cs_ranks *ranks, void *data, size_t bytes) {
    if (ranks->count == 1)
        return CS_OK;
    CS_TRY(meet(bytes));
    return broadcast_from(0, data, bytes);
}

cs_status cs_ranks_share(const cs_ranks *ranks, void *all, size_t bytes) {
    if (ranks->count == 1)
        return CS_OK;
    CS_TRY(meet(bytes));
    if (bytes * ranks->count <= piece_bytes)
        return cs_mpi_check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, (int)bytes,
                                          MPI_BYTE, MPI_COMM_WORLD));
    for (int root = 0; root < ranks->count; root++)
        CS_TRY(broadcast_from(root, (char *)all + root * bytes, bytes));
    return CS_OK;
}
