#include "tests/support/thread_team.h"

#include <string.h>

#include "base/task.h"

typedef struct {
    int count;
    cs_status (*work)(void *context, const cs_work_queue *queue);
    void *context;
    pthread_barrier_t barrier;
    const void *data[MOST_TEAM_RANKS];
    const cs_byte_range *places[MOST_TEAM_RANKS];
} team;

typedef struct {
    team *all;
    int rank;
} member;

static cs_status exchange(void *context, const void *sent, const cs_byte_range *sent_to,
                          void *received, const cs_byte_range *received_from) {
    const member *self = context;
    team *all = self->all;
    all->data[self->rank] = sent;
    all->places[self->rank] = sent_to;
    pthread_barrier_wait(&all->barrier);
    for (int rank = 0; rank < all->count; rank++)
        if (received_from[rank].size > 0)
            memcpy((char *)received + received_from[rank].start,
                   (const char *)all->data[rank] + all->places[rank][self->rank].start,
                   received_from[rank].size);
    pthread_barrier_wait(&all->barrier);
    return CS_OK;
}

static cs_status reduce(void *context, cs_reduction reduction, int64_t *values, int64_t count) {
    const member *self = context;
    team *all = self->all;
    all->data[self->rank] = values;
    pthread_barrier_wait(&all->barrier);
    for (int rank = 1; self->rank == 0 && rank < all->count; rank++)
        for (int64_t i = 0; i < count; i++) {
            const int64_t theirs = ((const int64_t *)all->data[rank])[i];
            values[i] = reduction == CS_REDUCE_SUM ? values[i] + theirs : CS_MAX(values[i], theirs);
        }
    pthread_barrier_wait(&all->barrier);
    if (self->rank > 0)
        memcpy(values, all->data[0], count * sizeof *values);
    pthread_barrier_wait(&all->barrier);
    return CS_OK;
}

static cs_status agree(void *context, cs_status status) {
    int64_t failures = status != CS_OK;
    reduce(context, CS_REDUCE_SUM, &failures, 1);
    return failures && status == CS_OK ? cs_fail(CS_STOPPED, "another rank failed") : status;
}

static bool never(void *context) {
    (void)context;
    return false;
}

static cs_status run_member(void *context) {
    const member *self = context;
    const cs_work_queue queue = {.rank = self->rank,
                                 .count = self->all->count,
                                 .agree = agree,
                                 .reduce = reduce,
                                 .exchange = exchange,
                                 .stopping = never,
                                 .context = context};
    return self->all->work(self->all->context, &queue);
}

void run_team(int count, cs_status (*work)(void *context, const cs_work_queue *queue),
              void *context, cs_status statuses[MOST_TEAM_RANKS]) {
    team all = {.count = count, .work = work, .context = context};
    member members[MOST_TEAM_RANKS];
    cs_task tasks[MOST_TEAM_RANKS] = {0};
    pthread_barrier_init(&all.barrier, NULL, count);
    for (int rank = 0; rank < count; rank++) {
        members[rank] = (member){&all, rank};
        cs_task_start(&tasks[rank], run_member, &members[rank]);
    }
    for (int rank = 0; rank < count; rank++)
        statuses[rank] = cs_task_result(&tasks[rank]);
    pthread_barrier_destroy(&all.barrier);
}
