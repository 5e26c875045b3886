#include "lib/filter/filter_plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/filter/peak_reader.h"
#include "lib/filter/row_batch.h"

/* Each of the templates, the data and the results takes at most this much of the device, or an
 * eighth of its memory. The screen is planned for each batch of templates, so where memory is not
 * short, batches must not depend on it. */
enum { BATCH_BYTES = 256 << 20, MEMORY_SHARES = 8, NOT_LOADED = -1 };

struct cs_filter_plan {
    cs_pool pool;
    chirpsieve_options options;
    cs_stage_clock *clock;
    cs_engine *engine;
    cs_spectra template_source;
    int64_t template_count, batch_rows;
    int64_t loaded; /* the first template of the batch in the engine */
    cs_row_batch templates, data;
    cs_peak_reader reader;
    chirpsieve_peak *peaks;
    int64_t peak_count, refined;
    cs_complex *series;
};

/* One call, and where its series go. */
typedef struct {
    cs_pair_block whole;
    cs_complex *series;
    bool series_on_device;
} execution;

static cs_status check_options(const chirpsieve_options *options) {
    const int64_t length = options->length;
    if ((unsigned)options->mode > CHIRPSIEVE_HIERARCHICAL)
        return cs_fail(CS_BAD_INPUT, "mode %d is not full, peak or hierarchical", options->mode);
    if (length < 256 || length > 1 << 22 || (length & (length - 1)))
        return cs_fail(CS_BAD_INPUT,
                       "rows of %" PRId64 " points: use a power of two from 256 to %d", length,
                       1 << 22);
    if (!(options->noise_sigma >= 1e-30 && options->noise_sigma <= 1e30))
        return cs_fail(CS_BAD_INPUT, "a noise sigma of %g: use 1e-30 to 1e30",
                       options->noise_sigma);
    if (!(options->snr_threshold >= 0 && options->snr_threshold <= 1e18))
        return cs_fail(CS_BAD_INPUT, "an SNR threshold of %g: use 0 to 1e18",
                       options->snr_threshold);
    if (options->lag_begin < 0 || options->lag_begin >= options->lag_end ||
        options->lag_end > length)
        return cs_fail(CS_BAD_INPUT,
                       "the lag window from %" PRId64 " to before %" PRId64
                       " must hold a lag, and lie within 0 to %" PRId64,
                       options->lag_begin, options->lag_end, length);
    if (options->bin_size < 0)
        return cs_fail(CS_BAD_INPUT, "a bin size of %" PRId64 ": use 0 or more", options->bin_size);
    return CS_OK;
}

cs_status cs_filter_plan_create(cs_device *device, const chirpsieve_options *options,
                                cs_spectra templates, int64_t template_count, cs_stage_clock *clock,
                                cs_filter_plan **plan) {
    cs_filter_plan *made = *plan = calloc(1, sizeof *made);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    *made = (cs_filter_plan){.pool = {.device = device},
                             .options = *options,
                             .clock = clock,
                             .template_source = templates,
                             .template_count = template_count,
                             .loaded = NOT_LOADED};
    if (options->lag_end == 0)
        made->options.lag_end = options->length;
    if (options->bin_size == 0 || options->bin_size > options->length)
        made->options.bin_size = options->length;
    CS_TRY(check_options(&made->options));
    const int32_t length = (int32_t)options->length;
    const int64_t bytes = CS_MIN(BATCH_BYTES, device->memory_limit / MEMORY_SHARES);
    made->batch_rows = CS_MAX(1, bytes / (length * (int64_t)sizeof(cs_complex)));
    /* The engine works in units of the noise, so that no scale can overflow a square. */
    const float factor = options->mode == CHIRPSIEVE_FULL ? 1 : (float)(1 / options->noise_sigma);
    made->data = (cs_row_batch){&made->pool, clock, length, .factor = factor};
    made->templates = (cs_row_batch){&made->pool, clock, length, .factor = 1, .unit_norm = true};
    made->reader = (cs_peak_reader){.pool = &made->pool,
                                    .most = CS_MAX(length, bytes / (int64_t)sizeof(cs_peak))};
    const cs_engine_settings settings = {
        .shape = {length, length},
        .snr_threshold = options->snr_threshold,
        .false_dismissal = options->mode == CHIRPSIEVE_HIERARCHICAL ? options->false_dismissal : 0,
        .least_lags = (int32_t)(made->options.lag_end - made->options.lag_begin)};
    return cs_engine_create(device, &settings, &made->engine);
}

void cs_filter_plan_destroy(cs_filter_plan *plan) {
    if (!plan)
        return;
    cs_engine_destroy(plan->engine);
    cs_pool_release(&plan->pool);
    free(plan);
}

static cs_status load_templates(cs_filter_plan *plan, int64_t first) {
    if (plan->loaded == first)
        return CS_OK;
    plan->loaded = NOT_LOADED;
    const cs_rows rows = {first, CS_MIN(plan->batch_rows, plan->template_count - first)};
    CS_TRY(cs_row_batch_load(&plan->templates, &plan->template_source, rows));
    CS_TRY(cs_engine_load(plan->engine, &(cs_filter_templates){.spectra = plan->templates.resident,
                                                               .count = (int32_t)rows.count}));
    plan->loaded = first;
    return CS_OK;
}

cs_status cs_filter_plan_warm(cs_filter_plan *plan) {
    /* Backwards, so that the batch that is needed first stays loaded. */
    for (int64_t batch = cs_divide_up(plan->template_count, plan->batch_rows); batch-- > 0;)
        CS_TRY(load_templates(plan, batch * plan->batch_rows));
    return cs_device_wait(plan->pool.device);
}

/* The resident rows and some of the loaded templates. Its items are its pairs, row by row. */
typedef struct {
    cs_filter_plan *plan;
    cs_pair_block block;
} resident_block;

static cs_status find_in_pairs(void *context, int64_t begin, int64_t end,
                               const cs_peak_list *list) {
    const resident_block *work = context;
    const cs_filter_plan *plan = work->plan;
    const chirpsieve_options *options = &plan->options;
    const cs_rows templates = work->block.templates;
    while (begin < end) {
        const int64_t row = begin / templates.count, skipped = begin % templates.count;
        const int64_t width = CS_MIN(templates.count - skipped, end - begin);
        const int64_t rows = width == templates.count ? (end - begin) / width : 1;
        const cs_peak_job job = {.data = plan->data.resident + row * options->length,
                                 .data_count = (int32_t)rows,
                                 .data_base = (int32_t)row,
                                 .first_template =
                                     (int32_t)(templates.first - plan->loaded + skipped),
                                 .template_count = (int32_t)width,
                                 .lag_begin = (int32_t)options->lag_begin,
                                 .lag_end = (int32_t)options->lag_end,
                                 .bin_size = (int32_t)options->bin_size,
                                 .threshold = (float)options->snr_threshold,
                                 .clock = plan->clock};
        CS_TRY(cs_engine_peaks(plan->engine, &job, list));
        begin += rows * width;
    }
    return cs_stage_enter(plan->clock, CS_STAGE_GATHER);
}

static cs_status keep_peaks(void *context, const cs_peak_reader *reader) {
    const resident_block *work = context;
    cs_filter_plan *plan = work->plan;
    const int64_t found = (int64_t)reader->counts->found;
    const double sigma = plan->options.noise_sigma;
    plan->refined += (int64_t)reader->counts->refined;
    CS_TRY(CS_GROW_HOST_ARRAY(&plan->pool, plan->peaks, plan->peak_count + found));
    for (const cs_peak *peak = reader->peaks; peak < reader->peaks + found; peak++)
        plan->peaks[plan->peak_count++] =
            (chirpsieve_peak){work->block.data.first + peak->data, plan->loaded + peak->templ,
                              plan->options.lag_begin + peak->position,
                              (float)(peak->value.re * sigma), (float)(peak->value.im * sigma)};
    return CS_OK;
}

static cs_status find_peaks(cs_filter_plan *plan, cs_pair_block block) {
    const cs_peak_source source = {find_in_pairs, keep_peaks, &(resident_block){plan, block}};
    return cs_peak_reader_collect(&plan->reader, &source, 0,
                                  block.data.count * block.templates.count);
}

static cs_status write_series(cs_filter_plan *plan, const execution *call, cs_pair_block block) {
    cs_device *device = plan->pool.device;
    const int64_t length = plan->options.length, templates = block.templates.count;
    const bool in_place = call->series_on_device || device->kind == CS_DEVICE_CPU;
    /* Several rows can go at once only if their series lie together in the result. */
    const int64_t step = templates < call->whole.templates.count ? 1
                         : in_place                              ? block.data.count
                                    : CS_MIN(block.data.count, plan->batch_rows / templates);
    if (!in_place)
        CS_TRY(CS_GROW_DEVICE_ARRAY(&plan->pool, plan->series, step * templates * length));
    for (int64_t row = 0; row < block.data.count; row += step) {
        const int64_t rows = CS_MIN(step, block.data.count - row);
        const int64_t pair =
            (block.data.first + row - call->whole.data.first) * call->whole.templates.count +
            block.templates.first - call->whole.templates.first;
        cs_complex *result = call->series + pair * length;
        CS_TRY(cs_stage_enter(plan->clock, CS_STAGE_REFINE));
        CS_TRY(cs_engine_series(plan->engine, plan->data.resident + row * length, (int32_t)rows,
                                (int32_t)(block.templates.first - plan->loaded), (int32_t)templates,
                                in_place ? result : plan->series));
        CS_TRY(cs_stage_enter(plan->clock, CS_STAGE_GATHER));
        if (!in_place)
            CS_TRY(cs_download(device, result, plan->series,
                               rows * templates * length * sizeof(cs_complex)));
    }
    return CS_OK;
}

static cs_status execute(cs_filter_plan *plan, const cs_spectra *data, const execution *call) {
    const cs_pair_block whole = call->whole;
    const int64_t template_end = whole.templates.first + whole.templates.count;
    const int64_t data_end = whole.data.first + whole.data.count, step = plan->batch_rows;
    for (int64_t templ = whole.templates.first; templ < template_end;) {
        CS_TRY(load_templates(plan, templ - templ % step));
        const cs_rows templates = {templ, CS_MIN(plan->loaded + step, template_end) - templ};
        for (int64_t row = whole.data.first; row < data_end; row += step) {
            const cs_pair_block block = {{row, CS_MIN(step, data_end - row)}, templates};
            if (templ == whole.templates.first || whole.data.count > step)
                CS_TRY(cs_row_batch_load(&plan->data, data, block.data));
            CS_TRY(call->series ? write_series(plan, call, block) : find_peaks(plan, block));
        }
        templ += templates.count;
    }
    return cs_device_wait(plan->pool.device);
}

static int by_pair_and_lag(const void *left, const void *right) {
    const chirpsieve_peak *a = left, *b = right;
    const int64_t order = a->data_index != b->data_index ? a->data_index - b->data_index
                          : a->template_index != b->template_index
                              ? a->template_index - b->template_index
                              : a->lag - b->lag;
    return (order > 0) - (order < 0);
}

cs_status cs_filter_plan_peaks(cs_filter_plan *plan, const cs_spectra *data, cs_pair_block block,
                               const chirpsieve_peak **peaks, int64_t *count) {
    if (plan->options.mode == CHIRPSIEVE_FULL)
        return cs_fail(CS_BAD_INPUT, "a plan in full mode gives series, not peaks");
    plan->peak_count = plan->refined = 0;
    CS_TRY(execute(plan, data, &(execution){.whole = block}));
    if (plan->peak_count > 0)
        qsort(plan->peaks, plan->peak_count, sizeof *plan->peaks, by_pair_and_lag);
    *peaks = plan->peaks;
    *count = plan->peak_count;
    return CS_OK;
}

int64_t cs_filter_plan_refined(const cs_filter_plan *plan) {
    return plan->refined;
}

cs_status cs_filter_plan_series(cs_filter_plan *plan, const cs_spectra *data, cs_pair_block block,
                                cs_complex *series, bool series_on_device) {
    if (plan->options.mode != CHIRPSIEVE_FULL)
        return cs_fail(CS_BAD_INPUT, "only a plan in full mode gives series");
    return execute(plan, data, &(execution){block, series, series_on_device});
}
