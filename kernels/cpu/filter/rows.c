/* Passes over whole spectra: scaling, power profiles and the thresholds that follow from them. */
#include "kernels/cpu/filter/kernel.h"
#include "kernels/shared/screen_thresholds.h"

enum { TEMPLATES_PER_THREAD = 256 };

cs_status CS_VARIANT(cs_scale_rows)(cs_device *device, const cs_row_scaling *rows) {
    const int64_t length = rows->length;
    const float factor = rows->factor;
#pragma omp parallel for num_threads(device->threads) if (rows->count > 1)
    for (int64_t row = 0; row < rows->count; row++) {
        const cs_complex *from = rows->from + row * length;
        cs_complex *to = rows->to + row * length;
        double power = 0;
        for (int64_t bin = 0; bin < length; bin++) {
            const cs_complex value = to[bin] = cs_scale(from[bin], factor);
            power += (double)value.re * value.re + (double)value.im * value.im;
        }
        rows->powers[row] = power;
    }
    return CS_OK;
}

static void profile_template(const cs_complex *spectrum, const float *noise_power, float gain,
                             int bins, int first_bin, float *restrict band_powers) {
    enum { PIECE = 256 };
    const int width = bins / CS_PROFILE_BANDS;
    memset(band_powers, 0, CS_PROFILE_BANDS * sizeof *band_powers);
    for (int first = 0; first < bins; first += PIECE) {
        float powers[PIECE];
        for (int k = 0; k < PIECE; k++)
            powers[k] = cs_power(cs_scale(spectrum[first + k], gain)) *
                        (noise_power ? noise_power[first + k] : 1);
        for (int k = 0; k < CS_MIN(first_bin - first, PIECE); k++)
            powers[k] = 0;
        int count = PIECE;
        for (; count > 1 && count * width > PIECE; count /= 2)
#pragma omp simd
            for (int k = 0; k < count / 2; k++)
                powers[k] = powers[2 * k] + powers[2 * k + 1];
        for (int k = 0; k < count; k++)
            band_powers[first / width + k] += powers[k];
    }
}

cs_status CS_VARIANT(cs_profile_templates)(cs_device *device, cs_filter_shape shape,
                                           const cs_filter_templates *templates, int32_t samples,
                                           cs_power_profile *profiles) {
#pragma omp parallel for num_threads(device->threads) if (samples > TEMPLATES_PER_THREAD)
    for (int64_t i = 0; i < samples; i++) {
        const int64_t templ = cs_sampled_template(i, samples, templates->count);
        profile_template(templates->spectra + templ * shape.bins, templates->noise_power,
                         templates->gains ? templates->gains[templ] : 1, shape.bins,
                         templates->first_bins ? templates->first_bins[templ] : 0,
                         profiles[i].bands);
        profiles[i].missing_power = templates->missing_power ? templates->missing_power[templ] : 0;
    }
    return CS_OK;
}

cs_status CS_VARIANT(cs_set_all_thresholds)(cs_device *device, const cs_threshold_job *job) {
#pragma omp parallel for num_threads(device->threads) if (job->template_count >                    \
                                                          TEMPLATES_PER_THREAD)
    for (int64_t templ = 0; templ < job->template_count; templ++)
        cs_set_thresholds(job, templ);
    return CS_OK;
}
