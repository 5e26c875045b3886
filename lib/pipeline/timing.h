/* Each rank's time, by unit of work and stage. */
#ifndef CS_LIB_PIPELINE_TIMING_H
#define CS_LIB_PIPELINE_TIMING_H

#include "base/stage_clock.h"

enum { CS_NO_UNIT = -1, CS_ALL_UNITS = -2 };

/* Holds no pointers, so that it can travel between ranks as bytes. */
typedef struct {
    int32_t rank;
    char host[68];
    char device[128];
    int64_t unit; /* or one of the two above */
    char stage[16];
    int64_t items;
    double ms;
} cs_timing_row;

/* Starts as {0}; cs_pool_release(&timing.pool) frees it. */
typedef struct {
    cs_pool pool;
    cs_timing_row *rows;
    int64_t count;
} cs_timing;

/* Adds a row, with this host's name, for each stage that took time or had items. */
cs_status cs_timing_add(cs_timing *timing, int rank, const cs_device *device, int64_t unit,
                        const cs_stage_times *times);

/* Adds rows from elsewhere: another rank, or a checkpoint. */
cs_status cs_timing_merge(cs_timing *timing, const cs_timing_row *rows, int64_t count);

/* Orders the rows by rank, unit and stage, and adds together those of CS_ALL_UNITS that agree. */
void cs_timing_tidy(cs_timing *timing);

/* The row's cs_stage, or CS_STAGE_COUNT for a name that is not one. */
int cs_timing_stage(const cs_timing_row *row);

#endif
