/* Passes over whole spectra: scaling, power profiles and the thresholds that follow from them. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/shared/dismissal.h"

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

/* Sums in a fixed order. */
__device__ float band_power(const cs_filter_templates &templates, int bins, int noise, int templ,
                            int band) {
    const int width = bins / CS_PROFILE_BANDS, begin = width * band;
    const cs_complex *spectrum = templates.spectra + (size_t)templ * bins + begin;
    const float gain = cs_gain(&templates, noise, templ);
    float sum = 0;
    for (int k = max(cs_template_first_bin(&templates, templ) - begin, 0); k < width; k++)
        sum += cs_fused_power(cs_scale(spectrum[k], gain)) *
               (templates.noise_power ? templates.noise_power[noise * bins + begin + k] : 1);
    return sum;
}

/* A block a sample and a thread a band. */
__global__ void sum_bands(cs_filter_templates templates, int bins, cs_power_profile *profiles) {
    const int templ = (int)cs_sampled_template(blockIdx.x, gridDim.x, templates.count);
    const int noise = blockIdx.x % cs_noise_count(&templates);
    profiles[blockIdx.x].bands[threadIdx.x] =
        band_power(templates, bins, noise, templ, threadIdx.x);
    if (threadIdx.x == 0)
        profiles[blockIdx.x].missing_power = cs_template_missing_power(&templates, noise, templ);
}

/* The whole warp calls this. Lanes read neighbouring bins, and those of one band add up. */
__device__ void profile_in_warp(const cs_threshold_job &job, int noise, int templ, float *bands) {
    const int bins = job.shape.bins, width = bins / CS_PROFILE_BANDS;
    const cs_filter_templates &templates = job.templates;
    constexpr int USUAL_WIDTH = 8;
    if (width != USUAL_WIDTH || !templates.noise_power) {
        for (int band = cs_lane(); band < CS_PROFILE_BANDS; band += CS_WARP)
            bands[band] = band_power(templates, bins, noise, templ, band);
        return;
    }
    const auto *spectrum =
        reinterpret_cast<const float4 *>(templates.spectra + (size_t)templ * bins);
    const auto *noise_power =
        reinterpret_cast<const float2 *>(templates.noise_power + noise * bins);
    const float gain = cs_gain(&templates, noise, templ);
    const int first_bin = cs_template_first_bin(&templates, templ);
#pragma unroll 8
    for (int two = cs_lane(); two < USUAL_WIDTH * CS_PROFILE_BANDS / 2; two += CS_WARP) {
        const float4 values = __ldg(spectrum + two);
        float2 noises = __ldg(noise_power + two);
        noises = {2 * two >= first_bin ? noises.x : 0, 2 * two + 1 >= first_bin ? noises.y : 0};
        bands[two / (USUAL_WIDTH / 2)] = cs_warp_sum<USUAL_WIDTH / 2>(
            cs_fused_power(cs_scale({values.x, values.y}, gain)) * noises.x +
            cs_fused_power(cs_scale({values.z, values.w}, gain)) * noises.y);
    }
}

/* A warp a template and noise; a block's warps share their template in the cache. */
__global__ void __launch_bounds__(THREADS)
    measure_views(const __grid_constant__ cs_threshold_job job) {
    __shared__ float profiles[THREADS / CS_WARP][CS_PROFILE_BANDS];
    const int noises = cs_noise_count(&job.templates);
    const int templ = (int)(cs_warp_index() / noises), noise = (int)(cs_warp_index() % noises);
    if (templ >= job.templates.count)
        return;
    float *bands = profiles[threadIdx.x / CS_WARP];
    profile_in_warp(job, noise, templ, bands);
    __syncwarp();
    cs_profile_moments moments = {{}, cs_template_missing_power(&job.templates, noise, templ)};
    for (int band = cs_lane(); band < CS_PROFILE_BANDS; band += CS_WARP) {
        moments.sums[0] += bands[band];
        moments.sums[1] += bands[band] * band;
        moments.sums[2] += bands[band] * band * band;
    }
    for (float &sum : moments.sums)
        sum = cs_warp_sum(sum);
    for (int stage = 0; stage < job.stage_count; stage++) {
        const cs_stage_probe &probe = job.probes[stage];
        float sums[CS_STAGE_SUMS] = {};
        for (int band = cs_lane(); band < probe.count; band += CS_WARP)
#pragma unroll
            for (int i = 0; i < CS_STAGE_SUMS; i++)
                sums[i] += bands[probe.first + band] * probe.terms[i][band];
#pragma unroll
        for (int i = 0; i < CS_STAGE_SUMS; i++)
            sums[i] = cs_warp_sum(sums[i]);
        if (cs_lane() == 0)
            job.views[cs_noise_entry(&job.templates, noise, templ) * job.stage_count + stage] =
                cs_view_from_sums(&probe, sums, moments);
    }
}

__global__ void solve_thresholds(const __grid_constant__ cs_threshold_job job, int64_t count) {
    const int64_t index = cs_thread_index();
    if (index < count)
        job.thresholds[index] =
            cs_threshold_for(job.views[index], job.snr, job.budgets[index % job.stage_count]);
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
    const int64_t entries = (int64_t)cs_noise_count(&job->templates) * job->templates.count;
    const int64_t count = entries * job->stage_count;
    CS_TRY(cs_launch(device, measure_views, cs_divide_up(entries * CS_WARP, THREADS), THREADS, 0,
                     *job));
    return cs_launch(device, solve_thresholds, cs_divide_up(count, THREADS / 2), THREADS / 2, 0,
                     *job, count);
}
