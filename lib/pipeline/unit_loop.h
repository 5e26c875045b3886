/* Each rank's loop: draw a unit, do it, store it. */
#ifndef CS_LIB_PIPELINE_UNIT_LOOP_H
#define CS_LIB_PIPELINE_UNIT_LOOP_H

#include "lib/pipeline/account.h"
#include "lib/pipeline/work_queue.h"

/* What a unit yields. The items stay the worker's; the loop adds the timing rows. */
typedef struct {
    const void *items[CS_PART_COUNT];
    int64_t counts[CS_PART_COUNT];
    int64_t segments_filtered; /* counts each template */
    cs_stage_times times;
} cs_unit_output;

/* What a unit means. Both functions add to the output, which starts as zeros. */
typedef struct {
    /* Waits for the unit's chunk, and has the next one read meanwhile. */
    cs_status (*load)(void *context, const cs_assignment *unit, cs_unit_output *output);
    cs_status (*run)(void *context, const cs_assignment *unit, cs_unit_output *output);
    void *context;
} cs_unit_worker;

/* Where units come from, and where they go. The listener is rank 0's. */
typedef struct {
    const cs_work_queue *queue;
    const cs_unit_grid *grid;
    const cs_unit_store *store; /* this rank's */
    /* By unit, the rank that does it, or -1. NULL: rank 0 hands out those that no store has. */
    const int32_t *owners;
    cs_progress_listener listener;
    const cs_device *device; /* named in the timing rows */
    double started;          /* by cs_now(); the time since then counts as set-up */
} cs_unit_loop;

/* Returns CS_OK once every unit is in some rank's store. Adds to this rank's account. */
cs_status cs_unit_loop_run(const cs_unit_loop *loop, cs_unit_worker worker,
                           cs_rank_account *account);

#endif
