/* Product, transform and peak search in one kernel: a pair's series never leaves its block. */
#include "kernels/cuda/filter/contender_search.cuh"
#include "kernels/cuda/filter/kernel.cuh"

extern __shared__ float4 cs_fused_shared[];

namespace {

/* Leaves a thread 128 registers: room for its points, its data and its twiddles. */
constexpr int resident_blocks(int length) {
    return 512 * CS_POINTS / length;
}

template <int Length, bool Half, template <typename> class Search>
__global__ void __launch_bounds__(Length / CS_POINTS, resident_blocks(Length))
    fused_peaks(cs_peak_job job, cs_filter_templates templates, cs_pair_list pairs,
                const cs_complex *roots, int pitch, cs_peak_list list) {
    using Transform = cs_pair_transform<Length, Half>;
    Transform transform(roots, reinterpret_cast<cs_complex *>(cs_fused_shared));
    Search<Transform> peaks(cs_fused_shared);
    cs_let_next_start();
    cs_wait_for_last();
    __builtin_assume(pairs.pairs);
    cs_for_each_pair(job, pairs, [&](cs_pair pair, int) {
        const int templ = pair.templ;
        const cs_pair_rule rule = cs_pair_rule_of(&job, &templates, pair);
        const float gain = cs_pair_gain(&job, &templates, pair);
        cs_complex z[CS_POINTS];
        transform.run(job.data, pair.row, templates.spectra, templ, pitch, z);
        peaks.search(z, gain, rule.margin, job, templates, pair, list);
    });
    peaks.finish(job, list);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        list.counts->refined += cs_listed(pairs);
}

template <int Length, bool Half>
__global__ void __launch_bounds__(Length / CS_POINTS, resident_blocks(Length))
    fused_series(cs_peak_job job, cs_filter_templates templates, cs_pair_list pairs,
                 const cs_complex *roots, int pitch, cs_complex *series) {
    using Transform = cs_pair_transform<Length, Half>;
    Transform transform(roots, reinterpret_cast<cs_complex *>(cs_fused_shared));
    cs_wait_for_last();
    cs_for_each_pair(job, pairs, [&](cs_pair pair, int place) {
        const int templ = pair.templ;
        const float gain = cs_pair_gain(&job, &templates, pair);
        cs_complex z[CS_POINTS];
        transform.run(job.data, pair.row, templates.spectra, templ, pitch, z);
        float2 *row =
            reinterpret_cast<float2 *>(series) + (size_t)place * Length + Transform::lag(0);
        /* Streamed, so that the output does not push the spectra out of the cache. */
#pragma unroll
        for (int i = 0; i < CS_POINTS; i++)
            __stcs(row + Transform::threads * i, make_float2(gain * z[i].re, gain * z[i].im));
        __syncthreads();
    });
}

struct fused_kernels {
    decltype(&fused_peaks<4096, false, cs_binned_search>) binned, loudest, contenders;
    decltype(&fused_series<4096, false>) series;
};

template <int Length, bool Half> fused_kernels kernels_of() {
    return {fused_peaks<Length, Half, cs_binned_search>,
            fused_peaks<Length, Half, cs_loudest_search>,
            fused_peaks<Length, Half, cs_contender_search>, fused_series<Length, Half>};
}

template <int Length> fused_kernels kernels_of_length(bool half) {
    return half ? kernels_of<Length, true>() : kernels_of<Length, false>();
}

fused_kernels kernels_for(int length, bool half) {
    switch (length) {
    case 1024:
        return kernels_of_length<1024>(half);
    case 2048:
        return kernels_of_length<2048>(half);
    case 4096:
        return kernels_of_length<4096>(half);
    case 8192:
        return kernels_of_length<8192>(half);
    default:
        return {};
    }
}

__global__ void fill_roots(cs_complex *roots, int length) {
    const int k = blockIdx.x * blockDim.x + threadIdx.x;
    roots[k] = {(float)cospi(2.0 * k / length), (float)sinpi(2.0 * k / length)};
}

/* A block a template. */
__global__ void find_upper_half(const cs_complex *spectra, int length, int *found) {
    const cs_complex *spectrum = spectra + (size_t)blockIdx.x * length;
    bool any = false;
    for (int k = length / 2 + threadIdx.x; k < length; k += blockDim.x)
        any |= spectrum[k].re != 0 || spectrum[k].im != 0;
    if (__syncthreads_or(any) && threadIdx.x == 0)
        atomicMax(found, 1);
}

/* Templates stored at full length are usually zero in their upper half, too. */
cs_status find_if_one_sided(cs_filter_kernel *kernel) {
    cs_fused_plan &plan = kernel->fused;
    int two_sided = 0;
    if (kernel->shape.bins == kernel->shape.length) {
        CS_TRY(cs_clear(kernel->device, plan.two_sided, sizeof two_sided));
        CS_TRY(cs_launch(kernel->device, find_upper_half, kernel->templates.count, 256, 0,
                         kernel->templates.spectra, kernel->shape.length, plan.two_sided));
        CS_TRY(cs_download(kernel->device, &two_sided, plan.two_sided, sizeof two_sided));
    }
    plan.one_sided = !two_sided;
    return CS_OK;
}

/* Grants a kernel its shared memory, and lowers `blocks` to as many as then fit on the GPU. */
template <typename Function> cs_status fit(cs_filter_kernel *kernel, Function function) {
    const int length = kernel->shape.length, bytes = (int)cs_transform_bytes(length);
    int each = 0;
    cs_cuda_stream(kernel->device); /* selects its GPU */
    CS_CUDA_TRY(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    CS_CUDA_TRY(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, function, length / CS_POINTS, bytes));
    const int blocks = each * cs_cuda_properties(kernel->device).multiProcessorCount;
    kernel->fused.blocks = CS_MIN(kernel->fused.blocks, blocks);
    return CS_OK;
}

template <typename Function, typename Output>
cs_status launch(cs_filter_kernel *kernel, Function function, const cs_peak_job &job,
                 const cs_pair_list *list, Output output) {
    const int length = kernel->shape.length;
    const cs_pair_list pairs =
        list ? *list : cs_pair_list{nullptr, (int)cs_pair_count(&job), nullptr};
    const int blocks = CS_MIN(kernel->fused.blocks, pairs.capacity);
    return cs_launch_early(kernel->device, function, blocks, length / CS_POINTS,
                           cs_transform_bytes(length), job, kernel->templates, pairs,
                           kernel->fused.roots, kernel->shape.bins, output);
}

} // namespace

bool cs_fused_supports(const cs_device *device, cs_filter_shape shape) {
    return kernels_for(shape.length, true).series &&
           cs_transform_bytes(shape.length) <= cs_cuda_properties(device).sharedMemPerBlockOptin;
}

cs_status cs_fused_prepare(cs_filter_kernel *kernel) {
    const int length = kernel->shape.length;
    cs_fused_plan &plan = kernel->fused;
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, plan.roots, length));
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, plan.two_sided, 1));
    CS_TRY(cs_launch(kernel->device, fill_roots, length / 256, 256, 0, plan.roots, length));
    return cs_device_wait(kernel->device); /* kernels that start early read the roots at once */
}

cs_status cs_fused_load(cs_filter_kernel *kernel) {
    cs_fused_plan &plan = kernel->fused;
    const bool was_one_sided = plan.one_sided;
    CS_TRY(find_if_one_sided(kernel));
    if (plan.blocks > 0 && plan.one_sided == was_one_sided)
        return CS_OK;
    const fused_kernels kernels = kernels_for(kernel->shape.length, plan.one_sided);
    plan.blocks = INT_MAX;
    CS_TRY(fit(kernel, kernels.binned));
    CS_TRY(fit(kernel, kernels.loudest));
    CS_TRY(fit(kernel, kernels.contenders));
    return fit(kernel, kernels.series);
}

cs_status cs_fused_peaks(cs_filter_kernel *kernel, const cs_peak_job &job,
                         const cs_pair_list *pairs, const cs_peak_list &list) {
    const fused_kernels kernels = kernels_for(kernel->shape.length, kernel->fused.one_sided);
    const int64_t bins = cs_divide_up(job.lag_end - job.lag_begin, job.bin_size);
    /* A placement can put the window across one more bin. */
    const auto function =
        job.data_placements ? (bins < CS_MOST_CONTENDER_BINS ? kernels.contenders : kernels.binned)
        : bins == 1         ? kernels.loudest
                            : kernels.binned;
    return launch(kernel, function, job, pairs, list);
}

cs_status cs_fused_series(cs_filter_kernel *kernel, const cs_peak_job &job,
                          const cs_pair_list *pairs, cs_complex *series) {
    return launch(kernel, kernels_for(kernel->shape.length, kernel->fused.one_sided).series, job,
                  pairs, series);
}
