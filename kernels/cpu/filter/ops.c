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
    CS_TRY(CS_HOST_ARRAY(pool, kernel->queue, kernel->queue_capacity));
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

static cs_status create(cs_device *device, cs_filter_shape shape, const cs_filter_tuning *tuning,
                        cs_filter_kernel **created) {
    cs_filter_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return cs_fail(CS_FAILED, "out of memory");
    kernel->pool.device = device;
    kernel->queue_capacity = tuning->queue_capacity < 0
                                 ? CS_BATCH_PAIRS
                                 : CS_MIN(tuning->queue_capacity, CS_BATCH_PAIRS);
    const cs_status status = allocate(kernel, shape);
    if (status != CS_OK) {
        destroy(kernel);
        return status;
    }
    *created = kernel;
    return CS_OK;
}

static void profile_template(const cs_complex *spectrum, const float *noise_power, float gain,
                             int bins, float *restrict band_powers) {
    enum { PIECE = 256 };
    const int width = bins / CS_PROFILE_BANDS;
    memset(band_powers, 0, CS_PROFILE_BANDS * sizeof *band_powers);
    for (int first = 0; first < bins; first += PIECE) {
        float powers[PIECE];
        for (int k = 0; k < PIECE; k++)
            powers[k] = cs_power(cs_scale(spectrum[first + k], gain)) *
                        (noise_power ? noise_power[first + k] : 1);
        int count = PIECE;
        for (; count > 1 && count * width > PIECE; count /= 2)
#pragma omp simd
            for (int k = 0; k < count / 2; k++)
                powers[k] = powers[2 * k] + powers[2 * k + 1];
        for (int k = 0; k < count; k++)
            band_powers[first / width + k] += powers[k];
    }
}

static cs_status profile(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                         float *band_powers) {
    const int bins = kernel->transform.shape.bins;
#pragma omp parallel for num_threads(kernel->pool.device->threads)
    for (int64_t templ = 0; templ < templates->count; templ++)
        profile_template(templates->spectra + templ * bins, templates->noise_power,
                         templates->gains ? templates->gains[templ] : 1, bins,
                         band_powers + templ * CS_PROFILE_BANDS);
    return CS_OK;
}

static cs_status load(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                      const cs_cascade *cascade, const float *thresholds) {
    kernel->templates = *templates;
    return CS_VARIANT(cs_screen_load)(kernel->screen, kernel->transform.shape, templates, cascade,
                                      thresholds);
}

const struct cs_filter_ops CS_VARIANT(cs_cpu_filter_ops) = {
    menu, create, destroy, profile, load, CS_VARIANT(cs_filter_peaks), CS_VARIANT(cs_filter_series),
};
