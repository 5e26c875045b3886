/* Shares a job's pairs among threads. */
#include <omp.h>

#include "kernels/cpu/filter/kernel.h"
#include "kernels/cpu/filter/select.h"

/* Without a screen, this much data stays in cache while the templates stream past. */
enum { RESIDENT_BYTES = 128 << 10, TASKS_PER_THREAD = 8, FEWEST_TASK_TEMPLATES = 128 };

/* Leaves the pair's series in the thread's scratch, which it returns; NULL on failure. */
static const cs_filter_scratch *transform(const cs_filter_kernel *kernel, const cs_complex *data,
                                          cs_pair pair) {
    const int64_t bins = kernel->transform.shape.bins;
    const cs_filter_templates *templates = &kernel->templates;
    const cs_pair_spectra spectra = {data + pair.row * bins, templates->spectra + pair.templ * bins,
                                     templates->gains ? templates->gains[pair.templ] : 1};
    const cs_filter_scratch *scratch = &kernel->scratch[omp_get_thread_num()];
    const cs_status status = CS_VARIANT(cs_transform_run)(
        &kernel->transform, spectra, scratch->work, scratch->series, scratch->loudest);
    return status == CS_OK ? scratch : NULL;
}

/* Messages stay in the thread that failed. */
static cs_status status_after(int failures) {
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan the filter's transform") : CS_OK;
}

static int64_t count_pairs(const cs_peak_job *job, const cs_pair_list *pairs) {
    if (!pairs)
        return (int64_t)job->data_count * job->template_count;
    return pairs->count ? *pairs->count : pairs->capacity;
}

/* Without a list, visits all pairs by bands of rows, and within a band by template. */
static cs_pair nth_pair(const cs_filter_kernel *kernel, const cs_peak_job *job,
                        const cs_pair_list *pairs, int64_t n) {
    if (pairs)
        return pairs->pairs[n];
    const int64_t row_bytes = kernel->transform.shape.bins * sizeof(cs_complex);
    const int64_t band_rows = CS_MAX(RESIDENT_BYTES / row_bytes, 1),
                  templates = job->template_count;
    const int64_t first = n / (band_rows * templates) * band_rows, within = n - first * templates;
    const int64_t height = CS_MIN(band_rows, job->data_count - first);
    return (cs_pair){first + within % height, job->first_template + within / height};
}

static int64_t own_place(const cs_peak_job *job, cs_pair pair) {
    return (int64_t)pair.row * job->template_count + pair.templ - job->first_template;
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

cs_status CS_VARIANT(cs_write_series)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *pairs, cs_complex *series) {
    const int64_t count = count_pairs(job, pairs), length = kernel->transform.shape.length;
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures) schedule(dynamic, chunk_of(kernel, count))
    for (int64_t n = 0; n < count; n++) {
        const cs_pair pair = nth_pair(kernel, job, pairs, n);
        if (pair.row < 0)
            continue;
        const cs_filter_scratch *result = transform(kernel, job->data, pair);
        if (result)
            write_out(result->series, length, series + (pairs ? n : own_place(job, pair)) * length);
        failures += !result;
    }
    return status_after(failures);
}

cs_status CS_VARIANT(cs_refine_pairs)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *pairs, const cs_peak_list *list) {
    CS_TRY(cs_stage_enter(job->clock, CS_STAGE_REFINE));
    const int64_t count = count_pairs(job, pairs);
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures) schedule(dynamic, chunk_of(kernel, count))
    for (int64_t n = 0; n < count; n++) {
        const cs_pair pair = nth_pair(kernel, job, pairs, n);
        if (pair.row < 0)
            continue;
        const cs_filter_scratch *result = transform(kernel, job->data, pair);
        failures += !result;
        if (!result)
            continue;
        const cs_series series = {result->series, result->loudest, kernel->transform.segment};
        CS_VARIANT(cs_select_peaks)(job, pair.row, pair.templ, &series, list);
    }
    list->counts->refined += count;
    return status_after(failures);
}

static void screen_tile(const cs_filter_kernel *kernel, const cs_peak_job *job, cs_pair corner,
                        int32_t end_template, const cs_pair_list *survivors,
                        cs_peak_counts *counts) {
    cs_screen_tile *tile = kernel->scratch[omp_get_thread_num()].tile;
    CS_VARIANT(cs_screen_fill_tile)(kernel->screen, job, corner.row, tile);
    for (int32_t templ = corner.templ; templ < end_template; templ++) {
        uint32_t rows = CS_VARIANT(cs_screen_survivors)(kernel->screen, tile, templ);
        for (; rows; rows &= rows - 1) {
            const cs_pair pair = {corner.row + __builtin_ctz(rows), templ};
            const int64_t place = survivors->count
                                      ? __atomic_fetch_add(survivors->count, 1, __ATOMIC_RELAXED)
                                      : own_place(job, pair);
            survivors->pairs[place] = pair;
        }
    }
    for (int stage = 0; stage < CS_MAX_SCREEN_STAGES; stage++) {
        __atomic_fetch_add(&counts->passed[stage], tile->passed[stage], __ATOMIC_RELAXED);
        tile->passed[stage] = 0;
    }
}

/* A task is one tile of rows with a slice of the templates: all, if there are tiles enough. */
cs_status CS_VARIANT(cs_screen_pairs)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *survivors, cs_peak_counts *counts) {
    CS_TRY(cs_stage_enter(job->clock, CS_STAGE_SCREEN));
    if (survivors->count)
        *survivors->count = 0;
    else
        memset(survivors->pairs, -1, survivors->capacity * sizeof(cs_pair));
    const int threads = kernel->pool.device->threads;
    const int64_t tiles = cs_divide_up(job->data_count, CS_TILE_ROWS);
    const int64_t slices_wanted = cs_divide_up(TASKS_PER_THREAD * threads, tiles);
    const int64_t slice =
        CS_MAX(cs_divide_up(job->template_count, slices_wanted), FEWEST_TASK_TEMPLATES);
    const int64_t tasks = tiles * cs_divide_up(job->template_count, slice);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t task = 0; task < tasks; task++) {
        const int64_t begin = task / tiles * slice;
        screen_tile(
            kernel, job, (cs_pair){task % tiles * CS_TILE_ROWS, job->first_template + begin},
            job->first_template + CS_MIN(begin + slice, job->template_count), survivors, counts);
    }
    return CS_OK;
}
