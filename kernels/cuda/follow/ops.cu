#include "kernels/cuda/device.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/shared/coherent.h"
#include "kernels/shared/wave.h"

namespace {

constexpr int THREADS = 128, WARPS = THREADS / CS_WARP;

/* The grid is runs of bins x the rows of one piece; those past the job's end become zeros. */
__global__ void correlate(cs_template_table table, cs_series_job job, int32_t first) {
    const int32_t j = (int32_t)cs_thread_index(), index = first + blockIdx.y;
    if (j >= job.length)
        return;
    cs_complex value = {0, 0};
    if (index < job.count && j < job.bins) {
        const cs_series_row row = job.rows[index];
        const cs_wave wave = cs_wave_of(&table, row.entry);
        const int32_t k = j * job.decimation;
        if (k >= wave.band.first_bin && k < wave.band.end_bin) {
            const cs_placed_piece placed = cs_piece_at(&wave, k);
            value = cs_multiply(row.spectrum[j],
                                cs_scale(cs_piece_conjugate(&placed, k, 0), row.scale));
        }
    }
    job.series[(int64_t)index * job.length + j] = value;
}

/* The grid is leads x runs of slides. */
__global__ void scan_slides(const __grid_constant__ cs_follow_job job) {
    for (int32_t slide = blockIdx.y * THREADS + threadIdx.x;
         slide <= job.leads[blockIdx.x].ring.slides; slide += gridDim.y * THREADS)
        cs_scan_slide(&job, blockIdx.x, slide);
}

/* A warp scores one hit, and its lanes share out the cells. */
__global__ void score_hits(const __grid_constant__ cs_follow_job job, int32_t hit_count) {
    __shared__ cs_coherent_inputs all_inputs[WARPS];
    __shared__ float all_tempers[WARPS][CS_NETWORK_SIZE];
    if (cs_warp_index() >= hit_count)
        return;
    cs_hit *hit = &job.hits[cs_warp_index()];
    const cs_lead *lead = &job.leads[hit->lead];
    cs_coherent_inputs *inputs = &all_inputs[threadIdx.x / CS_WARP];
    float *tempers = all_tempers[threadIdx.x / CS_WARP];
    cs_gather_values(&job, hit, cs_lane(), CS_WARP, inputs);
    __syncwarp();
    if (cs_lane() == 0)
        cs_find_peaks_and_temper(&job, hit, inputs, tempers);
    __syncwarp();
    const float sum = cs_warp_sum(cs_sum_cells(&job, lead, inputs, tempers, cs_lane(), CS_WARP));
    if (cs_lane() == 0)
        hit->coherence = cs_coherence_of(lead, inputs, sum);
}

cs_status make_series(cs_device *device, const cs_template_table *table, const cs_series_job *job) {
    const int32_t piece = cs_series_piece(job->length);
    const dim3 grid((unsigned)cs_divide_up(job->length, 2 * THREADS), piece);
    for (int32_t first = 0; first < job->count; first += piece) {
        cs_complex *rows = job->series + (int64_t)first * job->length;
        CS_TRY(cs_launch(device, correlate, grid, 2 * THREADS, 0, *table, *job, first));
        CS_TRY(cs_fft(device, CS_FFT_INVERSE, job->length, piece, rows, rows));
    }
    return CS_OK;
}

cs_status scan(cs_device *device, const cs_follow_job *job) {
    const unsigned runs = (unsigned)CS_MIN(cs_divide_up(job->most_slides + 1, THREADS), 1024);
    return cs_launch(device, scan_slides, dim3(job->lead_count, runs), THREADS, 0, *job);
}

cs_status score(cs_device *device, const cs_follow_job *job, int32_t hit_count) {
    return cs_launch(device, score_hits, (unsigned)cs_divide_up(hit_count, WARPS), THREADS, 0, *job,
                     hit_count);
}

} // namespace

const struct cs_follow_ops cs_cuda_follow_ops = {make_series, scan, score};
