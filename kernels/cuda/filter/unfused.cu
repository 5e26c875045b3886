/* Lengths without a fused kernel: product, cuFFT and peak search, a bounded batch at a time. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int CHUNK = 512; /* lags that one warp searches */
constexpr int64_t BATCH_SAMPLES = 1 << 22;

/* Pairs first .. first + count of a list, or without one of the job, row by row. */
struct batch {
    const cs_pair *listed;
    int first, count, length;

    __device__ cs_pair pair(const cs_peak_job &job, int index) const {
        return cs_pair_at(job, listed, first + index);
    }
};

struct search_arrays {
    const cs_complex *series;
    unsigned long long *loudest; /* count x bin_count keys, starting as 0 */
    int bin_count;
    float *chunk_powers; /* the loudest admitted power in each chunk, or -1 */
};

/* A warp's chunk of one pair's series. */
struct chunk {
    int index, pair, first_lag, end_lag;

    __device__ explicit chunk(const batch &pairs) {
        const int size = min(CHUNK, pairs.length), chunks = pairs.length / size;
        index = (blockIdx.x * THREADS + threadIdx.x) / CS_WARP;
        pair = index / chunks;
        first_lag = index % chunks * size + threadIdx.x % CS_WARP;
        end_lag = (index % chunks + 1) * size;
    }
};

/* Larger for the louder lag, and of equals for the first. */
__device__ unsigned long long key_of(float power, int lag) {
    return (unsigned long long)__float_as_uint(power) << 32 | ~(unsigned)lag;
}

__global__ void multiply(cs_peak_job job, cs_filter_templates templates, int bins, batch pairs,
                         cs_complex *products) {
    const chunk part(pairs);
    if (part.pair >= pairs.count)
        return;
    const cs_pair pair = pairs.pair(job, part.pair);
    if (pair.row < 0)
        return;
    const int templ = pair.templ;
    const float gain = cs_pair_gain(&job, &templates, pair);
    const cs_complex *__restrict__ data = job.data + (size_t)pair.row * bins;
    const cs_complex *__restrict__ spectrum = templates.spectra + (size_t)templ * bins;
    cs_complex *__restrict__ product = products + (size_t)part.pair * pairs.length;
#pragma unroll 8
    for (int k = part.first_lag; k < part.end_lag; k += CS_WARP)
        product[k] = k < bins ? cs_multiply_conjugate(data[k], cs_scale(spectrum[k], gain))
                              : cs_complex{0, 0};
}

__global__ void find_loudest(cs_peak_job job, cs_filter_templates templates, batch pairs,
                             search_arrays arrays) {
    const chunk part(pairs);
    if (part.pair >= pairs.count || pairs.pair(job, part.pair).row < 0)
        return;
    const cs_peak_rule rule(job, templates, pairs.pair(job, part.pair));
    const cs_complex *series = arrays.series + (size_t)part.pair * pairs.length;
    unsigned long long *loudest = arrays.loudest + (size_t)part.pair * arrays.bin_count;
    unsigned long long key = 0;
    int bin = 0;
    float chunk_power = 0;
#pragma unroll 8
    for (int lag = part.first_lag; lag < part.end_lag; lag += CS_WARP) {
        const float power = cs_fused_power(series[lag]);
        if (!rule.admits(lag, power))
            continue;
        if (key && rule.bin_of(lag) != bin) {
            atomicMax(loudest + bin, key);
            key = 0;
        }
        bin = rule.bin_of(lag);
        key = CS_MAX(key, key_of(power, lag));
        chunk_power = fmaxf(chunk_power, power);
    }
    if (key)
        atomicMax(loudest + bin, key);
    const bool any = __ballot_sync(CS_ALL_LANES, key != 0);
    chunk_power = __uint_as_float(cs_warp_max(__float_as_uint(chunk_power)));
    if (threadIdx.x % CS_WARP == 0)
        arrays.chunk_powers[part.index] = any ? chunk_power : -1;
}

__global__ void report_chunks(cs_peak_job job, cs_filter_templates templates, batch pairs,
                              search_arrays arrays, cs_peak_list list) {
    const chunk part(pairs);
    if (cs_thread_index() == 0)
        list.counts->refined += pairs.count;
    if (part.pair >= pairs.count || pairs.pair(job, part.pair).row < 0 ||
        arrays.chunk_powers[part.index] < 0)
        return;
    const cs_pair pair = pairs.pair(job, part.pair);
    const cs_peak_rule rule(job, templates, pair);
    const cs_complex *series = arrays.series + (size_t)part.pair * pairs.length;
    const unsigned long long *loudest = arrays.loudest + (size_t)part.pair * arrays.bin_count;
    for (int lag = part.first_lag; lag < part.end_lag; lag += CS_WARP) {
        const float power = cs_fused_power(series[lag]);
        if (!rule.admits(lag, power))
            continue;
        const unsigned long long key = loudest[rule.bin_of(lag)];
        if (rule.margin > 0 ? power >= rule.floor_beside(__uint_as_float(key >> 32))
                            : key == key_of(power, lag))
            rule.report(pair, lag, series[lag], list);
    }
}

int64_t chunk_count(const batch &pairs) {
    return pairs.count * cs_divide_up(pairs.length, CHUNK);
}

template <typename Function, typename... Arguments>
cs_status launch(cs_filter_kernel *kernel, const batch &pairs, Function function,
                 Arguments... arguments) {
    return cs_launch(kernel->device, function, cs_divide_up(chunk_count(pairs), THREADS / CS_WARP),
                     THREADS, 0, arguments...);
}

/* Batches are powers of two, so that jobs of any size share a few cuFFT plans. */
template <typename Run>
cs_status for_each_batch(cs_filter_kernel *kernel, const cs_peak_job &job,
                         const cs_pair_list *pairs, Run run) {
    int32_t total = pairs ? pairs->capacity : job.data_count * job.template_count;
    if (pairs && pairs->count)
        CS_TRY(cs_download(kernel->device, &total, pairs->count, sizeof total));
    const int64_t samples = CS_MIN(BATCH_SAMPLES, cs_scratch_room(kernel, sizeof(cs_complex)));
    int count = (int)CS_MAX(1, samples / kernel->shape.length);
    for (int first = 0; first < total; first += count) {
        while (count > total - first)
            count /= 2;
        CS_TRY(run(batch{pairs ? pairs->pairs : nullptr, first, count, kernel->shape.length}));
    }
    return CS_OK;
}

cs_status transform(cs_filter_kernel *kernel, const cs_peak_job &job, const batch &pairs,
                    cs_complex *series) {
    CS_TRY(
        launch(kernel, pairs, multiply, job, kernel->templates, kernel->shape.bins, pairs, series));
    return cs_fft(kernel->device, CS_FFT_INVERSE, pairs.length, pairs.count, series, series);
}

cs_status search(cs_filter_kernel *kernel, const cs_peak_job &job, const batch &pairs,
                 const cs_peak_list &list) {
    cs_unfused_scratch &scratch = kernel->unfused;
    /* A placement can put the window across one more bin. */
    const int lags = job.lag_end - job.lag_begin;
    const int bin_count = (int)CS_MIN(lags, cs_divide_up(lags, job.bin_size) + 1);
    const size_t keys = (size_t)pairs.count * bin_count;
    CS_TRY(cs_reserve(kernel, scratch.series, (size_t)pairs.count * pairs.length));
    CS_TRY(cs_reserve(kernel, scratch.loudest, keys));
    CS_TRY(cs_reserve(kernel, scratch.chunk_powers, chunk_count(pairs)));
    CS_TRY(cs_clear(kernel->device, scratch.loudest, keys * sizeof *scratch.loudest));
    CS_TRY(transform(kernel, job, pairs, scratch.series));
    const search_arrays arrays = {scratch.series, scratch.loudest, bin_count, scratch.chunk_powers};
    CS_TRY(launch(kernel, pairs, find_loudest, job, kernel->templates, pairs, arrays));
    return launch(kernel, pairs, report_chunks, job, kernel->templates, pairs, arrays, list);
}

} // namespace

cs_status cs_unfused_peaks(cs_filter_kernel *kernel, const cs_peak_job &job,
                           const cs_pair_list *pairs, const cs_peak_list &list) {
    return for_each_batch(kernel, job, pairs,
                          [&](const batch &some) { return search(kernel, job, some, list); });
}

cs_status cs_unfused_series(cs_filter_kernel *kernel, const cs_peak_job &job,
                            const cs_pair_list *pairs, cs_complex *series) {
    return for_each_batch(kernel, job, pairs, [&](const batch &some) {
        return transform(kernel, job, some, series + (int64_t)some.first * some.length);
    });
}
