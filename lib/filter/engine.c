#include "lib/filter/engine.h"

#include <math.h>
#include <stdlib.h>

#include "lib/screen/cascade.h"

enum { MIN_LENGTH = 256, MAX_LENGTH = 1 << 22 };

/* Under this SNR noise passes any screen, and under this budget the calibration is untested. */
static const double least_screened_snr = 4.5, least_budget = 1e-9;

struct cs_engine {
    cs_device *device;
    cs_engine_settings settings;
    cs_filter_kernel *kernel;
    cs_screen_menu menu;
    cs_screen_plan plan;
    int32_t template_count;
    cs_pool pool;
    cs_calibration *calibration; /* NULL: never a screen */
    float *device_powers, *host_powers, *thresholds;
    cs_screen_class *classes;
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

static cs_status prepare(cs_engine *engine) {
    cs_device *device = engine->device;
    const cs_engine_settings *settings = &engine->settings;
    device->filter->menu(device, settings->shape, &engine->menu);
    if (engine->menu.offer_count > 0 && settings->shape.bins >= CS_PROFILE_BANDS &&
        settings->false_dismissal >= least_budget &&
        settings->snr_threshold >= least_screened_snr && isfinite(settings->snr_threshold))
        CS_TRY(cs_calibration_create(&engine->pool, settings->snr_threshold,
                                     settings->false_dismissal, &engine->calibration));
    return device->filter->create(device, settings->shape, &settings->tuning, &engine->kernel);
}

cs_status cs_engine_create(cs_device *device, const cs_engine_settings *settings,
                           cs_engine **engine) {
    CS_TRY(check_settings(settings));
    cs_engine *created = calloc(1, sizeof *created);
    if (!created)
        return cs_fail(CS_FAILED, "out of memory");
    *created = (cs_engine){.device = device, .settings = *settings, .pool = {.device = device}};
    const cs_status status = prepare(created);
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

static cs_status plan_screen(cs_engine *engine, const cs_filter_templates *templates) {
    cs_device *device = engine->device;
    const size_t count = templates->count, bands = count * CS_PROFILE_BANDS;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&engine->pool, engine->device_powers, bands));
    CS_TRY(CS_POOL_ASSIGN(
        engine->host_powers,
        cs_pool_grow(&engine->pool, CS_POOL_MAPPED, engine->host_powers, bands, sizeof(float))));
    CS_TRY(CS_GROW_HOST_ARRAY(&engine->pool, engine->classes, count * CS_MAX_SCREEN_STAGES));
    CS_TRY(CS_GROW_HOST_ARRAY(&engine->pool, engine->thresholds, count * CS_MAX_SCREEN_STAGES));
    CS_TRY(device->filter->profile(engine->kernel, templates, engine->device_powers));
    CS_TRY(cs_download(device, engine->host_powers, engine->device_powers, bands * sizeof(float)));
    const cs_profile_set set = {engine->settings.shape, engine->host_powers,
                                templates->missing_power, templates->count};
    CS_TRY(cs_cascade_choose(engine->calibration, &engine->menu, &set, device->threads,
                             &engine->plan));
    return cs_cascade_thresholds(engine->calibration, &engine->plan, &set, device->threads,
                                 engine->classes, engine->thresholds);
}

cs_status cs_engine_load(cs_engine *engine, const cs_filter_templates *templates) {
    engine->template_count = 0;
    engine->plan = (cs_screen_plan){0};
    if (engine->calibration && templates->count > 0)
        CS_TRY(plan_screen(engine, templates));
    CS_TRY(engine->device->filter->load(engine->kernel, templates, &engine->plan.cascade,
                                        engine->thresholds));
    engine->template_count = templates->count;
    return CS_OK;
}

const cs_cascade *cs_engine_cascade(const cs_engine *engine) {
    return &engine->plan.cascade;
}

static cs_status check_range(const cs_engine *engine, int32_t first, int32_t count) {
    if (first < 0 || count < 0 || (int64_t)first + count > engine->template_count)
        return cs_fail(CS_BAD_INPUT, "%d templates from number %d were asked for; %d are loaded",
                       count, first, engine->template_count);
    return CS_OK;
}

cs_status cs_engine_peaks(cs_engine *engine, const cs_peak_job *job, const cs_peak_list *list) {
    CS_TRY(check_range(engine, job->first_template, job->template_count));
    const int32_t length = engine->settings.shape.length;
    if (job->lag_begin < 0 || job->lag_begin > job->lag_end || job->lag_end > length)
        return cs_fail(CS_BAD_INPUT, "lags %d to %d: the window must lie within 0 to %d",
                       job->lag_begin, job->lag_end, length);
    if (job->bin_size < 1)
        return cs_fail(CS_BAD_INPUT, "a bin size of %d: use at least 1", job->bin_size);
    if (job->data_count <= 0 || job->template_count == 0 || job->lag_begin == job->lag_end)
        return CS_OK;
    return engine->device->filter->peaks(engine->kernel, job, list);
}

cs_status cs_engine_series(cs_engine *engine, const cs_complex *data, int32_t data_count,
                           int32_t first_template, int32_t template_count, cs_complex *series) {
    CS_TRY(check_range(engine, first_template, template_count));
    if (data_count <= 0 || template_count == 0)
        return CS_OK;
    return engine->device->filter->series(engine->kernel, data, data_count, first_template,
                                          template_count, series);
}
