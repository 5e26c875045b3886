#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/filter/kernel.h"

static void menu(const cs_device *device, cs_filter_shape shape, cs_gate_menu *offers) {
    (void)device;
    *offers = (cs_gate_menu){.refine_all_ns = shape.length, .refine_queued_ns = shape.length};
}

static void destroy(cs_filter_kernel *kernel) {
    if (kernel)
        cs_pool_release(&kernel->pool);
    free(kernel);
}

static cs_status create(cs_device *device, cs_filter_shape shape, const cs_filter_tuning *tuning,
                        cs_filter_kernel **created) {
    (void)tuning;
    cs_filter_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return cs_fail(CS_FAILED, "out of memory");
    *kernel = (cs_filter_kernel){.pool = {.device = device}, .shape = shape};
    const cs_status status =
        CS_DEVICE_ARRAY(&kernel->pool, kernel->scratch, 2 * (size_t)shape.length * device->threads);
    if (status != CS_OK) {
        destroy(kernel);
        return status;
    }
    *created = kernel;
    return CS_OK;
}

static cs_status profile(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                         float *band_powers) {
    const int bins = kernel->shape.bins, width = bins / CS_PROFILE_BANDS;
#pragma omp parallel for num_threads(kernel->pool.device->threads)
    for (int64_t templ = 0; templ < templates->count; templ++) {
        const cs_complex *spectrum = templates->spectra + templ * bins;
        const double gain = templates->gains ? templates->gains[templ] : 1;
        for (int band = 0; band < CS_PROFILE_BANDS; band++) {
            double sum = 0;
            for (int k = band * width; k < (band + 1) * width; k++)
                sum += (double)cs_power(spectrum[k]) *
                       (templates->noise_power ? templates->noise_power[k] : 1);
            band_powers[templ * CS_PROFILE_BANDS + band] = (float)(sum * gain * gain);
        }
    }
    return CS_OK;
}

static cs_status load(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                      const cs_cascade *cascade, const float *thresholds) {
    (void)cascade;
    (void)thresholds;
    kernel->templates = *templates;
    return CS_OK;
}

static cs_status correlate(const cs_filter_kernel *kernel, const cs_complex *data, int64_t templ,
                           cs_complex *product, cs_complex *series) {
    const cs_filter_shape shape = kernel->shape;
    const cs_complex *spectrum = kernel->templates.spectra + templ * shape.bins;
    const float gain = kernel->templates.gains ? kernel->templates.gains[templ] : 1;
    for (int k = 0; k < shape.bins; k++)
        product[k] = cs_multiply_conjugate(data[k], cs_scale(spectrum[k], gain));
    memset(product + shape.bins, 0, (shape.length - shape.bins) * sizeof *product);
    return cs_cpu_fft_row(CS_FFT_INVERSE, shape.length, product, series);
}

static cs_status peaks(cs_filter_kernel *kernel, const cs_peak_job *job, const cs_peak_list *list) {
    CS_TRY(cs_stage_enter(job->clock, CS_STAGE_REFINE));
    const cs_filter_shape shape = kernel->shape;
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures)
    for (int64_t pair = 0; pair < (int64_t)job->data_count * job->template_count; pair++) {
        const int64_t row = pair / job->template_count;
        const int64_t templ = job->first_template + pair % job->template_count;
        cs_complex *product = kernel->scratch + 2 * (size_t)shape.length * omp_get_thread_num();
        cs_complex *values = product + shape.length;
        failures += correlate(kernel, job->data + row * shape.bins, templ, product, values) != 0;
        CS_VARIANT(cs_select_peaks)(job, row, templ, values, list);
    }
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan a transform") : CS_OK;
}

static cs_status series(cs_filter_kernel *kernel, const cs_complex *data, int32_t data_count,
                        int32_t first_template, int32_t template_count, cs_complex *values) {
    const cs_filter_shape shape = kernel->shape;
    int failures = 0;
#pragma omp parallel for num_threads(kernel->pool.device->threads) reduction(+ : failures)
    for (int64_t pair = 0; pair < (int64_t)data_count * template_count; pair++) {
        cs_complex *product = kernel->scratch + 2 * (size_t)shape.length * omp_get_thread_num();
        failures += correlate(kernel, data + pair / template_count * shape.bins,
                              first_template + pair % template_count, product,
                              values + pair * shape.length) != CS_OK;
    }
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan a transform") : CS_OK;
}

const struct cs_filter_ops CS_VARIANT(cs_cpu_filter_ops) = {
    menu, create, destroy, profile, load, peaks, series,
};
