/* The public library's jobs, and what every run of one needs. */
#ifndef CS_API_JOB_H
#define CS_API_JOB_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/log.h"
#include "include/chirpsieve.h"
#include "lib/options/options.h"
#include "lib/pipeline/work_queue.h"
#include "lib/placement/place.h"
#include "lib/strain/source.h"

typedef struct {
    const char *name, *value;
} cs_job_option;

struct chirpsieve_job {
    cs_pool pool;
    cs_job_option *options;
    int option_count;
    cs_strain_array *strains;
    int strain_count;
    void (*log)(void *context, const char *line);
    void (*progress)(void *context, double share);
    int (*should_stop)(void *context);
    void *log_context, *progress_context, *stop_context;
};

typedef struct {
    const chirpsieve_job *job;
    cs_pool pool;
    cs_options *options; /* set, but not yet resolved */
    cs_work_queue queue;
    cs_progress_listener listener;
    chirpsieve_table *result; /* empty at first */

    cs_local_queue local;
    pthread_t caller;
    atomic_bool stopping;
    pthread_mutex_t log_lock;
} cs_job_run;

cs_placement_watcher cs_job_placement_watcher(cs_job_run *run);

/* Calls `work`, with the job's options for this table and its callbacks in force. */
chirpsieve_status cs_job_execute(const chirpsieve_job *job, const cs_option_table *table,
                                 cs_status (*work)(cs_job_run *run, const void *input),
                                 const void *input, chirpsieve_table **result);

#endif
