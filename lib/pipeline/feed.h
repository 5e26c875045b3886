/* Reads and conditions chunks on a thread and a cs_device of its own, one ahead of the search. */
#ifndef CS_LIB_PIPELINE_FEED_H
#define CS_LIB_PIPELINE_FEED_H

#include "kernels/backend.h"
#include "lib/pipeline/schedule.h"
#include "lib/strain/strain.h"

typedef struct {
    const cs_strain *strain;
    const cs_chunk_layout *chunks;
    const cs_chunk_hooks *hooks; /* may be NULL */
    cs_device_request device;
    cs_assignment opening; /* the two chunks to start on */
    bool muted;
} cs_feed_request;

typedef struct cs_feed cs_feed;

/* The memory that a feed's device may hold. */
static inline size_t cs_feed_memory(const cs_strain_plan *plan) {
    return plan->device_bytes + plan->device_bytes / 4;
}

/* Stop *feed after a failure too. */
cs_status cs_feed_start(const cs_feed_request *request, cs_feed **feed);
void cs_feed_stop(cs_feed *feed);

/* Waits for the chunk, which is valid until another is taken. The first time, adds what it cost
 * to `times`. */
cs_status cs_feed_take(cs_feed *feed, int32_t index, const cs_chunk **chunk, cs_stage_times *times);

/* Whether cs_feed_take would have to wait for a chunk that is on its way. */
bool cs_feed_is_filling(cs_feed *feed, int32_t index);

/* Starts on the chunk that is likely to be taken next. CS_NO_CHUNK does nothing. */
void cs_feed_prepare(cs_feed *feed, int32_t index);

#endif
