/* Product, transform and peak search in one kernel: a pair's series never leaves its block. */
#include <float.h>
#include <limits.h>
#include <math.h>

#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/cuda/filter/transform.cuh"

#ifndef V_THREADS
#define V_THREADS 512
#endif

extern __shared__ float4 cs_fused_shared[];

namespace {

constexpr int TILES_A_BLOCK = 32; /* enough for the blocks to finish together */

constexpr int resident_blocks(int length) {
    return CS_MAX(1, V_THREADS * CS_POINTS / length);
}

struct bin_record {
    unsigned power; /* the bits of a float, which order alike */
    int first_lag;  /* that has this power */
};

/* Whether any of the thread's lags may be a peak. It errs towards yes, and spares the gain. */
__device__ __forceinline__ bool may_hold_peak(const cs_complex (&z)[CS_POINTS], float floor) {
    float loudest = 0;
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        loudest = fmaxf(loudest, cs_fused_power(z[i]));
    return loudest >= fminf(0.9999F * cs_floor_power(floor), FLT_MAX) - FLT_MIN;
}

/* Of the thread's lags, as bits. */
template <typename Transform>
__device__ __forceinline__ unsigned admitted_lags(const cs_complex (&z)[CS_POINTS],
                                                  const cs_peak_rule &rule, float *loudest) {
    unsigned lags = 0;
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++) {
        const float power = cs_fused_power(z[i]);
        if (rule.admits(Transform::lag(i), power)) {
            lags |= 1U << i;
            *loudest = fmaxf(*loudest, power);
        }
    }
    return lags;
}

/* Drops the lags below a floor, with no bin looked up. */
__device__ __forceinline__ unsigned lags_reaching(const cs_complex (&z)[CS_POINTS], float floor) {
    unsigned lags = 0;
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        lags |= cs_fused_power(z[i]) >= floor ? 1U << i : 0;
    return lags;
}

/* Calls visit(lag, value) for each marked lag. Selecting keeps z in registers. */
template <typename Transform, typename Visit>
__device__ __forceinline__ void for_each_lag(const cs_complex (&z)[CS_POINTS], unsigned lags,
                                             Visit visit) {
    for (; lags; lags &= lags - 1) {
        const int chosen = __ffs(lags) - 1;
        cs_complex value = z[0];
#pragma unroll
        for (int i = 1; i < CS_POINTS; i++)
            value = i == chosen ? z[i] : value;
        visit(Transform::lag(chosen), value);
    }
}

/* The whole block calls this, with the transform's shared memory free to hold the bins. */
template <typename Transform>
__device__ __forceinline__ void report_peaks(const cs_complex (&z)[CS_POINTS],
                                             const cs_peak_job &job, cs_pair pair,
                                             const cs_peak_list &list) {
    const cs_peak_rule rule(job, pair);
    if (rule.begin >= rule.end)
        return;
    bin_record *bins = reinterpret_cast<bin_record *>(cs_fused_shared);
    const int bin_count = rule.bin_of(rule.end - 1) + 1;
    for (int bin = threadIdx.x; bin < bin_count; bin += Transform::threads)
        bins[bin] = {0, INT_MAX};
    float loudest = 0;
    unsigned lags = admitted_lags<Transform>(z, rule, &loudest);
    if (bin_count == 1) {
        loudest = __uint_as_float(cs_warp_max(__float_as_uint(loudest)));
        lags &= lags_reaching(z, rule.floor_beside(loudest));
    }
    __syncthreads();
    for_each_lag<Transform>(z, lags, [&](int lag, cs_complex value) {
        atomicMax(&bins[rule.bin_of(lag)].power, __float_as_uint(cs_fused_power(value)));
    });
    __syncthreads();
    for_each_lag<Transform>(z, lags, [&](int lag, cs_complex value) {
        bin_record &bin = bins[rule.bin_of(lag)];
        if (cs_fused_power(value) < rule.floor_beside(__uint_as_float(bin.power)))
            lags &= ~(1U << lag / Transform::threads);
        else
            atomicMin(&bin.first_lag, lag);
    });
    __syncthreads();
    for_each_lag<Transform>(z, lags, [&](int lag, cs_complex value) {
        if (rule.slack > 0 || lag == bins[rule.bin_of(lag)].first_lag)
            rule.report(job, pair, lag, value, list);
    });
    __syncthreads();
}

/* One thread adds the gate's counts to the caller's, which may lie in slow host memory. */
__device__ void add_gate_counts(const cs_pair_set &pairs, cs_peak_counts *counts) {
    for (int stage = 0; stage < CS_MAX_GATE_STAGES; stage++)
        counts->passed[stage] += pairs.gate->passed[stage];
    if (pairs.gate->survivors > pairs.capacity)
        counts->overflowed += pairs.gate->survivors - pairs.capacity;
}

template <int Length, bool Half>
__global__ void __launch_bounds__(Length / CS_POINTS, resident_blocks(Length))
    fused_peaks(cs_peak_job job, cs_filter_templates templates, cs_pair_set pairs,
                const cs_complex *roots, cs_peak_list list) {
    using Transform = cs_pair_transform<Length, Half, !V_WARP>;
    Transform transform(roots, reinterpret_cast<cs_complex *>(cs_fused_shared));
    if (pairs.gate && blockIdx.x == 0 && threadIdx.x == 0)
        add_gate_counts(pairs, list.counts);
    cs_pair pair;
    for (cs_pair_cursor cursor(pairs); cursor.next(pairs, &pair);) {
        const int templ = job.first_template + pair.templ;
        const float gain = cs_gain(templates, templ), slack = cs_pair_slack(job, pair);
        cs_complex z[CS_POINTS];
        transform.run(job.data + (size_t)pair.row * Transform::bins,
                      templates.spectra + (size_t)templ * Transform::bins, z);
        if (!__syncthreads_or(may_hold_peak(z, __fdividef(job.threshold - slack, fabsf(gain)))))
            continue;
#pragma unroll
        for (int i = 0; i < CS_POINTS; i++)
            z[i] = cs_scale(z[i], gain);
        report_peaks<Transform>(z, job, pair, list);
    }
}

template <int Length, bool Half>
__global__ void __launch_bounds__(Length / CS_POINTS, resident_blocks(Length))
    fused_series(cs_peak_job job, cs_filter_templates templates, cs_pair_set pairs,
                 const cs_complex *roots, cs_complex *series) {
    using Transform = cs_pair_transform<Length, Half, true>;
    Transform transform(roots, reinterpret_cast<cs_complex *>(cs_fused_shared));
    cs_pair pair;
    for (cs_pair_cursor cursor(pairs); cursor.next(pairs, &pair);) {
        const int templ = job.first_template + pair.templ;
        const float gain = cs_gain(templates, templ);
        cs_complex z[CS_POINTS];
        transform.run(job.data + (size_t)pair.row * Transform::bins,
                      templates.spectra + (size_t)templ * Transform::bins, z);
        float2 *row = reinterpret_cast<float2 *>(series) +
                      ((size_t)pair.row * job.template_count + pair.templ) * Length;
        /* Streamed, so that the output does not push the spectra out of the cache. */
#pragma unroll
        for (int i = 0; i < CS_POINTS; i++)
            __stcs(row + Transform::lag(i), make_float2(gain * z[i].re, gain * z[i].im));
        __syncthreads();
    }
}

struct fused_kernels {
    decltype(&fused_peaks<4096, false>) peaks;
    decltype(&fused_series<4096, false>) series;
};

template <int Length> fused_kernels kernels_of_length(cs_filter_shape shape) {
    if (shape.bins < Length)
        return {fused_peaks<Length, true>, fused_series<Length, true>};
    return {fused_peaks<Length, false>, fused_series<Length, false>};
}

fused_kernels kernels_for(cs_filter_shape shape) {
    switch (shape.length) {
#ifndef V_ONLY
    case 1024:
        return kernels_of_length<1024>(shape);
    case 2048:
        return kernels_of_length<2048>(shape);
    case 8192:
        return kernels_of_length<8192>(shape);
#endif
    case 4096:
        return kernels_of_length<4096>(shape);
    default:
        return {};
    }
}

__global__ void fill_roots(cs_complex *roots, int length) {
    const int k = blockIdx.x * blockDim.x + threadIdx.x;
    roots[k] = {(float)cospi(2.0 * k / length), (float)sinpi(2.0 * k / length)};
}

/* Grants a kernel its shared memory, and counts the blocks that then fit on the GPU. */
template <typename Function>
cs_status fit(cs_filter_kernel *kernel, Function function, int *blocks) {
    const int length = kernel->shape.length, bytes = (int)cs_transform_bytes(length);
    CS_CUDA_TRY(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    CS_CUDA_TRY(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, length / CS_POINTS, bytes));
    *blocks *= cs_cuda_properties(kernel->device).multiProcessorCount;
    return CS_OK;
}

template <typename Function, typename Output>
cs_status launch(cs_filter_kernel *kernel, Function function, int blocks, const cs_peak_job &job,
                 const cs_pair_set &pairs, Output output) {
    const int length = kernel->shape.length;
    blocks = (int)CS_MIN(blocks, (int64_t)job.data_count * job.template_count);
    return cs_launch(kernel->device, function, blocks, length / CS_POINTS,
                     cs_transform_bytes(length), job, kernel->templates, pairs, kernel->fused.roots,
                     output);
}

} // namespace

bool cs_fused_supports(const cs_device *device, cs_filter_shape shape) {
    return kernels_for(shape).peaks &&
           cs_transform_bytes(shape.length) <= cs_cuda_properties(device).sharedMemPerBlockOptin;
}

cs_status cs_fused_prepare(cs_filter_kernel *kernel) {
    const int length = kernel->shape.length;
    cs_fused_plan &plan = kernel->fused;
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, plan.roots, length));
    CS_TRY(cs_launch(kernel->device, fill_roots, length / 256, 256, 0, plan.roots, length));
    CS_TRY(fit(kernel, kernels_for(kernel->shape).peaks, &plan.peak_blocks));
    return fit(kernel, kernels_for(kernel->shape).series, &plan.series_blocks);
}

cs_pair_set cs_fused_all_pairs(const cs_filter_kernel *kernel, const cs_peak_job &job) {
    cs_pair_set pairs = {};
    pairs.tiling = cs_tiling::of(job, TILES_A_BLOCK * kernel->fused.peak_blocks);
    return pairs;
}

cs_status cs_fused_peaks(cs_filter_kernel *kernel, const cs_peak_job &job, const cs_pair_set &pairs,
                         const cs_peak_list &list) {
    return launch(kernel, kernels_for(kernel->shape).peaks, kernel->fused.peak_blocks, job, pairs,
                  list);
}

cs_status cs_fused_series(cs_filter_kernel *kernel, const cs_peak_job &job, cs_complex *series) {
    return launch(kernel, kernels_for(kernel->shape).series, kernel->fused.series_blocks, job,
                  cs_fused_all_pairs(kernel, job), series);
}
