#include <stdlib.h>

#include "kernels/cpu/filter/kernel.h"

static void menu(const cs_device *device, cs_filter_shape shape, cs_screen_menu *offers) {
    (void)device;
    const float ns_per_lag = CS_VECTOR_BYTES == 64 ? 1 : CS_VECTOR_BYTES == 32 ? 1.35F : 3;
    *offers = (cs_screen_menu){.refine_all_ns = ns_per_lag * shape.length,
                               .refine_queued_ns = 1.2F * ns_per_lag * shape.length};
    CS_VARIANT(cs_screen_offer)(shape, offers);
}

static void destroy(cs_filter_kernel *kernel) {
    if (!kernel)
        return;
    if (kernel->screen)
        cs_pool_release(&kernel->screen->pool);
    cs_pool_release(&kernel->pool);
    free(kernel);
}

static cs_status allocate(cs_filter_kernel *kernel, cs_filter_shape shape) {
    cs_pool *pool = &kernel->pool;
    CS_TRY(CS_VARIANT(cs_transform_prepare)(pool, shape, &kernel->transform));
    CS_TRY(CS_HOST_ARRAY(pool, kernel->screen, 1));
    kernel->screen->pool.device = pool->device;

    CS_TRY(CS_HOST_ARRAY(pool, kernel->scratch, pool->device->threads));
    for (int thread = 0; thread < pool->device->threads; thread++) {
        cs_filter_scratch *scratch = &kernel->scratch[thread];
        CS_TRY(CS_DEVICE_ARRAY(pool, scratch->work, kernel->transform.work_bytes));
        CS_TRY(CS_DEVICE_ARRAY(pool, scratch->series, shape.length));
        CS_TRY(CS_HOST_ARRAY(pool, scratch->loudest, shape.length / kernel->transform.segment));
        CS_TRY(CS_HOST_ARRAY(pool, scratch->tile, 1));
    }
    return CS_OK;
}

static cs_status create(cs_device *device, cs_filter_shape shape, cs_filter_kernel **created) {
    cs_filter_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return cs_fail(CS_FAILED, "out of memory");
    kernel->pool.device = device;
    const cs_status status = allocate(kernel, shape);
    if (status != CS_OK) {
        destroy(kernel);
        return status;
    }
    *created = kernel;
    return CS_OK;
}

static cs_status load(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                      const cs_cascade *cascade, const float *thresholds) {
    kernel->templates = *templates;
    return CS_VARIANT(cs_screen_load)(kernel->screen, kernel->transform.shape, templates, cascade,
                                      thresholds);
}

static cs_status send_peaks(cs_device *device, const cs_peak_list *list, const cs_peak_list *host,
                            cs_peak_counts *spare) {
    (void)device;
    *spare = (cs_peak_counts){0};
    const unsigned long long found = list->counts->found;
    *host->counts = *list->counts;
    if (found > 0 && found <= (unsigned long long)host->capacity)
        memcpy(host->peaks, list->peaks, found * sizeof(cs_peak));
    return CS_OK;
}

const struct cs_filter_ops CS_VARIANT(cs_cpu_filter_ops) = {
    .menu = menu,
    .scale_rows = CS_VARIANT(cs_scale_rows),
    .profile = CS_VARIANT(cs_profile_templates),
    .set_thresholds = CS_VARIANT(cs_set_all_thresholds),
    .create = create,
    .destroy = destroy,
    .load = load,
    .screen = CS_VARIANT(cs_screen_pairs),
    .refine = CS_VARIANT(cs_refine_pairs),
    .series = CS_VARIANT(cs_write_series),
    .send_peaks = send_peaks,
};
