#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/excess.h"

namespace {

__global__ void whiten_rows(cs_segment_set data, cs_excess_search job) {
    const int32_t i = (int32_t)cs_thread_index();
    if (i >= job.rows * job.length)
        return;
    const int32_t index = i % job.length, k = cs_excess_row_start(&job, i / job.length) + index;
    const float *inverse = cs_psd_of(&data, data.windows[job.segment].psd).inverse;
    job.scratch[i] =
        k >= 0 && k < data.samples / 2
            ? cs_excess_input(cs_spectrum_of(&data, job.segment)[k], inverse[k], index, job.length)
            : cs_make_complex(0, 0);
}

__global__ void list_loud_tiles(cs_segment_set data, cs_excess_search job) {
    const int32_t i = (int32_t)cs_thread_index();
    if (i < job.rows * job.ticks)
        cs_note_excess(&data, &job, i / job.ticks, i % job.ticks);
}

} // namespace

cs_status cs_cuda_find_excess(cs_device *device, const cs_segment_set *data,
                              const cs_excess_search *job) {
    CS_TRY(cs_launch_threads(device, whiten_rows, job->rows * job->length, *data, *job));
    CS_TRY(cs_fft(device, CS_FFT_INVERSE, job->length, job->rows, job->scratch, job->scratch));
    return cs_launch_threads(device, list_loud_tiles, job->rows * job->ticks, *data, *job);
}
