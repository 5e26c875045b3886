/* How one process takes its share of a search. Every rank makes the same calls, in this order:
 * combine, meet and share while it sets up; then, for each pass, open, next until there is no
 * more, and close. */
#ifndef CS_LIB_PIPELINE_WORK_QUEUE_H
#define CS_LIB_PIPELINE_WORK_QUEUE_H

#include "base/byte_range.h"
#include "lib/pipeline/coordinator.h"

typedef enum { CS_REDUCE_SUM, CS_REDUCE_LARGEST } cs_reduction;

typedef struct {
    int rank, count;
    /* As in cs_survey_team, and from a second thread. NULL: this rank is alone. */
    cs_status (*combine)(void *context, cs_status status, uint8_t *bytes, int64_t count);
    /* Gives the number of ranks on this rank's GPU, itself included. NULL: it is alone. */
    cs_status (*meet)(void *context, const cs_device *device, int *gpu_sharers);
    /* The host array `all` holds `count` shares of `bytes`; each rank fills in its own and gets the
     * others. NULL where there is nothing to exchange. */
    cs_status (*share)(void *context, cs_device *device, void *all, size_t bytes);
    /* After a step that only some ranks take: fails on all if it did on any. NULL: it is alone. */
    cs_status (*agree)(void *context, cs_status status);
    /* For lib/pipeline/team.h; NULL where it is alone. Rank r is sent the range sent_to[r] of
     * `sent`, and what it sends fills the range received_from[r] of `received`. */
    cs_status (*reduce)(void *context, cs_reduction reduction, int64_t *values, int64_t count);
    cs_status (*exchange)(void *context, const void *sent, const cs_byte_range *sent_to,
                          void *received, const cs_byte_range *received_from);

    /* The coordinator is started on rank 0, and used nowhere else. */
    cs_status (*open)(void *context, cs_coordinator *coordinator);
    /* `finished` is NULL the first time. The chunk is CS_NO_CHUNK when this rank has no more to
     * do; CS_STOPPED says that the job ends early. */
    cs_status (*next)(void *context, const cs_unit_report *finished, cs_assignment *next);
    /* Takes how this rank's work ended. CS_OK only if every rank's ended well. */
    cs_status (*close)(void *context, cs_status status);

    /* Whether to give up. Polled often, at any time, and during set-up from a second thread. */
    bool (*stopping)(void *context);
    void *context;
} cs_work_queue;

/* For one process. The caller fills in the first group; should_stop may be NULL. */
typedef struct {
    bool (*should_stop)(void *context);
    void *context;

    cs_coordinator *coordinator;
} cs_local_queue;

/* `local` outlives the queue. */
cs_work_queue cs_local_work_queue(cs_local_queue *local);

#endif
