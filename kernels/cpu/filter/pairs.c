/* Shares a job's pairs among threads. */
#include <omp.h>

#include "kernels/cpu/filter/kernel.h"
#include "kernels/cpu/filter/select.h"

/* Without a screen, this much data stays in cache while the templates stream past. */
enum { RESIDENT_BYTES = 128 << 10, TASKS_PER_THREAD = 8, FEWEST_TASK_TEMPLATES = 128 };

static cs_pair pair_of(const cs_filter_kernel *kernel, const cs_complex *data, int64_t row,
                       int64_t templ) {
    const int64_t bins = kernel->transform.shape.bins;
    return (cs_pair){data + row * bins, kernel->templates.spectra + templ * bins,
                     kernel->templates.gains ? kernel->templates.gains[templ] : 1};
}

/* Messages stay in the thread that failed. */
static cs_status status_after(int failures) {
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan the filter's transform") : CS_OK;
}

/* Visits all pairs by bands of rows, and within a band by template. */
static cs_queued_pair nth_pair(const cs_filter_kernel *kernel, int64_t rows, int64_t templates,
                               int64_t n) {
    const int64_t row_bytes = kernel->transform.shape.bins * sizeof(cs_complex);
    const int64_t band_rows = CS_MAX(RESIDENT_BYTES / row_bytes, 1);
    const int64_t first = n / (band_rows * templates) * band_rows, within = n - first * templates;
    const int64_t height = CS_MIN(band_rows, rows - first);
    return (cs_queued_pair){first + within % height, within / height};
}

static int chunk_of(const cs_filter_kernel *kernel, int64_t count) {
    return CS_MAX(CS_MIN(count / (TASKS_PER_THREAD * kernel->pool.device->threads), 256), 1);
}

/* Output is too large to stay in cache, so it need not be read into it first. */
static void write_out(const cs_complex *from, int64_t count, cs_complex *to) {
    enum { STEP = sizeof(cs_floats) / sizeof(cs_complex) };
    const int64_t head = -(uintptr_t)to % sizeof(cs_floats) / sizeof(cs_complex);
    int64_t done = head;
    for (; done + STEP <= count; done += STEP)
        cs_stream_floats(to + done, cs_load_floats(from + done));
    cs_end_streaming();
    memcpy(to, from, head * sizeof *to);
    memcpy(to + done, from + done, (count - done) * sizeof *to);
}

cs_status CS_VARIANT(cs_filter_series)(cs_filter_kernel *kernel, const cs_complex *data,
                                       int32_t data_count, int32_t first_template,
                                       int32_t template_count, cs_complex *series) {
    const int64_t count = (int64_t)data_count * template_count,
                  length = kernel->transform.shape.length;
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures) schedule(dynamic, chunk_of(kernel, count))
    for (int64_t n = 0; n < count; n++) {
        const cs_queued_pair at = nth_pair(kernel, data_count, template_count, n);
        const int64_t place = (int64_t)at.row * template_count + at.templ;
        const cs_filter_scratch *scratch = &kernel->scratch[omp_get_thread_num()];
        failures +=
            CS_VARIANT(cs_transform_run)(&kernel->transform,
                                         pair_of(kernel, data, at.row, first_template + at.templ),
                                         scratch->work, scratch->series, scratch->loudest) != CS_OK;
        write_out(scratch->series, length, series + place * length);
    }
    return status_after(failures);
}

typedef struct {
    const cs_filter_kernel *kernel;
    const cs_peak_job *job;
    const cs_peak_list *list;
    int64_t survivors; /* of the batch */
    int failures;
} peak_run;

static void refine(peak_run *run, cs_queued_pair at) {
    const cs_filter_kernel *kernel = run->kernel;
    const cs_filter_scratch *scratch = &kernel->scratch[omp_get_thread_num()];
    const cs_pair pair = pair_of(kernel, run->job->data, at.row, at.templ);
    if (CS_VARIANT(cs_transform_run)(&kernel->transform, pair, scratch->work, scratch->series,
                                     scratch->loudest) != CS_OK) {
        __atomic_fetch_add(&run->failures, 1, __ATOMIC_RELAXED);
        return;
    }
    const cs_series series = {scratch->series, scratch->loudest, kernel->transform.segment};
    CS_VARIANT(cs_select_peaks)(run->job, at.row, at.templ, &series, run->list);
}

static void refine_all(peak_run *run) {
    const cs_peak_job *job = run->job;
    const int64_t count = (int64_t)job->data_count * job->template_count;
#pragma omp parallel for num_threads(run->kernel->pool.device->threads)                            \
    schedule(dynamic, chunk_of(run->kernel, count))
    for (int64_t n = 0; n < count; n++) {
        cs_queued_pair at = nth_pair(run->kernel, job->data_count, job->template_count, n);
        at.templ += job->first_template;
        refine(run, at);
    }
}

static void refine_queue(peak_run *run) {
    const int64_t count = CS_MIN(run->survivors, run->kernel->queue_capacity);
#pragma omp parallel for num_threads(run->kernel->pool.device->threads)                            \
    schedule(dynamic, chunk_of(run->kernel, count))
    for (int64_t n = 0; n < count; n++)
        refine(run, run->kernel->queue[n]);
    run->list->counts->overflowed += run->survivors - count;
    run->survivors = 0;
}

/* A survivor that the queue has no room for is refined at once. */
static void screen_tile(peak_run *run, int32_t first_row, int32_t first_template, int32_t end) {
    const cs_filter_kernel *kernel = run->kernel;
    cs_screen_tile *tile = kernel->scratch[omp_get_thread_num()].tile;
    CS_VARIANT(cs_screen_fill_tile)(kernel->screen, run->job, first_row, tile);
    for (int32_t templ = first_template; templ < end; templ++) {
        for (uint32_t rows = CS_VARIANT(cs_screen_survivors)(kernel->screen, tile, templ); rows;
             rows &= rows - 1) {
            const cs_queued_pair at = {first_row + __builtin_ctz(rows), templ};
            const int64_t slot = __atomic_fetch_add(&run->survivors, 1, __ATOMIC_RELAXED);
            if (slot < kernel->queue_capacity)
                kernel->queue[slot] = at;
            else
                refine(run, at);
        }
    }
    for (int stage = 0; stage < CS_MAX_SCREEN_STAGES; stage++) {
        __atomic_fetch_add(&run->list->counts->passed[stage], tile->passed[stage],
                           __ATOMIC_RELAXED);
        tile->passed[stage] = 0;
    }
}

/* A task is one tile of rows with a slice of the templates: all of them, if there are tiles enough.
 */
static cs_status screen_and_refine(peak_run *run) {
    const cs_peak_job *job = run->job;
    const int threads = run->kernel->pool.device->threads;
    const int64_t tiles = cs_divide_up(job->data_count, CS_TILE_ROWS);
    const int64_t tasks_wanted = TASKS_PER_THREAD * threads;
    const int64_t even = cs_divide_up(job->template_count, cs_divide_up(tasks_wanted, tiles));
    const int64_t slice =
        CS_MAX(CS_MIN(even, CS_BATCH_PAIRS / CS_TILE_ROWS / tasks_wanted), FEWEST_TASK_TEMPLATES);
    const int64_t tasks = tiles * cs_divide_up(job->template_count, slice);
    const int64_t batch = CS_BATCH_PAIRS / CS_TILE_ROWS / slice;
    for (int64_t first = 0; first < tasks; first += batch) {
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_SCREEN));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (int64_t task = first; task < CS_MIN(first + batch, tasks); task++) {
            const int64_t begin = task / tiles * slice;
            screen_tile(run, task % tiles * CS_TILE_ROWS, job->first_template + begin,
                        job->first_template + CS_MIN(begin + slice, job->template_count));
        }
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_REFINE));
        refine_queue(run);
    }
    return CS_OK;
}

cs_status CS_VARIANT(cs_filter_peaks)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_peak_list *list) {
    peak_run run = {.kernel = kernel, .job = job, .list = list};
    if (kernel->screen->cascade.stage_count > 0) {
        CS_TRY(screen_and_refine(&run));
    } else {
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_REFINE));
        refine_all(&run);
    }
    return status_after(run.failures);
}
