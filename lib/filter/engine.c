#include "lib/filter/engine.h"

#include <stdlib.h>

enum { MIN_LENGTH = 256, MAX_LENGTH = 1 << 22 };

struct cs_engine {
    cs_device *device;
    cs_engine_settings settings;
    cs_filter_kernel *kernel;
    cs_cascade cascade;
    int32_t template_count;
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

cs_status cs_engine_create(cs_device *device, const cs_engine_settings *settings,
                           cs_engine **engine) {
    CS_TRY(check_settings(settings));
    cs_engine *created = calloc(1, sizeof *created);
    if (!created)
        return cs_fail(CS_FAILED, "out of memory");
    *created = (cs_engine){.device = device, .settings = *settings};
    const cs_status status =
        device->filter->create(device, settings->shape, &settings->tuning, &created->kernel);
    if (status != CS_OK) {
        free(created);
        return status;
    }
    *engine = created;
    return CS_OK;
}

void cs_engine_destroy(cs_engine *engine) {
    if (engine)
        engine->device->filter->destroy(engine->kernel);
    free(engine);
}

cs_status cs_engine_load(cs_engine *engine, const cs_filter_templates *templates) {
    engine->template_count = 0;
    CS_TRY(engine->device->filter->load(engine->kernel, templates, &engine->cascade, NULL));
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
