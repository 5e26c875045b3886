#include "api/job.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "api/table.h"
#include "base/text.h"
#include "io/config_options.h"
#include "io/provenance.h"
#include "lib/detector.h"

_Static_assert((int)CHIRPSIEVE_STOPPED == CS_STOPPED, "statuses are converted by casts");

const char *chirpsieve_version(void) {
    return cs_program_version();
}

chirpsieve_job *chirpsieve_job_create(void) {
    return calloc(1, sizeof(chirpsieve_job));
}

void chirpsieve_job_destroy(chirpsieve_job *job) {
    if (job)
        cs_pool_release(&job->pool);
    free(job);
}

static cs_status set_option(chirpsieve_job *job, const char *name, const char *value) {
    if (!job || !name)
        return cs_fail(CS_BAD_INPUT, "the job or the option's name is NULL");
    cs_job_option option = {0};
    CS_TRY(cs_text_format(&job->pool, &option.name, "%s", name));
    CS_TRY(value ? cs_text_format(&job->pool, &option.value, "%s", value) : CS_OK);
    CS_TRY(CS_GROW_HOST_ARRAY(&job->pool, job->options, job->option_count + 1));
    job->options[job->option_count++] = option;
    return CS_OK;
}

chirpsieve_status chirpsieve_job_set(chirpsieve_job *job, const char *name, const char *value) {
    return (chirpsieve_status)set_option(job, name, value);
}

static cs_status add_strain(chirpsieve_job *job, cs_strain_array strain) {
    if (!job || !strain.detector)
        return cs_fail(CS_BAD_INPUT, "the job or the detector's name is NULL");
    if (!strain.doubles && !strain.floats)
        return cs_fail(CS_BAD_INPUT, "the strain of %s is NULL, or neither FLOAT64 nor FLOAT32",
                       strain.detector);
    CS_TRY(cs_text_format(&job->pool, &strain.detector, "%s", strain.detector));
    CS_TRY(CS_GROW_HOST_ARRAY(&job->pool, job->strains, job->strain_count + 1));
    job->strains[job->strain_count++] = strain;
    return CS_OK;
}

chirpsieve_status chirpsieve_job_add_strain(chirpsieve_job *job, const char *detector, double start,
                                            double sample_rate, chirpsieve_type type,
                                            const void *samples, int64_t count) {
    const cs_strain_array strain = {.detector = detector,
                                    .start = start,
                                    .sample_rate = sample_rate,
                                    .count = count,
                                    .doubles = type == CHIRPSIEVE_FLOAT64 ? samples : NULL,
                                    .floats = type == CHIRPSIEVE_FLOAT32 ? samples : NULL};
    return (chirpsieve_status)add_strain(job, strain);
}

static cs_status add_noise(chirpsieve_job *job, const char *detector,
                           const chirpsieve_table *table) {
    if (!job)
        return cs_fail(CS_BAD_INPUT, "the job is NULL");
    const cs_detector *site = NULL;
    CS_TRY(detector ? cs_detector_find(detector, &site) : CS_OK);
    cs_job_noise noise = {.detector = site ? site->name : NULL};
    cs_noise_curve *curve = &noise.curve;
    CS_TRY(cs_table_as_noise(table, "frequency", "psd", curve));
    double *copy = NULL;
    CS_TRY(CS_HOST_ARRAY(&job->pool, copy, 2 * curve->count));
    curve->frequencies = memcpy(copy, curve->frequencies, curve->count * sizeof *copy);
    curve->values = memcpy(copy + curve->count, curve->values, curve->count * sizeof *copy);
    CS_TRY(CS_GROW_HOST_ARRAY(&job->pool, job->noises, job->noise_count + 1));
    job->noises[job->noise_count++] = noise;
    return CS_OK;
}

chirpsieve_status chirpsieve_job_add_noise(chirpsieve_job *job, const char *detector,
                                           const chirpsieve_table *noise) {
    return (chirpsieve_status)add_noise(job, detector, noise);
}

void chirpsieve_job_on_log(chirpsieve_job *job, void (*log)(void *context, const char *line),
                           void *context) {
    job->log = log;
    job->log_context = context;
}

void chirpsieve_job_on_progress(chirpsieve_job *job, void (*progress)(void *context, double share),
                                void *context) {
    job->progress = progress;
    job->progress_context = context;
}

void chirpsieve_job_stop_when(chirpsieve_job *job, int (*should_stop)(void *context),
                              void *context) {
    job->should_stop = should_stop;
    job->stop_context = context;
}

void chirpsieve_job_stop(chirpsieve_job *job) {
    job->stopped = true;
}

static void write_line(void *context, const char *line) {
    cs_job_run *run = context;
    if (!run->job->log)
        return;
    pthread_mutex_lock(&run->log_lock);
    run->job->log(run->job->log_context, line);
    pthread_mutex_unlock(&run->log_lock);
}

void cs_job_report_share(cs_job_run *run, double share) {
    if (run->job->progress)
        run->job->progress(run->job->progress_context, share);
}

static void report_progress(void *context, const cs_progress *progress) {
    cs_job_report_share(context, progress->work_done / progress->total_work);
}

/* Other threads learn what the calling thread was last told. */
static bool should_stop(void *context) {
    cs_job_run *run = context;
    const chirpsieve_job *job = run->job;
    if (job->should_stop && pthread_equal(pthread_self(), run->caller) && !run->stopping)
        run->stopping = job->should_stop(job->stop_context) != 0;
    return run->stopping || job->stopped;
}

cs_status cs_job_poll(cs_job_run *run) {
    return should_stop(run) ? cs_fail(CS_STOPPED, "stopped early") : CS_OK;
}

static void report_placement(void *context, double share, int64_t count) {
    (void)count;
    cs_job_report_share(context, share);
}

cs_placement_watcher cs_job_placement_watcher(cs_job_run *run) {
    return (cs_placement_watcher){report_placement, should_stop, run};
}

cs_status cs_job_describe_result(cs_job_run *run, const char *detector) {
    static const cs_table_member columns[] = {
        {"name", CHIRPSIEVE_TEXT, offsetof(cs_resolved_option, name)},
        {"value", CHIRPSIEVE_TEXT, offsetof(cs_resolved_option, value)},
        {0}};
    int count = 0;
    const cs_resolved_option *options = cs_options_resolved(run->options, &count);
    if (detector)
        CS_TRY(cs_table_add(run->result, "attributes/", "detector", CHIRPSIEVE_TEXT, &detector, 1));
    return cs_table_add_members(run->result, "options/", columns, options, count, sizeof *options);
}

static cs_status set_up(cs_job_run *run, cs_job_call call) {
    const chirpsieve_job *job = run->job;
    run->local = (cs_local_queue){.should_stop = should_stop, .context = run};
    run->queue = cs_local_work_queue(&run->local);
    run->listener = (cs_progress_listener){report_progress, run};
    run->result = chirpsieve_table_create();
    if (!run->result)
        return cs_fail(CS_FAILED, "out of memory");
    if (!call.options)
        return CS_OK;
    CS_TRY(cs_options_create(call.options, CS_COMMAND_ONLY | (call.without_files ? CS_PATH : 0),
                             &run->options));
    cs_options_waive(run->options, "output");
    cs_options_waive(run->options, "bank-file");
    for (int i = 0; i < job->option_count; i++)
        CS_TRY(cs_options_set(run->options, job->options[i].name, job->options[i].value));
    const cs_texts config = cs_option_words(run->options, "config");
    CS_TRY(config.count > 0 ? cs_config_apply(config.items[0], run->options) : CS_OK);
    return cs_job_poll(run);
}

chirpsieve_status cs_job_execute(const chirpsieve_job *job, cs_job_call call, const void *input,
                                 chirpsieve_table **result) {
    if (result)
        *result = NULL;
    if (!job || !result)
        return (chirpsieve_status)cs_fail(CS_BAD_INPUT, "the job or the result's address is NULL");
    cs_job_run run = {.job = job, .caller = pthread_self(), .log_lock = PTHREAD_MUTEX_INITIALIZER};
    const cs_logger outer = cs_log_destination();
    cs_log_to((cs_logger){write_line, &run});
    /* The caller's locale may write numbers with commas. This one needs no memory. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), callers = uselocale(plain);
    cs_status status = set_up(&run, call);
    if (status == CS_OK)
        status = call.work(&run, input);
    uselocale(callers);
    freelocale(plain);
    cs_log_to(outer);
    cs_options_free(run.options);
    cs_pool_release(&run.pool);
    return cs_table_deliver(run.result, status, result);
}
