/* The first steps of conditioning: read, high-pass and resample. The raw strain passes through in
 * overlapping pieces, since it can be many times as large as the result. */
#ifndef CS_LIB_CONDITION_INTAKE_H
#define CS_LIB_CONDITION_INTAKE_H

#include "lib/condition/conditioner.h"
#include "lib/condition/filters.h"

typedef struct {
    const cs_conditioning *job;
    cs_workspace *work;
    cs_resampler resampler;
    double *raw, *overlap; /* on the device */
    double *batches[2];    /* mapped: one is read into while the other goes to a GPU */
    int next_batch;
} cs_intake;

/* Its arrays belong to the workspace's pool. */
cs_status cs_intake_start(const cs_conditioning *job, cs_workspace *work, cs_intake *intake);

/* The most device memory that it takes, for so many seconds at a time. */
size_t cs_intake_memory(const cs_condition_settings *settings, int32_t input_rate, int64_t seconds);

/* Fills the strain, times CS_DYNAMIC_RANGE, and adds the time spent reading. */
cs_status cs_intake_run(cs_intake *intake, cs_span span, cs_time_series strain,
                        double *reading_seconds);

#endif
