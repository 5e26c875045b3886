/* Two ways for a block to find the peaks of the series in its registers. Each has a barrier in
 * search(), after which the transform may run again. */
#ifndef CS_KERNELS_CUDA_FILTER_BLOCK_SEARCH_CUH
#define CS_KERNELS_CUDA_FILTER_BLOCK_SEARCH_CUH

#include <limits.h>
#include <math.h>

#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/cuda/filter/transform.cuh"
#include "kernels/shared/valley.h"

__device__ __forceinline__ void cs_apply_gain(cs_complex (&z)[CS_POINTS], float &gain) {
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        z[i] = cs_scale(z[i], gain);
    gain = 1;
}

/* The thread's loudest power, NaN apart. The gain is left to the few values that are reported,
 * unless powers would be out of range without it. */
__device__ __forceinline__ float cs_loudest_power(cs_complex (&z)[CS_POINTS], float &gain) {
    if (!(gain > 1e-9F && gain < 1e9F))
        cs_apply_gain(z, gain);
    float loudest = 0;
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        loudest = fmaxf(loudest, cs_fused_power(z[i]));
    return loudest;
}

/* Errs towards yes, by more than applying the gain can change a power. */
__device__ __forceinline__ bool cs_may_reach(float power, float gain, float threshold) {
    return 1.00001F * gain * gain * power >= cs_floor_power(threshold);
}

struct cs_bin_record {
    unsigned power; /* the bits of a float, which order alike */
    int first_lag;  /* that has this power */
};

/* Of the thread's lags, as bits. */
template <typename Transform>
__device__ __forceinline__ unsigned cs_admitted_lags(const cs_complex (&z)[CS_POINTS],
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
__device__ __forceinline__ unsigned cs_lags_reaching(const cs_complex (&z)[CS_POINTS],
                                                     float floor) {
    unsigned lags = 0;
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        lags |= cs_fused_power(z[i]) >= floor ? 1U << i : 0;
    return lags;
}

/* Calls visit(lag, value) for each of the lags. Selecting keeps z in registers. */
template <typename Transform, typename Visit>
__device__ __forceinline__ void cs_for_each_lag(const cs_complex (&z)[CS_POINTS], unsigned lags,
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
__device__ __forceinline__ void cs_report_bins(const cs_complex (&z)[CS_POINTS],
                                               const cs_peak_job &job,
                                               const cs_filter_templates &templates, cs_pair pair,
                                               const cs_peak_list &list, cs_bin_record *bins) {
    const cs_peak_rule rule(job, templates, pair);
    if (rule.begin >= rule.end)
        return;
    const int bin_count = rule.bin_of(rule.end - 1) + 1;
    for (int bin = threadIdx.x; bin < bin_count; bin += Transform::threads)
        bins[bin] = {0, INT_MAX};
    float loudest = 0;
    unsigned lags = cs_admitted_lags<Transform>(z, rule, &loudest);
    if (bin_count == 1) {
        loudest = __uint_as_float(cs_warp_max(__float_as_uint(loudest)));
        lags &= cs_lags_reaching(z, rule.floor_beside(loudest));
    }
    __syncthreads();
    cs_for_each_lag<Transform>(z, lags, [&](int lag, cs_complex value) {
        atomicMax(&bins[rule.bin_of(lag)].power, __float_as_uint(cs_fused_power(value)));
    });
    __syncthreads();
    cs_for_each_lag<Transform>(z, lags, [&](int lag, cs_complex value) {
        cs_bin_record &bin = bins[rule.bin_of(lag)];
        if (cs_fused_power(value) < rule.floor_beside(__uint_as_float(bin.power)))
            lags &= ~(1U << lag / Transform::threads);
        else
            atomicMin(&bin.first_lag, lag);
    });
    __syncthreads();
    cs_for_each_lag<Transform>(z, lags, [&](int lag, cs_complex value) {
        if (rule.margin > 0 || lag == bins[rule.bin_of(lag)].first_lag)
            rule.report(pair, lag, value, list);
    });
    __syncthreads();
}

/* In the same way, for a job with valleys. A warp's lags of one i are a tile. */
template <typename Transform>
__device__ __forceinline__ void
cs_report_outside_valleys(const cs_complex (&z)[CS_POINTS], const cs_peak_job &job,
                          const cs_filter_templates &templates, cs_pair pair,
                          const cs_peak_list &list, float *powers) {
    static_assert(CS_VALLEY_TILE == CS_WARP);
    constexpr int TILES = Transform::threads * CS_POINTS / CS_VALLEY_TILE;
    float *floors = powers + TILES, loudest = 0;
    const cs_peak_rule rule(job, templates, pair);
    unsigned lags = cs_admitted_lags<Transform>(z, rule, &loudest);
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        powers[Transform::lag(i) / CS_VALLEY_TILE] =
            __uint_as_float(cs_warp_max(lags >> i & 1 ? __float_as_uint(cs_fused_power(z[i])) : 0));
    __syncthreads();
    if (threadIdx.x < TILES)
        floors[threadIdx.x] =
            powers[threadIdx.x] > 0
                ? cs_valley_floor(powers, TILES, threadIdx.x,
                                  cs_valley_reach(job.bin_size, job.valley_width), rule.margin)
                : 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < CS_POINTS; i++)
        if (cs_fused_power(z[i]) < floors[Transform::lag(i) / CS_VALLEY_TILE])
            lags &= ~(1U << i);
    cs_for_each_lag<Transform>(
        z, lags, [&](int lag, cs_complex value) { rule.report(pair, lag, value, list); });
    __syncthreads();
}

/* For any job. Quick where few pairs come near the threshold. */
template <typename Transform> class cs_binned_search {
  public:
    __device__ explicit cs_binned_search(void *transform_memory)
        : bins(static_cast<cs_bin_record *>(transform_memory)) {
    }

    __device__ __forceinline__ void search(cs_complex (&z)[CS_POINTS], float gain, float margin,
                                           const cs_peak_job &job,
                                           const cs_filter_templates &templates, cs_pair pair,
                                           const cs_peak_list &list) {
        const float loudest = cs_loudest_power(z, gain);
        if (!__syncthreads_or(cs_may_reach(loudest, gain, job.threshold - margin)))
            return;
        cs_apply_gain(z, gain);
        if (cs_valley_reach(job.bin_size, job.valley_width) > 0)
            cs_report_outside_valleys<Transform>(z, job, templates, pair, list,
                                                 reinterpret_cast<float *>(bins));
        else
            cs_report_bins<Transform>(z, job, templates, pair, list, bins);
    }

    __device__ void finish(const cs_peak_job &, const cs_peak_list &) {
    }

  private:
    cs_bin_record *bins;
};

/* For jobs with one bin and no placements. Quick even where every pair has a peak: those wait in
 * shared memory, and take their places in the list 32 at a time. */
template <typename Transform> class cs_loudest_search {
  public:
    __device__ explicit cs_loudest_search(void *) {
        if (threadIdx.x < CS_WARP)
            waiting()[threadIdx.x] = {NONE, NONE, {}, 0};
    }

    __device__ __forceinline__ void search(cs_complex (&z)[CS_POINTS], float gain, float,
                                           const cs_peak_job &job, const cs_filter_templates &,
                                           cs_pair pair, const cs_peak_list &list) {
        if (job.lag_end - job.lag_begin < Transform::threads * CS_POINTS)
            blank_outside(z, job);
        const float own = cs_loudest_power(z, gain);
        peak &current = waiting()[count];
        const unsigned of_warp = cs_warp_max(__float_as_uint(own));
        if (threadIdx.x % CS_WARP == 0)
            atomicMax(&current.power, of_warp);
        if (threadIdx.x == 0)
            current.pair = pair;
        __syncthreads();
        if (__float_as_uint(own) == current.power && cs_may_reach(own, gain, job.threshold))
            offer(z, gain, own, current);
        if (++count == CS_WARP)
            finish(job, list);
    }

    __device__ void finish(const cs_peak_job &job, const cs_peak_list &list) {
        __syncthreads();
        if (threadIdx.x < CS_WARP)
            append(job, list);
        count = 0;
    }

  private:
    static constexpr unsigned long long NONE = ~0ULL;

    /* Each part has the lag in its upper half, so that of equal powers the first wins both. */
    struct peak {
        unsigned long long re, im;
        cs_pair pair;
        unsigned power;
    };

    int count = 0;

    static __device__ peak *waiting() {
        __shared__ peak peaks[CS_WARP];
        return peaks;
    }

    static __device__ __forceinline__ void blank_outside(cs_complex (&z)[CS_POINTS],
                                                         const cs_peak_job &job) {
        const unsigned lags = job.lag_end - job.lag_begin;
#pragma unroll
        for (int i = 0; i < CS_POINTS; i++)
            if ((unsigned)(Transform::lag(i) - job.lag_begin) >= lags)
                z[i].re = NAN;
    }

    static __device__ __forceinline__ void offer(const cs_complex (&z)[CS_POINTS], float gain,
                                                 float power, peak &to) {
        int first = -1;
        cs_complex value = {};
#pragma unroll
        for (int i = CS_POINTS - 1; i >= 0; i--) {
            if (cs_fused_power(z[i]) == power) {
                first = i;
                value = z[i];
            }
        }
        if (first < 0)
            return;
        const unsigned long long lag = (unsigned long long)Transform::lag(first) << 32;
        atomicMin(&to.re, lag | __float_as_uint(gain * value.re));
        atomicMin(&to.im, lag | __float_as_uint(gain * value.im));
    }

    /* The first warp empties the waiting peaks into the list, one a lane. */
    static __device__ void append(const cs_peak_job &job, const cs_peak_list &list) {
        const peak found = waiting()[threadIdx.x];
        waiting()[threadIdx.x] = {NONE, NONE, {}, 0};
        const cs_complex value = {__uint_as_float(found.re), __uint_as_float(found.im)};
        const bool counts =
            found.re != NONE && cs_fused_power(value) >= cs_floor_power(job.threshold);
        const unsigned long long index = cs_claim_places(&list.counts->found, counts);
        if (counts && index < (unsigned long long)list.capacity)
            list.peaks[index] = {job.data_base + found.pair.row, found.pair.templ,
                                 (int)(found.re >> 32) - job.lag_begin, 0, value};
    }
};

#endif
