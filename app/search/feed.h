/* Reads and conditions chunks on a thread and a cs_device of its own, one ahead of the search. */
#ifndef CS_APP_SEARCH_FEED_H
#define CS_APP_SEARCH_FEED_H

#include "app/ranks/schedule.h"
#include "kernels/backend.h"
#include "lib/strain/strain.h"

typedef struct {
    const cs_strain *strain;
    const cs_chunk_hooks *hooks; /* may be NULL */
    cs_device_request device;
    cs_assignment opening; /* the two chunks to start on */
    bool muted;
} cs_feed_request;

typedef struct cs_feed cs_feed;

/* Stop *feed after a failure too. */
cs_status cs_feed_start(const cs_feed_request *request, cs_feed **feed);
void cs_feed_stop(cs_feed *feed);

/* Waits for the chunk, which is valid until another is taken. The first time, adds what it cost
 * to `times`. */
cs_status cs_feed_take(cs_feed *feed, int32_t index, const cs_chunk **chunk, cs_stage_times *times);

/* Starts on the chunk that is likely to be taken next. CS_NO_CHUNK does nothing. */
void cs_feed_prepare(cs_feed *feed, int32_t index);

#endif
