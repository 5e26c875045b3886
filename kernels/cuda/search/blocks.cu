#include "kernels/cuda/filter/transform.cuh"
#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/block.h"
#include "kernels/shared/excess.h"

namespace {

template <int Length> struct roots_of_unity {
    __device__ cs_complex operator[](int k) const {
        return cs_phasor((float)k / Length);
    }
};

/* A block's values, conjugated, so that an inverse transform does for a forward one. */
struct block_values {
    const float2 *series;
    int32_t first, length;

    __device__ cs_complex operator()(int32_t i) const {
        const float2 value = __ldg(&series[first + i - (first + i >= length ? length : 0)]);
        return {value.x, -value.y};
    }

    /* The `Length` values whose transform is every (steps / Length)th bin, from `remainder` on. */
    template <int Length>
    __device__ cs_complex folded(int32_t i, int32_t steps, int32_t remainder) const {
        cs_complex sum = {0, 0};
        for (; i < steps; i += Length)
            sum =
                cs_multiply_add((*this)(i), cs_phasor((float)(i * remainder) / (float)steps), sum);
        return sum;
    }
};

/* The grid is blocks x groups. Blocks of more than Length values are Folded. */
template <int Length, bool Folded>
__global__ void __launch_bounds__(Length / CS_POINTS)
    transform_blocks(const __grid_constant__ cs_template_table table,
                     const __grid_constant__ cs_segment_set data,
                     const __grid_constant__ cs_norm_set norms,
                     const __grid_constant__ cs_block_cut cut) {
    using Transform = cs_pair_transform<Length, false>;
    __shared__ float4 shared[cs_transform_bytes(Length) / sizeof(float4)];
    __shared__ float warp_powers[Transform::threads / CS_WARP];
    const int32_t steps = Folded ? cut.block_length / 2 : Length, folds = steps / Length;
    const int32_t block = blockIdx.x, group = blockIdx.y;
    const block_values values = {(const float2 *)cs_block_series(&data, &cut, group, block),
                                 cs_block_start(&data, &cut, block), data.samples / 2};
    const int64_t at = cs_group_norm(&table, &data, &cut, group, block);
    const float *weights = norms.loudness_weights + at * CS_ERROR_BANDS;
    float2 *row = (float2 *)cut.blocks + ((int64_t)group * cut.block_count + block) * steps;
    Transform transform(roots_of_unity<Length>(), (cs_complex *)shared);
    float power = 0;
    for (int32_t remainder = 0; remainder < folds; remainder++) {
        cs_complex z[CS_POINTS];
        transform.run(
            [&](int i) { return Folded ? values.folded<Length>(i, steps, remainder) : values(i); },
            z);
#pragma unroll
        for (int i = 0; i < CS_POINTS; i++) {
            const int32_t bin =
                (Transform::lag(i) * folds + remainder - cut.first_step) & (steps - 1);
            row[bin] = make_float2(z[i].re, -z[i].im);
            power += __ldg(&weights[bin / (steps / CS_ERROR_BANDS)]) * cs_power(z[i]);
        }
        warp_powers[threadIdx.x / CS_WARP] = cs_warp_sum(power);
        __syncthreads();
    }
    power = cs_warp_sum(cs_lane() < Transform::threads / CS_WARP ? warp_powers[cs_lane()] : 0);
    if (threadIdx.x == 0)
        cs_store_loudness(&cut, group, block, power, norms.loudness_limits[at]);
}

/* The grid is runs of blocks x groups. */
__global__ void place_blocks(cs_template_table table, cs_segment_set data, cs_norm_set norms,
                             cs_block_cut cut) {
    const int32_t i = (int32_t)cs_thread_index();
    if (i < cut.block_count)
        cs_place_block(&data, &cut, blockIdx.y, i);
    cs_leave_loud_segments(&table, &data, &norms, &cut, blockIdx.y, i, gridDim.x * blockDim.x);
}

__global__ void unscreen_glitches(cs_template_table table, cs_segment_set data, cs_norm_set norms,
                                  cs_block_cut cut) {
    cs_unscreen_glitches(&table, &data, &norms, &cut, blockIdx.y, (int32_t)cs_thread_index(),
                         gridDim.x * blockDim.x);
}

} // namespace

cs_status cs_cuda_cut_blocks(cs_device *device, const cs_template_table *table,
                             const cs_segment_set *data, const cs_norm_set *norms,
                             const cs_block_cut *cut) {
    const int32_t steps = cut->block_length / 2;
    const auto kernel = steps == 1024   ? transform_blocks<1024, false>
                        : steps == 2048 ? transform_blocks<2048, false>
                                        : transform_blocks<2048, true>;
    CS_TRY(cs_clear(device, cut->too_loud, (size_t)cut->group_count * data->count));
    CS_TRY(cs_launch(device, kernel, dim3(cut->block_count, cut->group_count),
                     CS_MIN(steps, 2048) / CS_POINTS, 0, *table, *data, *norms, *cut));
    const dim3 grid((unsigned)cs_divide_up(cut->block_count, CS_SEARCH_THREADS), cut->group_count);
    CS_TRY(
        cs_launch(device, place_blocks, grid, CS_SEARCH_THREADS, 0, *table, *data, *norms, *cut));
    return cs_launch(device, unscreen_glitches, dim3(16, cut->group_count), CS_SEARCH_THREADS, 0,
                     *table, *data, *norms, *cut);
}
