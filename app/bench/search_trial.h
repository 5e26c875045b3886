/* One search of the wide workload, through the library that `search` calls. */
#ifndef CS_APP_BENCH_SEARCH_TRIAL_H
#define CS_APP_BENCH_SEARCH_TRIAL_H

#include "app/command.h"
#include "base/stage_clock.h"
#include "lib/search/trigger.h"

typedef enum { CS_BANK_AS_GIVEN, CS_BANK_SHUFFLED, CS_BANK_WITH_BLACK_HOLES } cs_bank_change;

typedef struct {
    const cs_invocation *call; /* the benchmark's */
    const char *strain_folder, *bank_file;
    cs_bank_change bank_change;
    bool autogated, direct;
    double snr_threshold, false_dismissal;
    int32_t sample_size; /* so many templates are marked at random; direct mode takes only those */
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

/* Writes design noise, with a glitch of SNR 1000 every 30 s if asked. */
cs_status cs_trial_simulate(const cs_invocation *call, const char *folder, int64_t duration,
                            bool glitches);

/* The caller releases result->pool, after a failure too. */
cs_status cs_trial_run(const cs_trial *trial, cs_trial_result *result);

#endif
