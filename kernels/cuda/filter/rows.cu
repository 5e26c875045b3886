/* Passes over whole spectra: scaling, power profiles and the thresholds that follow from them. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/shared/screen_thresholds.h"

namespace {

constexpr int THREADS = 256;

__global__ void scale_rows(cs_row_scaling rows) {
    __shared__ double sums[THREADS];
    const int64_t start = static_cast<int64_t>(blockIdx.x) * rows.length;
    double power = 0;
    for (int bin = threadIdx.x; bin < rows.length; bin += THREADS) {
        const cs_complex value = cs_scale(rows.from[start + bin], rows.factor);
        rows.to[start + bin] = value;
        power += double{value.re} * value.re + double{value.im} * value.im;
    }
    sums[threadIdx.x] = power;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        rows.powers[blockIdx.x] = sums[0];
}

/* A block a template and a thread a band, which sums in a fixed order. */
__global__ void sum_bands(cs_filter_templates templates, int bins, cs_power_profile *profiles) {
    const int templ = (int)cs_sampled_template(blockIdx.x, gridDim.x, templates.count);
    const cs_complex *spectrum = templates.spectra + (size_t)templ * bins;
    const float gain = cs_gain(&templates, 0, templ);
    const int width = bins / CS_PROFILE_BANDS, begin = width * threadIdx.x;
    float sum = 0;
    for (int k = max(begin, templates.first_bins ? templates.first_bins[templ] : 0);
         k < begin + width; k++) {
        const float weight = templates.noise_power ? gain * sqrtf(templates.noise_power[k]) : gain;
        sum += cs_fused_power(cs_scale(spectrum[k], weight));
    }
    profiles[blockIdx.x].bands[threadIdx.x] = sum;
    if (threadIdx.x == 0)
        profiles[blockIdx.x].missing_power =
            templates.missing_power ? templates.missing_power[templ] : 0;
}

__global__ void set_thresholds(const __grid_constant__ cs_threshold_job job) {
    if (cs_thread_index() < job.template_count)
        cs_set_thresholds(&job, cs_thread_index());
}

} // namespace

cs_status cs_cuda_scale_rows(cs_device *device, const cs_row_scaling *rows) {
    return cs_launch(device, scale_rows, rows->count, THREADS, 0, *rows);
}

cs_status cs_cuda_profile(cs_device *device, cs_filter_shape shape,
                          const cs_filter_templates *templates, int32_t samples,
                          cs_power_profile *profiles) {
    return cs_launch(device, sum_bands, samples, (int)CS_PROFILE_BANDS, 0, *templates, shape.bins,
                     profiles);
}

cs_status cs_cuda_set_thresholds(cs_device *device, const cs_threshold_job *job) {
    return cs_launch(device, set_thresholds, cs_divide_up(job->template_count, CS_WARP), CS_WARP, 0,
                     *job);
}
