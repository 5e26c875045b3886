/* Passes over whole spectra: scaling, power profiles and the thresholds that follow from them. */
#include "kernels/cpu/filter/kernel.h"
#include "kernels/shared/dismissal.h"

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

static void profile_template(const cs_filter_templates *templates, int64_t bins, int32_t noise,
                             int32_t templ, cs_power_profile *restrict profile) {
    enum { PIECE = 256 };
    const int width = bins / CS_PROFILE_BANDS;
    const cs_complex *spectrum = templates->spectra + templ * bins;
    const float *noise_power =
        templates->noise_power ? templates->noise_power + noise * bins : NULL;
    const float gain = cs_gain(templates, noise, templ);
    const int32_t first_bin = cs_template_first_bin(templates, templ);
    float *band_powers = profile->bands;
    profile->missing_power = cs_template_missing_power(templates, noise, templ);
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
    (void)device;
    for (int32_t i = 0; i < samples; i++)
        profile_template(templates, shape.bins, i % cs_noise_count(templates),
                         cs_sampled_template(i, samples, templates->count), &profiles[i]);
    return CS_OK;
}

static void set_thresholds(const cs_threshold_job *job, int32_t noise, int32_t templ) {
    cs_power_profile profile;
    profile_template(&job->templates, job->shape.bins, noise, templ, &profile);
    const cs_profile_moments moments = cs_profile_moments_of(&profile);
    float *thresholds =
        job->thresholds + cs_noise_entry(&job->templates, noise, templ) * job->stage_count;
    for (int stage = 0; stage < job->stage_count; stage++)
        thresholds[stage] = cs_threshold_for(cs_view_of(&job->probes[stage], &profile, moments),
                                             job->snr, job->budgets[stage]);
}

cs_status CS_VARIANT(cs_set_all_thresholds)(cs_device *device, const cs_threshold_job *job) {
    const int32_t count = job->templates.count;
#pragma omp parallel for num_threads(device->threads) if (count > TEMPLATES_PER_THREAD)
    for (int32_t templ = 0; templ < count; templ++)
        for (int32_t noise = 0; noise < cs_noise_count(&job->templates); noise++)
            set_thresholds(job, noise, templ);
    return CS_OK;
}
