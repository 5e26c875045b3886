#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/series.h"
#include "kernels/shared/wave.h"

namespace {

/* The grid is runs of bins x templates. */
__global__ void correlate(cs_template_table table, cs_segment_set data, cs_correlation job) {
    const int32_t k = (int32_t)cs_thread_index(), bins = data.samples / 2;
    if (k >= bins)
        return;
    const cs_wave wave = cs_wave_of(&table, cs_correlated_entry(&job, blockIdx.y));
    cs_complex conjugate = {0, 0};
    if (k >= wave.band.first_bin && k < wave.band.end_bin) {
        const cs_placed_piece placed = cs_piece_at(&wave, k);
        conjugate = cs_scale(cs_piece_conjugate(&placed, k, 0), job.scale);
    }
#pragma unroll 4
    for (int32_t s = 0; s < job.segment_count; s++) {
        cs_complex *row = cs_correlation_row(&job, blockIdx.y, s);
        const float2 bin = __ldg((const float2 *)cs_spectrum_of(&data, job.first_segment + s) + k);
        row[k] = cs_multiply(cs_make_complex(bin.x, bin.y), conjugate);
        if (job.row_length == data.samples)
            row[bins + k] = cs_make_complex(0, 0);
    }
}

/* A warp calls this, and gets the floor of each tile from `begin` on. */
__device__ const float *valley_floors(const cs_complex *series, int32_t begin, int32_t end,
                                      float gain, int32_t reach, float margin) {
    static_assert(CS_SCAN_TILES == CS_WARP && CS_VALLEY_TILE == CS_WARP);
    __shared__ float tiles[CS_SEARCH_THREADS / CS_WARP][CS_SCAN_TILES];
    float *powers = tiles[threadIdx.x / CS_WARP];
    for (int32_t tile = 0, i = begin + cs_lane(); tile < CS_SCAN_TILES; tile++, i += CS_WARP)
        powers[tile] = cs_warp_max(i < end ? cs_power(cs_scale(series[i], gain)) : 0);
    __syncwarp();
    const float floor = cs_valley_floor(powers, CS_SCAN_TILES, cs_lane(), reach, margin);
    __syncwarp();
    powers[cs_lane()] = floor;
    __syncwarp();
    return powers;
}

/* A warp takes cs_scan_stride samples of one series. */
__global__ void scan_strides(cs_segment_set data, cs_correlation job, cs_series_scan scan,
                             cs_peak_list list, int32_t strides) {
    const int32_t row = (int32_t)(cs_warp_index() / strides), index = row / job.segment_count;
    if (index >= job.count)
        return;
    const int32_t s = row % job.segment_count, segment = job.first_segment + s;
    const int32_t member = cs_correlated_entry(&job, index);
    const int32_t begin = (int32_t)(cs_warp_index() % strides) * cs_scan_stride(&scan);
    const cs_segment_window window = data.windows[segment];
    const int32_t end = CS_MIN(begin + cs_scan_stride(&scan), window.analyse_span);
    const cs_complex *series = cs_correlation_row(&job, index, s) + window.analyse_begin;
    float power = 0;
#pragma unroll 4
    for (int32_t i = begin + cs_lane(); i < end; i += CS_WARP)
        power = fmaxf(power, cs_power(series[i]));
    const float gain = 1 / sqrtf(scan.sigmasq[(int64_t)window.psd * scan.member_count + member]);
    const float loudest = gain * sqrtf(cs_warp_max(power)), least = cs_scan_floor(&scan, loudest);
    if (!(loudest >= least))
        return;
    const int32_t reach = cs_valley_reach(scan.bin_size, scan.valley_width);
    const float margin = cs_rounding_margin(loudest);
    const float *floors =
        reach > 0 ? valley_floors(series, begin, end, gain, reach, margin) : nullptr;
    for (int32_t i = begin + cs_lane(); i < end; i += CS_WARP) {
        const cs_complex value = cs_scale(series[i], gain);
        if (cs_power(value) <
            fmaxf(least * least, floors ? floors[(i - begin) / CS_VALLEY_TILE] : 0))
            continue;
        const int64_t slot = (int64_t)atomicAdd(&list.counts->found, 1);
        if (slot < list.capacity)
            list.peaks[slot] = {segment, member, i, margin, value};
    }
}

} // namespace

cs_status cs_cuda_filter_segments(cs_device *device, const cs_template_table *table,
                                  const cs_segment_set *data, const cs_correlation *job) {
    const dim3 grid((unsigned)cs_divide_up(data->samples / 2, CS_SEARCH_THREADS), job->count);
    CS_TRY(cs_launch(device, correlate, grid, CS_SEARCH_THREADS, 0, *table, *data, *job));
    return cs_fft(device, CS_FFT_INVERSE, job->row_length, (int64_t)job->count * job->segment_count,
                  job->rows, job->rows);
}

cs_status cs_cuda_scan_series(cs_device *device, const cs_segment_set *data,
                              const cs_correlation *job, const cs_series_scan *scan,
                              const cs_peak_list *list) {
    const int32_t strides = (int32_t)cs_divide_up(data->samples, cs_scan_stride(scan));
    return cs_launch_warps(device, scan_strides, (int64_t)job->count * job->segment_count * strides,
                           *data, *job, *scan, *list, strides);
}
