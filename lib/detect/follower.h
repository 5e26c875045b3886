/* Follows up the chosen triggers of one segment, in real time and in every slide, on one device.
 * The events depend on nothing but the brief, the data and the kind of device. */
#ifndef CS_LIB_DETECT_FOLLOWER_H
#define CS_LIB_DETECT_FOLLOWER_H

#include "lib/bank/bank.h"
#include "lib/detect/brief.h"
#include "lib/detect/drift.h"
#include "lib/detect/observing.h"

/* All that it points to outlives the follower. */
typedef struct {
    const cs_observing *observing;
    const cs_search_settings *settings;
    const cs_bank *bank;
    double candidate_window; /* s */
    bool real_time_only;
    bool (*should_stop)(void *context);
    void *context;
} cs_follower_job;

/* One detector's conditioned data. The chunk is NULL where it does not observe. */
typedef struct {
    const cs_chunk *chunk;
    cs_drift drift;
} cs_followed_data;

typedef struct cs_follower cs_follower;

/* About the least device memory. */
size_t cs_follower_memory(const cs_follower_job *job);

/* Destroy *follower after a failure too. */
cs_status cs_follower_create(cs_device *device, const cs_follower_job *job, cs_follower **follower);
void cs_follower_destroy(cs_follower *follower);

/* The events are the follower's until its next run. */
cs_status cs_follower_run(cs_follower *follower, const cs_followed_data data[CS_NETWORK_SIZE],
                          cs_segment segment, const cs_brief *brief, const cs_event **events,
                          int64_t *count);

#endif
