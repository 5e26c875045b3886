/* A rank sends rank 0 a report, or one byte that says that it is here or is leaving early. It gets
 * one reply to all but the last. The reply "no more" is held back until every rank has finished. */
#include "app/ranks/dispatch.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "app/ranks/messages.h"
#include "app/ranks/stop_request.h"
#include "base/clock.h"
#include "base/task.h"

/* How long a failed rank 0 waits for the others to stop, and how often they listen for it. */
static const double wind_down_seconds = 3, listening_interval = 0.01;

enum { ARRIVING, LEAVING };

typedef struct {
    cs_assignment assignment;
    cs_status status;
} reply;

typedef enum { RANK_WORKING, RANK_IDLE, RANK_GONE } rank_state;

struct cs_dispatch {
    const cs_ranks *ranks;
    cs_message message;
    atomic_bool stopping;

    /* On the other ranks. */
    pthread_t owner;
    double last_listened;
    bool released; /* rank 0 expects nothing more */

    /* On rank 0. */
    cs_coordinator *coordinator;
    pthread_mutex_t coordinator_lock;
    cs_task server;
    _Atomic double give_up_time;
    rank_state states[];
};

static cs_status stopped(void) {
    return cs_fail(CS_STOPPED, "stopped early");
}

bool cs_dispatch_stopping(cs_dispatch *dispatch) {
    if (cs_stop_requested())
        dispatch->stopping = true;
    if (dispatch->ranks->rank != 0 && pthread_equal(pthread_self(), dispatch->owner) &&
        cs_now() > dispatch->last_listened + listening_interval) {
        dispatch->last_listened = cs_now();
        if (cs_ranks_take_interruption())
            dispatch->stopping = true;
    }
    return dispatch->stopping;
}

/* `finished` may be NULL. */
static reply assign(cs_dispatch *dispatch, int rank, const cs_unit_report *finished) {
    reply next = {.status = CS_STOPPED};
    pthread_mutex_lock(&dispatch->coordinator_lock);
    if (finished)
        cs_coordinator_note(dispatch->coordinator, rank, finished);
    if (!cs_dispatch_stopping(dispatch))
        next = (reply){.assignment = cs_coordinator_assign(dispatch->coordinator, rank)};
    pthread_mutex_unlock(&dispatch->coordinator_lock);
    return next;
}

static cs_status answer(cs_dispatch *dispatch) {
    const cs_message *message = &dispatch->message;
    CS_TRY(cs_ranks_receive(CS_ANY_RANK, &dispatch->message));
    rank_state *state = &dispatch->states[message->source];
    const cs_unit_report *report = message->bytes > 1 ? (cs_unit_report *)message->data : NULL;
    if (message->bytes == 1 && message->data[0] == LEAVING) {
        *state = RANK_GONE;
        dispatch->stopping = true;
        return CS_OK;
    }
    const reply next = assign(dispatch, message->source, report);
    if (next.status != CS_OK)
        *state = RANK_GONE;
    else if (next.assignment.chunk == CS_NO_CHUNK)
        *state = RANK_IDLE;
    return *state == RANK_IDLE ? CS_OK : cs_ranks_send(message->source, &next, sizeof next);
}

static bool any_working(const cs_dispatch *dispatch) {
    for (int rank = 1; rank < dispatch->ranks->count; rank++)
        if (dispatch->states[rank] == RANK_WORKING)
            return true;
    return false;
}

static cs_status interrupt_workers(const cs_dispatch *dispatch) {
    for (int rank = 1; rank < dispatch->ranks->count; rank++)
        if (dispatch->states[rank] == RANK_WORKING)
            CS_TRY(cs_ranks_interrupt(rank));
    return CS_OK;
}

/* Goes on after a failure, so that the others can be told to stop. */
static cs_status serve(void *context) {
    cs_dispatch *dispatch = context;
    cs_status failure = CS_OK;
    bool interrupted = false;
    for (double since = cs_now(); any_working(dispatch) && cs_now() < dispatch->give_up_time;) {
        bool waiting = false;
        cs_status status = cs_ranks_probe(CS_ANY_RANK, &waiting);
        if (status == CS_OK && waiting) {
            status = answer(dispatch);
            since = cs_now();
        }
        if (status == CS_OK && !interrupted && cs_dispatch_stopping(dispatch)) {
            interrupted = true;
            status = interrupt_workers(dispatch);
        }
        if (status != CS_OK && failure == CS_OK) {
            failure = status;
            dispatch->stopping = true;
            dispatch->give_up_time = cs_now() + wind_down_seconds;
        }
        cs_poll_pause(since);
    }
    return failure;
}

cs_status cs_dispatch_start(const cs_ranks *ranks, cs_coordinator *coordinator,
                            cs_dispatch **dispatch) {
    cs_dispatch *made = calloc(1, sizeof *made + ranks->count * sizeof made->states[0]);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    made->ranks = ranks;
    made->owner = pthread_self();
    made->coordinator = coordinator;
    made->give_up_time = INFINITY;
    pthread_mutex_init(&made->coordinator_lock, NULL);
    if (ranks->rank == 0 && ranks->count > 1 &&
        cs_task_start(&made->server, serve, made) != CS_OK) {
        free(made);
        return CS_FAILED;
    }
    *dispatch = made;
    return CS_OK;
}

static cs_status send_word(char word) {
    return cs_ranks_send(0, &word, 1);
}

static cs_status ask_rank_zero(cs_dispatch *dispatch, const cs_unit_report *finished, reply *next) {
    CS_TRY(finished ? cs_ranks_send(0, finished, sizeof *finished) : send_word(ARRIVING));
    CS_TRY(cs_ranks_receive(0, &dispatch->message));
    *next = *(const reply *)dispatch->message.data;
    dispatch->released = next->status != CS_OK || next->assignment.chunk == CS_NO_CHUNK;
    return CS_OK;
}

cs_status cs_dispatch_next(cs_dispatch *dispatch, const cs_unit_report *finished,
                           cs_assignment *next) {
    reply answered;
    if (dispatch->ranks->rank != 0)
        CS_TRY(ask_rank_zero(dispatch, finished, &answered));
    else
        answered = assign(dispatch, 0, finished);
    *next = answered.assignment;
    return answered.status == CS_OK ? CS_OK : stopped();
}

static bool is_failure(cs_status status) {
    return status != CS_OK && status != CS_STOPPED;
}

static cs_status release_ranks(cs_dispatch *dispatch, cs_status status) {
    if (status != CS_OK)
        dispatch->stopping = true;
    if (is_failure(status))
        dispatch->give_up_time = cs_now() + wind_down_seconds;
    cs_task_join(&dispatch->server);
    const bool complete = !dispatch->stopping;
    const reply last = {{.chunk = CS_NO_CHUNK}, complete ? CS_OK : CS_STOPPED};
    for (int rank = 1; rank < dispatch->ranks->count; rank++)
        if (dispatch->states[rank] == RANK_IDLE)
            CS_TRY(cs_ranks_send(rank, &last, sizeof last));
    if (is_failure(status))
        return status;
    CS_TRY(cs_task_result(&dispatch->server));
    return complete ? CS_OK : stopped();
}

cs_status cs_dispatch_end(cs_dispatch *dispatch, cs_status status) {
    if (dispatch->ranks->rank == 0)
        status = release_ranks(dispatch, status);
    else if (!dispatch->released && send_word(LEAVING) != CS_OK)
        status = CS_FAILED;
    pthread_mutex_destroy(&dispatch->coordinator_lock);
    cs_pool_release(&dispatch->message.pool);
    free(dispatch);
    return status;
}
