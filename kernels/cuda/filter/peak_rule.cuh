/* Which lags of one pair are peaks: cs_peak_job's rules, for the fused and the cuFFT kernels. */
#ifndef CS_KERNELS_CUDA_FILTER_PEAK_RULE_CUH
#define CS_KERNELS_CUDA_FILTER_PEAK_RULE_CUH

#include "kernels/cuda/filter/pairs.cuh"

__device__ __forceinline__ float cs_fused_power(cs_complex z) {
    return fmaf(z.re, z.re, z.im * z.im);
}

/* The power of a magnitude that may have been lowered past zero. */
__device__ __forceinline__ float cs_floor_power(float magnitude) {
    return magnitude > 0 ? magnitude * magnitude : 0;
}

struct cs_peak_rule : cs_pair_rule {
    int bin_size, first_bin;
    float floor; /* the least power of a peak */

    __device__ cs_peak_rule(const cs_peak_job &job, const cs_filter_templates &templates,
                            cs_pair pair)
        : cs_pair_rule(cs_pair_rule_of(&job, &templates, pair)), bin_size(job.bin_size),
          first_bin((begin + offset) / bin_size), floor(cs_floor_power(job.threshold - margin)) {
    }

    __device__ bool admits(int lag, float power) const {
        return lag >= begin && lag < end && power >= floor;
    }

    /* Counts from the pair's first. */
    __device__ int bin_of(int lag) const {
        return (lag + offset) / bin_size - first_bin;
    }

    /* The least power of a peak in a bin whose loudest lag has the power `loudest`. */
    __device__ float floor_beside(float loudest) const {
        return margin > 0 ? fminf(loudest, cs_floor_power(sqrtf(loudest) - 2 * margin)) : loudest;
    }

    __device__ cs_peak peak(cs_pair pair, int lag, cs_complex value) const {
        return {label, pair.templ, lag + offset, margin, value};
    }

    __device__ void report(cs_pair pair, int lag, cs_complex value,
                           const cs_peak_list &list) const {
        const unsigned long long index = atomicAdd(&list.counts->found, 1ULL);
        if (index < (unsigned long long)list.capacity)
            list.peaks[index] = peak(pair, lag, value);
    }
};

#endif
