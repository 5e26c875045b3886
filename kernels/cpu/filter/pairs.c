/* Shares a job's pairs among threads. */
#include <omp.h>

#include "kernels/cpu/filter/kernel.h"
#include "kernels/cpu/filter/select.h"

/* Without a screen, this much data stays in cache while the templates stream past. */
enum { RESIDENT_BYTES = 128 << 10, TASKS_PER_THREAD = 8, FEWEST_TASK_TEMPLATES = 128 };

/* Leaves the pair's series in the thread's scratch, which it returns; NULL on failure. */
static const cs_filter_scratch *transform(const cs_filter_kernel *kernel, const cs_peak_job *job,
                                          cs_pair pair) {
    const int64_t bins = kernel->transform.shape.bins;
    const cs_filter_templates *templates = &kernel->templates;
    const cs_pair_spectra spectra = {job->data + pair.row * bins,
                                     templates->spectra + pair.templ * bins,
                                     cs_pair_gain(job, templates, pair)};
    const cs_filter_scratch *scratch = &kernel->scratch[omp_get_thread_num()];
    const cs_status status = CS_VARIANT(cs_transform_run)(
        &kernel->transform, spectra, scratch->work, scratch->series, scratch->loudest);
    return status == CS_OK ? scratch : NULL;
}

/* Messages stay in the thread that failed. */
static cs_status status_after(int failures) {
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan the filter's transform") : CS_OK;
}

static int64_t count_listed(const cs_pair_list *pairs) {
    return pairs->count ? *pairs->count : pairs->capacity;
}

/* Visits a rectangle by bands of rows, and within a band by template. */
static cs_pair nth_pair(const cs_filter_kernel *kernel, cs_rectangle area, int64_t n) {
    const int64_t row_bytes = kernel->transform.shape.bins * sizeof(cs_complex);
    const int64_t band_rows = CS_MAX(RESIDENT_BYTES / row_bytes, 1),
                  templates = area.template_count;
    const int64_t first = n / (band_rows * templates) * band_rows, within = n - first * templates;
    const int64_t height = CS_MIN(band_rows, area.row_count - first);
    return (cs_pair){area.first_row + first + within % height,
                     area.first_template + within / height};
}

static int64_t own_place(cs_rectangle area, cs_pair pair) {
    return (int64_t)(pair.row - area.first_row) * area.template_count + pair.templ -
           area.first_template;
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
    const int64_t count = pairs ? count_listed(pairs) : cs_pair_count(job);
    const int64_t length = kernel->transform.shape.length;
    const cs_rectangle whole = cs_rectangle_of(job, 0);
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures) schedule(dynamic, chunk_of(kernel, count))
    for (int64_t n = 0; n < count; n++) {
        const cs_pair pair = pairs ? pairs->pairs[n] : nth_pair(kernel, whole, n);
        if (pair.row < 0)
            continue;
        const cs_filter_scratch *result = transform(kernel, job, pair);
        if (result)
            write_out(result->series, length,
                      series + (pairs ? n : own_place(whole, pair)) * length);
        failures += !result;
    }
    return status_after(failures);
}

cs_status CS_VARIANT(cs_refine_pairs)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *pairs, const cs_peak_list *list) {
    CS_TRY(cs_stage_enter(job->clock, CS_STAGE_REFINE));
    const int64_t count = count_listed(pairs);
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures) schedule(dynamic, chunk_of(kernel, count))
    for (int64_t n = 0; n < count; n++) {
        const cs_pair pair = pairs->pairs[n];
        if (pair.row < 0)
            continue;
        const cs_filter_scratch *result = transform(kernel, job, pair);
        failures += !result;
        if (!result)
            continue;
        const cs_series series = {result->series, result->loudest, kernel->transform.segment};
        CS_VARIANT(cs_select_peaks)
        (job, pair, cs_pair_rule_of(job, &kernel->templates, pair), &series, list);
    }
    list->counts->refined += count;
    return status_after(failures);
}

/* One rectangle of a job that is being screened. */
typedef struct {
    const cs_filter_kernel *kernel;
    const cs_peak_job *job;
    cs_rectangle area;
    cs_pair_list survivors; /* if it has no count, from the rectangle's first place */
    int64_t tiles, slice;   /* a task is one tile of rows with a slice of the templates */
    int64_t first_task;
} screening;

static void list_if_it_counts(const screening *work, cs_pair pair) {
    const cs_pair_rule rule = cs_pair_rule_of(work->job, &work->kernel->templates, pair);
    if (rule.begin >= rule.end)
        return;
    int32_t *count = work->survivors.count;
    const int64_t place =
        count ? __atomic_fetch_add(count, 1, __ATOMIC_RELAXED) : own_place(work->area, pair);
    work->survivors.pairs[place] = pair;
}

static void run_task(const screening *work, int64_t task, cs_peak_counts *counts) {
    const cs_screen *screen = work->kernel->screen;
    const cs_rectangle area = work->area;
    const int32_t row = task % work->tiles * CS_TILE_ROWS, begin = task / work->tiles * work->slice;
    const int32_t end = CS_MIN(begin + work->slice, area.template_count);
    cs_screen_tile *tile = work->kernel->scratch[omp_get_thread_num()].tile;
    CS_VARIANT(cs_screen_fill_tile)
    (screen, work->job, area.first_row + row, CS_MIN(CS_TILE_ROWS, area.row_count - row), tile);
    for (int32_t templ = area.first_template + begin; templ < area.first_template + end; templ++)
        for (uint32_t rows = CS_VARIANT(cs_screen_survivors)(screen, tile, templ); rows;
             rows &= rows - 1)
            list_if_it_counts(work, (cs_pair){area.first_row + row + __builtin_ctz(rows), templ});
    for (int stage = 0; stage < CS_MAX_SCREEN_STAGES; stage++) {
        __atomic_fetch_add(&counts->passed[stage], tile->passed[stage], __ATOMIC_RELAXED);
        tile->passed[stage] = 0;
    }
}

/* Templates are sliced only where the tiles are too few to share among the threads. */
static void run_tasks(screening *works, int count, cs_peak_counts *counts) {
    const int threads = works->kernel->pool.device->threads;
    int64_t tile_templates = 0, tasks = 0;
    for (screening *work = works; work < works + count; work++) {
        work->tiles = cs_divide_up(work->area.row_count, CS_TILE_ROWS);
        tile_templates += work->tiles * work->area.template_count;
    }
    const int64_t wanted = threads > 1 ? TASKS_PER_THREAD * threads : 1;
    for (screening *work = works; work < works + count; work++) {
        work->slice = CS_MAX(cs_divide_up(tile_templates, wanted), FEWEST_TASK_TEMPLATES);
        work->first_task = tasks;
        tasks += work->tiles * cs_divide_up(work->area.template_count, work->slice);
    }
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t task = 0; task < tasks; task++) {
        const screening *work = works + count - 1;
        while (work->first_task > task)
            work--;
        run_task(work, task - work->first_task, counts);
    }
}

cs_status CS_VARIANT(cs_screen_pairs)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *survivors, cs_peak_counts *counts) {
    const bool screened = kernel->screen->cascade.stage_count > 0;
    const int count = cs_rectangle_count(job);
    CS_TRY(cs_stage_enter(job->clock, screened ? CS_STAGE_SCREEN : CS_STAGE_REFINE));
    if (survivors->count)
        *survivors->count = 0;
    else
        memset(survivors->pairs, -1, survivors->capacity * sizeof(cs_pair));
    screening works[CS_BATCH_RECTANGLES];
    cs_pair_list rest = *survivors;
    for (int i = 0; i < count; i++) {
        const cs_rectangle area = cs_rectangle_of(job, i);
        const int64_t pairs = (int64_t)area.row_count * area.template_count;
        works[i] = (screening){.kernel = kernel, .job = job, .area = area, .survivors = rest};
        rest.pairs += rest.count ? 0 : pairs;
        for (int64_t n = 0; !screened && n < pairs; n++)
            list_if_it_counts(&works[i], nth_pair(kernel, area, n));
    }
    if (screened && count > 0)
        run_tasks(works, count, counts);
    return CS_OK;
}
