#include "lib/placement/place.h"

#include <omp.h>
#include <time.h>

#include "base/task.h"
#include "lib/placement/census.h"
#include "lib/placement/columns.h"
#include "lib/placement/slab.h"

/* Wider slabs waste less at their seams, but take more memory and keep fewer threads busy. A slab
 * holds several sections, since a thinner one would only repeat its neighbours' templates. */
static const double SLAB_TEMPLATES = 16000, SLAB_SECTIONS = 4, MOST_SLAB_TEMPLATES = 500000;

typedef struct placement placement;

typedef struct {
    placement *job;
    cs_matcher matcher;
    cs_task task;
} worker;

struct placement {
    const cs_placement_request *request;
    cs_pool pool;
    cs_match_noise noise;
    cs_family family;
    cs_census census;
    int threads;
    cs_slab *slabs;
    int slab_count;
    worker *workers;
    int worker_count;

    atomic_int next_slab, busy_workers;
    atomic_bool stopping;
};

/* Small banks can afford more signals for each template: about 150, against 50 for the largest. */
static cs_placement_effort effort_for(const placement *job) {
    const double size = job->census.total;
    if (job->family.is_costly)
        return (cs_placement_effort){2, 0.014, 1024, false};
    if (size > 2e6)
        return (cs_placement_effort){2, 0.02, 4096, true};
    return (cs_placement_effort){size > 1e4 ? 5 : 8, 0.014, 4096, true};
}

/* The even slabs come first, so that the odd ones can lean on them. */
static cs_status place_slab(placement *job, cs_matcher *matcher, int number) {
    const cs_placement_options *options = job->request->options;
    const bool is_odd = number % 2;
    cs_slab *slab = &job->slabs[number];
    const cs_slab_request request = {
        .family = &job->family,
        .min_match = options->min_match,
        .effort = effort_for(job),
        .seed = cs_random_stream((uint64_t)options->seed, (uint64_t)number).state,
        .neighbours = {is_odd ? slab - 1 : NULL,
                       is_odd && number + 1 < job->slab_count ? slab + 1 : NULL},
        .stopping = &job->stopping};
    return cs_slab_place(&request, matcher, slab);
}

static cs_status work(void *context) {
    worker *self = context;
    placement *job = self->job;
    cs_status status = CS_OK;
    for (int number = atomic_fetch_add(&job->next_slab, 2);
         number < job->slab_count && status == CS_OK; number = atomic_fetch_add(&job->next_slab, 2))
        status = place_slab(job, &self->matcher, number);
    if (status != CS_OK)
        job->stopping = true;
    job->busy_workers--;
    return status;
}

static int64_t count_placed(const placement *job) {
    int64_t count = 0;
    for (int number = 0; number < job->slab_count; number++)
        count += job->slabs[number].count;
    return count;
}

static void watch(placement *job) {
    const cs_placement_watcher watcher = job->request->watcher;
    double share = 0;
    for (const cs_slab *slab = job->slabs; slab < job->slabs + job->slab_count; slab++)
        share += slab->is_done ? 1 : fmin(slab->count / slab->estimate, 0.9);
    if (watcher.should_stop && watcher.should_stop(watcher.context))
        job->stopping = true;
    if (watcher.report)
        watcher.report(watcher.context, fmin(share / job->slab_count, 0.99), count_placed(job));
}

static cs_status place_every_other(placement *job, int first) {
    cs_status status = CS_OK;
    job->next_slab = first;
    for (worker *w = job->workers; w < job->workers + job->worker_count && status == CS_OK; w++) {
        status = cs_task_start(&w->task, work, w);
        job->busy_workers += status == CS_OK;
    }
    job->stopping = job->stopping || status != CS_OK;
    for (; job->busy_workers > 0; nanosleep(&(struct timespec){0, 10000000}, NULL))
        watch(job);
    /* A failure stops the other workers, and counts for more than their stopping. */
    for (worker *w = job->workers; w < job->workers + job->worker_count; w++) {
        cs_task_join(&w->task);
        if (w->task.status != CS_OK && (status == CS_OK || status == CS_STOPPED))
            status = cs_task_result(&w->task);
    }
    return status;
}

/* `sums` rise from 0, over the edges of the census's bins. */
static double place_of(const double *sums, double sum) {
    int bin = 0;
    while (bin < CS_CENSUS_BINS - 1 && sums[bin + 1] < sum)
        bin++;
    return fmin((bin + (sum - sums[bin]) / (sums[bin + 1] - sums[bin])) / CS_CENSUS_BINS, 1);
}

static double sum_at(const double *sums, double place) {
    const int bin = CS_MIN((int)(place * CS_CENSUS_BINS), CS_CENSUS_BINS - 1);
    return sums[bin] + (place * CS_CENSUS_BINS - bin) * (sums[bin + 1] - sums[bin]);
}

static cs_status cut_slabs(placement *job) {
    const cs_census *census = &job->census;
    const int64_t limit = job->request->options->max_templates;
    if (!(census->total <= (double)limit))
        return cs_fail(CS_BAD_INPUT,
                       "the bank would have about %.2g templates, and --max-templates is %lld; "
                       "narrow the ranges, lower --min-match or --max-template-length, or raise "
                       "that limit (at most %d)",
                       census->total, (long long)limit, CS_MAX_TEMPLATES);
    double slabs[CS_CENSUS_BINS + 1] = {0}, templates[CS_CENSUS_BINS + 1] = {0};
    for (int bin = 0; bin < CS_CENSUS_BINS; bin++) {
        const double size = fmax(SLAB_TEMPLATES, SLAB_SECTIONS * census->sections[bin]);
        slabs[bin + 1] = slabs[bin] + census->counts[bin] / fmin(size, MOST_SLAB_TEMPLATES);
        templates[bin + 1] = templates[bin] + census->counts[bin];
    }
    const int count = (int)ceil(slabs[CS_CENSUS_BINS]);
    const double step = slabs[CS_CENSUS_BINS] / count;
    CS_TRY(CS_HOST_ARRAY(&job->pool, job->slabs, count));
    job->slab_count = count;
    for (int number = 0; number < count; number++) {
        cs_slab *slab = &job->slabs[number];
        slab->extent =
            (cs_extent){place_of(slabs, number * step), place_of(slabs, (number + 1) * step)};
        slab->estimate =
            sum_at(templates, slab->extent.most) - sum_at(templates, slab->extent.least);
    }
    return CS_OK;
}

static cs_status hire_workers(placement *job) {
    const int count = CS_MIN(job->threads, (job->slab_count + 1) / 2);
    cs_device_request request = job->request->device;
    request.threads = job->threads / count;
    request.memory_limit /= (size_t)count;
    CS_TRY(CS_HOST_ARRAY(&job->pool, job->workers, count));
    for (; job->worker_count < count; job->worker_count++) {
        worker *hired = &job->workers[job->worker_count];
        hired->job = job;
        CS_TRY(cs_device_open(&request, &hired->matcher.pool.device));
    }
    return CS_OK;
}

static void dismiss_workers(placement *job) {
    while (job->worker_count > 0) {
        cs_pool *pool = &job->workers[--job->worker_count].matcher.pool;
        cs_pool_release(pool);
        cs_device_close(pool->device);
    }
}

static cs_status place(placement *job, cs_placed_bank *bank) {
    const cs_placement_request *request = job->request;
    const cs_placement_options *options = request->options;
    job->threads = request->device.threads > 0 ? request->device.threads : omp_get_max_threads();
    CS_TRY(
        cs_match_noise_make(&bank->pool, request->noise, cs_placement_band(options), &job->noise));
    bank->noise = job->noise.curve;
    CS_TRY(cs_family_make(options, &job->noise, &job->family));
    CS_TRY(cs_census_take(&job->family, options->min_match, job->threads, &job->census));
    CS_TRY(cut_slabs(job));
    CS_TRY(hire_workers(job));
    CS_TRY(place_every_other(job, 0));
    CS_TRY(place_every_other(job, 1));
    dismiss_workers(job);
    CS_TRY(cs_columns_of_slabs(&job->family, job->slabs, job->slab_count, job->threads, &bank->pool,
                               &bank->table));
    if (request->watcher.report)
        request->watcher.report(request->watcher.context, 1, bank->table.row_count);
    return CS_OK;
}

cs_status cs_bank_place(const cs_placement_request *request, cs_placed_bank *bank) {
    placement job = {.request = request};
    const cs_status status = place(&job, bank);
    dismiss_workers(&job);
    for (int number = 0; number < job.slab_count; number++)
        cs_pool_release(&job.slabs[number].pool);
    cs_family_release(&job.family);
    cs_pool_release(&job.pool);
    return status;
}
