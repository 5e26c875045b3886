/* One search of a workload, through the library that `search` calls. */
#ifndef CS_APP_BENCH_SEARCH_TRIAL_H
#define CS_APP_BENCH_SEARCH_TRIAL_H

#include "app/bench/search_inputs.h"
#include "base/stage_clock.h"
#include "lib/search/trigger.h"

typedef struct {
    const cs_case_inputs *inputs; /* made ready for the workload */
    bool direct, only_sample;
    double snr_threshold, false_dismissal;
    int32_t sample_size; /* so many templates are marked at random */
} cs_trial;

/* A trigger's `templ` is its template's row before any shuffling or sampling. */
typedef struct {
    cs_pool pool;
    cs_trigger *triggers; /* by row, then time */
    int64_t trigger_count;
    bool *sampled; /* for each row */
    int32_t bank_size, searched_templates, groups;
    double analysed_seconds, wall_seconds;
    cs_stage_times times;
    size_t device_bytes;
} cs_trial_result;

/* The caller releases result->pool, after a failure too. */
cs_status cs_trial_run(const cs_trial *trial, cs_trial_result *result);

#endif
