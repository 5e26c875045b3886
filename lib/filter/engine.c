#include "lib/filter/engine.h"

#include <stdlib.h>

enum { MIN_LENGTH = 256, MAX_LENGTH = 1 << 22 };

/* A batch's survivors, and its rows as the screen packs them, each take a small share of memory. */
enum { MEMORY_SHARES = 16, PACKED_ROW_BYTES = 16384, ROW_MULTIPLE = 32 };
enum { GPU_BATCH_PAIRS = 1 << 24, CPU_BATCH_PAIRS = 1 << 20, BATCH_ROWS = 1 << 15 };

struct cs_engine {
    cs_device *device;
    cs_filter_shape shape;
    cs_filter_kernel *kernel;
    cs_pool pool;
    cs_screen_planner *planner; /* NULL: never a screen */
    cs_cascade cascade;
    int32_t template_count, least_lags;
    cs_pair_list survivors;
};

static cs_status check_settings(const cs_engine_settings *settings) {
    const cs_filter_shape shape = settings->shape;
    if (shape.length < MIN_LENGTH || shape.length > MAX_LENGTH || shape.length & (shape.length - 1))
        return cs_fail(CS_BAD_INPUT, "a segment of %d points: use a power of two from %d to %d",
                       shape.length, MIN_LENGTH, MAX_LENGTH);
    if (shape.bins != shape.length && shape.bins != shape.length / 2)
        return cs_fail(CS_BAD_INPUT, "rows of %d bins: a transform of %d points takes all or half",
                       shape.bins, shape.length);
    if (!(settings->false_dismissal >= 0 && settings->false_dismissal < 1))
        return cs_fail(CS_BAD_INPUT, "a false-dismissal budget of %g: use 0 or a share below 1",
                       settings->false_dismissal);
    return CS_OK;
}

static cs_status prepare(cs_engine *engine, const cs_engine_settings *settings) {
    CS_TRY(cs_screen_planner_create(&engine->pool, settings, &engine->planner));
    CS_TRY(CS_DEVICE_ARRAY(&engine->pool, engine->survivors.count, 1));
    return engine->device->filter->create(engine->device, settings->shape, &engine->kernel);
}

cs_status cs_engine_create(cs_device *device, const cs_engine_settings *settings,
                           cs_engine **engine) {
    CS_TRY(check_settings(settings));
    cs_engine *created = calloc(1, sizeof *created);
    if (!created)
        return cs_fail(CS_FAILED, "out of memory");
    *created = (cs_engine){.device = device,
                           .shape = settings->shape,
                           .least_lags = settings->least_lags,
                           .pool = {.device = device}};
    const cs_status status = prepare(created, settings);
    if (status != CS_OK) {
        cs_engine_destroy(created);
        return status;
    }
    *engine = created;
    return CS_OK;
}

void cs_engine_destroy(cs_engine *engine) {
    if (!engine)
        return;
    if (engine->kernel)
        engine->device->filter->destroy(engine->kernel);
    cs_pool_release(&engine->pool);
    free(engine);
}

cs_status cs_engine_load(cs_engine *engine, const cs_filter_templates *templates) {
    engine->template_count = 0;
    engine->cascade = (cs_cascade){0};
    const float *thresholds = NULL;
    if (engine->planner && templates->count > 0)
        CS_TRY(cs_screen_planner_run(engine->planner, templates, &engine->cascade, &thresholds));
    CS_TRY(engine->device->filter->load(engine->kernel, templates, &engine->cascade, thresholds));
    engine->template_count = templates->count;
    return CS_OK;
}

const cs_cascade *cs_engine_cascade(const cs_engine *engine) {
    return &engine->cascade;
}

static cs_status check_range(const cs_engine *engine, int32_t first, int32_t count) {
    if (first < 0 || count < 0 || (int64_t)first + count > engine->template_count)
        return cs_fail(CS_BAD_INPUT, "%d templates from number %d were asked for; %d are loaded",
                       count, first, engine->template_count);
    return CS_OK;
}

static cs_status check_rectangles(const cs_engine *engine, const cs_peak_job *job) {
    for (int32_t i = 0; i < cs_rectangle_count(job); i++) {
        const cs_rectangle area = cs_rectangle_of(job, i);
        CS_TRY(check_range(engine, area.first_template, area.template_count));
        if (area.first_row < 0 || area.row_count < 0 ||
            (int64_t)area.first_row + area.row_count > job->data_count)
            return cs_fail(CS_BAD_INPUT, "%d rows from number %d were asked for; the job has %d",
                           area.row_count, area.first_row, job->data_count);
    }
    return CS_OK;
}

static cs_status check_rules(const cs_engine *engine, const cs_peak_job *job) {
    if (job->lag_begin < 0 || job->lag_begin > job->lag_end || job->lag_end > engine->shape.length)
        return cs_fail(CS_BAD_INPUT, "lags %d to %d: the window must lie within 0 to %d",
                       job->lag_begin, job->lag_end, engine->shape.length);
    if (job->bin_size < 1)
        return cs_fail(CS_BAD_INPUT, "a bin size of %d: use at least 1", job->bin_size);
    return CS_OK;
}

static cs_status reserve_survivors(cs_engine *engine, int32_t pairs) {
    cs_pair_list *list = &engine->survivors;
    int32_t room = 1;
    while (room < pairs)
        room *= 2;
    list->capacity = pairs;
    return CS_GROW_DEVICE_ARRAY(&engine->pool, list->pairs, room);
}

/* Rectangles that wait to run together. The list of survivors has room for all their pairs, so it
 * cannot overflow. */
typedef struct {
    cs_peak_job job;
    cs_rectangle rectangles[CS_BATCH_RECTANGLES];
    int64_t rows, pairs, most_rows, most_pairs;
} batch;

static cs_status run_batch(cs_engine *engine, batch *waiting, const cs_peak_list *list) {
    if (waiting->pairs == 0)
        return CS_OK;
    const struct cs_filter_ops *ops = engine->device->filter;
    CS_TRY(reserve_survivors(engine, (int32_t)waiting->pairs));
    CS_TRY(ops->screen(engine->kernel, &waiting->job, &engine->survivors, list->counts));
    CS_TRY(ops->refine(engine->kernel, &waiting->job, &engine->survivors, list));
    waiting->rows = waiting->pairs = waiting->job.rectangle_count = 0;
    return CS_OK;
}

static cs_status add_piece(cs_engine *engine, batch *waiting, cs_rectangle piece,
                           const cs_peak_list *list) {
    const int64_t pairs = (int64_t)piece.row_count * piece.template_count;
    if (waiting->job.rectangle_count == CS_BATCH_RECTANGLES ||
        waiting->rows + piece.row_count > waiting->most_rows ||
        waiting->pairs + pairs > waiting->most_pairs)
        CS_TRY(run_batch(engine, waiting, list));
    waiting->rectangles[waiting->job.rectangle_count++] = piece;
    waiting->rows += piece.row_count;
    waiting->pairs += pairs;
    return CS_OK;
}

static cs_status add_rectangle(cs_engine *engine, batch *waiting, cs_rectangle area,
                               const cs_peak_list *list) {
    const int64_t templates =
        CS_MAX(1, CS_MIN(area.template_count, waiting->most_pairs / ROW_MULTIPLE));
    const int64_t most_rows = CS_MIN(waiting->most_rows, waiting->most_pairs / templates);
    const int64_t rows = CS_MAX(1, most_rows / ROW_MULTIPLE) * ROW_MULTIPLE;
    for (int64_t templ = 0; templ < area.template_count; templ += templates)
        for (int64_t row = 0; row < area.row_count; row += rows) {
            const cs_rectangle piece = {area.first_row + row, CS_MIN(rows, area.row_count - row),
                                        area.first_template + templ,
                                        CS_MIN(templates, area.template_count - templ)};
            CS_TRY(add_piece(engine, waiting, piece, list));
        }
    return CS_OK;
}

cs_status cs_engine_peaks(cs_engine *engine, const cs_peak_job *job, const cs_peak_list *list) {
    CS_TRY(check_rectangles(engine, job));
    CS_TRY(check_rules(engine, job));
    if (job->lag_end - job->lag_begin < engine->least_lags)
        return cs_fail(CS_BAD_INPUT, "a window of %d lags: the screen was planned for at least %d",
                       job->lag_end - job->lag_begin, engine->least_lags);
    if (job->lag_begin == job->lag_end)
        return CS_OK;
    const int64_t bytes = (int64_t)(engine->device->memory_limit / MEMORY_SHARES);
    const bool gpu = engine->device->kind == CS_DEVICE_GPU;
    batch waiting = {.job = *job,
                     .most_rows = CS_MIN(BATCH_ROWS, bytes / PACKED_ROW_BYTES),
                     .most_pairs = CS_MIN(gpu ? GPU_BATCH_PAIRS : CPU_BATCH_PAIRS,
                                          bytes / (int64_t)sizeof(cs_pair))};
    waiting.job.rectangles = waiting.rectangles;
    waiting.job.rectangle_count = 0;
    for (int32_t i = 0; i < cs_rectangle_count(job); i++)
        CS_TRY(add_rectangle(engine, &waiting, cs_rectangle_of(job, i), list));
    return run_batch(engine, &waiting, list);
}

cs_status cs_engine_refine(cs_engine *engine, const cs_peak_job *job, const cs_pair_list *pairs,
                           const cs_peak_list *list) {
    CS_TRY(check_rules(engine, job));
    if (job->lag_begin == job->lag_end)
        return CS_OK;
    return engine->device->filter->refine(engine->kernel, job, pairs, list);
}

cs_status cs_engine_pair_series(cs_engine *engine, const cs_complex *data,
                                const cs_pair_list *pairs, cs_complex *series) {
    return engine->device->filter->series(engine->kernel, &(cs_peak_job){.data = data}, pairs,
                                          series);
}

cs_status cs_engine_series(cs_engine *engine, const cs_complex *data, int32_t data_count,
                           int32_t first_template, int32_t template_count, cs_complex *series) {
    CS_TRY(check_range(engine, first_template, template_count));
    if (data_count <= 0 || template_count == 0)
        return CS_OK;
    const cs_peak_job job = {.data = data,
                             .data_count = data_count,
                             .first_template = first_template,
                             .template_count = template_count};
    return engine->device->filter->series(engine->kernel, &job, NULL, series);
}
