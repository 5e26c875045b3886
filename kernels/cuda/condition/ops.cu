#include "kernels/condition_items.h"
#include "kernels/cuda/device.cuh"

namespace {

/* One item of any job, chosen by the job's type. */
#define ITEM(job_type, item)                                                                       \
    __device__ void run_item(const job_type &job, int64_t row, int64_t column) {                   \
        item(&job, row, column);                                                                   \
    }

ITEM(cs_recursion_job, cs_recursion_item)
ITEM(cs_fir_job, cs_fir_item)
ITEM(cs_window_job, cs_window_item)
ITEM(cs_add_job, cs_add_item)
ITEM(cs_notch_job, cs_notch_item)
ITEM(cs_frames_job, cs_frames_item)
ITEM(cs_power_job, cs_power_item)
ITEM(cs_average_job, cs_average_item)
ITEM(cs_whitener_job, cs_whitener_item)
ITEM(cs_truncate_job, cs_truncate_item)
ITEM(cs_weighting_job, cs_weighting_item)
ITEM(cs_levels_job, cs_levels_item)

template <typename Job> __global__ void run_items(const Job job, cs_grid grid) {
    const int64_t index = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (index < grid.rows * grid.columns)
        run_item(job, index / grid.columns, index % grid.columns);
}

template <typename Job> cs_status run_grid(cs_device *device, const Job *job, cs_grid grid) {
    /* Jobs of one column have few, long items, which small blocks spread over more of the GPU. */
    const int threads = grid.columns == 1 ? 32 : 256;
    const auto blocks = (unsigned)cs_divide_up(grid.rows * grid.columns, threads);
    return cs_launch(device, run_items<Job>, blocks, threads, 0, *job, grid);
}

template <typename Job> cs_status run(cs_device *device, const Job *job) {
    return run_grid(device, job, job->grid);
}

cs_status run_recursion(cs_device *device, const cs_recursion_job *job) {
    return run_grid(device, job, cs_recursion_grid(job));
}

cs_status run_average(cs_device *device, const cs_average_job *job) {
    return run_grid(device, job, cs_average_grid(job));
}

} // namespace

const struct cs_condition_ops cs_cuda_condition_ops = {
    run_recursion,        run<cs_fir_job>,      run<cs_window_job>,    run<cs_add_job>,
    run<cs_notch_job>,    run<cs_frames_job>,   run<cs_power_job>,     run_average,
    run<cs_whitener_job>, run<cs_truncate_job>, run<cs_weighting_job>, run<cs_levels_job>,
};
