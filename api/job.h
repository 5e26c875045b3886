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

typedef struct {
    const char *detector; /* NULL: all */
    cs_noise_curve curve;
} cs_job_noise;

struct chirpsieve_job {
    cs_pool pool;
    cs_job_option *options;
    int option_count;
    cs_strain_array *strains;
    int strain_count;
    cs_job_noise *noises;
    int noise_count;
    atomic_bool stopped;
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
    cs_texts inputs;          /* the files that it depends on */

    cs_local_queue local;
    pthread_t caller;
    atomic_bool stopping;
    pthread_mutex_t log_lock;
} cs_job_run;

cs_placement_watcher cs_job_placement_watcher(cs_job_run *run);

void cs_job_report_share(cs_job_run *run, double share);

/* Adds options/name, options/value and, unless it is NULL, attributes/detector to the result. */
cs_status cs_job_describe_result(cs_job_run *run, const char *detector);

/* CS_STOPPED, if the caller wants that. */
cs_status cs_job_poll(cs_job_run *run);

/* One of the library's calls. */
typedef struct {
    const cs_option_table *options; /* NULL: it takes none, and the job's are passed over */
    bool without_files;
    cs_status (*work)(cs_job_run *run, const void *input);
} cs_job_call;

/* Does the work, with the job's options, configuration file and callbacks in force. */
chirpsieve_status cs_job_execute(const chirpsieve_job *job, cs_job_call call, const void *input,
                                 chirpsieve_table **result);

#endif
