/* Time by stage, measured in the device's own queue, so that measuring stalls nothing. */
#ifndef CS_BASE_STAGE_CLOCK_H
#define CS_BASE_STAGE_CLOCK_H

#include "base/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CS_STAGE_READ,
    CS_STAGE_CONDITION,
    CS_STAGE_BUILD,  /* groups, waveforms, filters, norms, screen thresholds */
    CS_STAGE_ROOT,   /* long transforms: of the roots, or in direct mode of every template */
    CS_STAGE_EXPAND, /* data to moments; series to blocks, packed for the engine */
    CS_STAGE_SCREEN,
    CS_STAGE_REFINE,
    CS_STAGE_EXACT, /* exact SNR, clustering and vetoes */
    CS_STAGE_GATHER,
    CS_STAGE_COUNT,
    CS_STAGE_IDLE = CS_STAGE_COUNT /* time that counts for no stage */
} cs_stage;

typedef struct {
    double seconds[CS_STAGE_COUNT];
    int64_t items[CS_STAGE_COUNT];
} cs_stage_times;

/* Starts as {.pool = {.device = device}}. One clock runs on a device at a time. */
typedef struct {
    cs_pool pool;
    cs_stage *stages;
    double *seconds;
    int count;
} cs_stage_clock;

const char *cs_stage_name(cs_stage stage);

/* Work queued from now on counts for `stage`. A NULL clock does nothing. */
cs_status cs_stage_enter(cs_stage_clock *clock, cs_stage stage);

/* Waits for the device, adds the time measured to times->seconds, and stops the clock. */
cs_status cs_stage_collect(cs_stage_clock *clock, cs_stage_times *times);

#ifdef __cplusplus
}
#endif
#endif
