/* The search's usual case: a pair with a margin and a few wide bins. Only warps that hold a lag
 * near the threshold do any work, at the cost of no barrier beyond the one that the transform
 * needs, and peaks wait in shared memory to take their places in the list together. */
#ifndef CS_KERNELS_CUDA_FILTER_CONTENDER_SEARCH_CUH
#define CS_KERNELS_CUDA_FILTER_CONTENDER_SEARCH_CUH

#include "kernels/cuda/filter/block_search.cuh"

constexpr int CS_MOST_CONTENDER_BINS = 16;

template <typename Transform> class cs_contender_search {
  public:
    __device__ explicit cs_contender_search(void *transform_memory) : general(transform_memory) {
        if (threadIdx.x < CS_MOST_CONTENDER_BINS)
            shared().loudest[0][threadIdx.x] = 0;
        if (threadIdx.x == 0)
            shared().count = 0;
    }

    __device__ __forceinline__ void search(cs_complex (&z)[CS_POINTS], float gain, float margin,
                                           const cs_peak_job &job,
                                           const cs_filter_templates &templates, cs_pair pair,
                                           const cs_peak_list &list) {
        if (!(margin > 0))
            return general.search(z, gain, margin, job, templates, pair, list);
        unsigned *loudest = shared().loudest[turn];
        turn ^= 1;
        if (threadIdx.x < CS_WARP)
            tidy_up(list);
        const float own = cs_loudest_power(z, gain);
        if (!__any_sync(CS_ALL_LANES, cs_may_reach(own, gain, job.threshold - margin))) {
            meet();
            return;
        }
        cs_apply_gain(z, gain);
        const cs_peak_rule rule(job, templates, pair);
        unsigned lags =
            cs_lags_reaching(z, rule.floor) & lags_from(rule.begin) & ~lags_from(rule.end);
        for_each_bin(rule, lags, [&](int bin, unsigned inside) {
            const unsigned most = cs_warp_max(__float_as_uint(loudest_of(z, inside)));
            if (cs_lane() == 0)
                atomicMax(&loudest[bin], most);
        });
        meet();
        unsigned contenders = 0;
        for_each_bin(rule, lags, [&](int bin, unsigned inside) {
            const float floor = rule.floor_beside(__uint_as_float(loudest[bin]));
            contenders |= inside & cs_lags_reaching(z, floor);
        });
        cs_for_each_lag<Transform>(z, contenders, [&](int lag, cs_complex value) {
            const int place = atomicAdd(&shared().count, 1);
            if (place < ROOM)
                shared().waiting[place] = rule.peak(pair, lag, value);
            else
                rule.report(pair, lag, value, list);
        });
    }

    __device__ void finish(const cs_peak_job &, const cs_peak_list &list) {
        __syncthreads();
        if (threadIdx.x < CS_WARP)
            append(list);
    }

  private:
    static constexpr int ROOM = Transform::threads;

    struct state {
        unsigned loudest[2][CS_MOST_CONTENDER_BINS]; /* bits of powers; pairs take turns */
        int count;
        cs_peak waiting[ROOM];
    };

    cs_binned_search<Transform> general;
    int turn = 0;

    static __device__ state &shared() {
        __shared__ state all;
        return all;
    }

    /* The block's barrier, which whole warps may reach from different places. */
    static __device__ __forceinline__ void meet() {
        asm volatile("barrier.sync 0;" ::: "memory");
    }

    /* Of the thread's lags, as bits. */
    static __device__ __forceinline__ unsigned lags_from(int lag) {
        const int clamped = min(max(lag, 0), Transform::threads * CS_POINTS);
        return ~0U << (unsigned)(clamped + Transform::threads - 1 - threadIdx.x) /
                          Transform::threads;
    }

    /* Calls visit(bin, the thread's lags in it) for each bin in which the warp has any. */
    template <typename Visit>
    static __device__ __forceinline__ void for_each_bin(const cs_peak_rule &rule, unsigned lags,
                                                        Visit visit) {
        const int size = min(rule.bin_size, Transform::threads * CS_POINTS);
        int end =
            rule.begin +
            min(rule.bin_size - (rule.begin + rule.offset - rule.first_bin * rule.bin_size), size);
#pragma unroll 1
        for (int bin = 0; __any_sync(CS_ALL_LANES, lags); bin++, end += size) {
            const unsigned inside = lags & ~lags_from(end);
            lags ^= inside;
            if (__any_sync(CS_ALL_LANES, inside))
                visit(bin, inside);
        }
    }

    static __device__ __forceinline__ float loudest_of(const cs_complex (&z)[CS_POINTS],
                                                       unsigned lags) {
        float loudest = 0;
#pragma unroll
        for (int i = 0; i < CS_POINTS; i++)
            if (lags >> i & 1)
                loudest = fmaxf(loudest, cs_fused_power(z[i]));
        return loudest;
    }

    /* The first warp does this while the others touch neither the next pair's bins nor the peaks.
     */
    __device__ __forceinline__ void tidy_up(const cs_peak_list &list) const {
        if (threadIdx.x < CS_MOST_CONTENDER_BINS)
            shared().loudest[turn][threadIdx.x] = 0;
        if (shared().count >= ROOM / 2)
            append(list);
    }

    static __device__ __forceinline__ void append(const cs_peak_list &list) {
        const int count = min(shared().count, ROOM);
        __syncwarp();
        unsigned long long first = 0;
        if (threadIdx.x == 0 && count > 0) {
            first = atomicAdd(&list.counts->found, (unsigned long long)count);
            shared().count = 0;
        }
        first = __shfl_sync(CS_ALL_LANES, first, 0);
#pragma unroll 1
        for (int i = threadIdx.x; i < count; i += CS_WARP)
            if (first + i < (unsigned long long)list.capacity)
                list.peaks[first + i] = shared().waiting[i];
    }
};

#endif
