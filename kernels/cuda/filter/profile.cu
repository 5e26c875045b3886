/* Each template's power by band, from which the screen is calibrated. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"

/* A block a template and a thread a band, which sums in a fixed order. */
static __global__ void sum_bands(cs_filter_templates templates, int bins, float *band_powers) {
    const cs_complex *spectrum = templates.spectra + (size_t)blockIdx.x * bins;
    const float gain = cs_gain(templates, blockIdx.x);
    const int begin = (int)((int64_t)bins * threadIdx.x / CS_PROFILE_BANDS);
    const int end = (int)((int64_t)bins * (threadIdx.x + 1) / CS_PROFILE_BANDS);
    float sum = 0;
    for (int k = begin; k < end; k++) {
        const float weight = templates.noise_power ? gain * sqrtf(templates.noise_power[k]) : gain;
        sum += cs_fused_power(cs_scale(spectrum[k], weight));
    }
    band_powers[(size_t)blockIdx.x * CS_PROFILE_BANDS + threadIdx.x] = sum;
}

cs_status cs_cuda_profile(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                          float *band_powers) {
    return cs_launch(kernel->device, sum_bands, templates->count, CS_PROFILE_BANDS, 0, *templates,
                     kernel->shape.bins, band_powers);
}
