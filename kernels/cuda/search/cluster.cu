#include <cub/device/device_select.cuh>

#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cluster.h"

namespace {

__global__ void cluster_short_runs(const __grid_constant__ cs_clustering job) {
    if (cs_starts_open_run(&job, cs_thread_index()))
        cs_cluster_run(&job, {0, 1}, cs_thread_index());
}

/* For findchirp, where each sample of a glitch is a point. A warp takes the runs that start among
 * its points, one after another. */
__global__ void cluster_long_runs(const __grid_constant__ cs_clustering job) {
    const int64_t first = cs_thread_index() - cs_lane();
    for (unsigned starts = __ballot_sync(CS_ALL_LANES, cs_starts_open_run(&job, cs_thread_index()));
         starts; starts &= starts - 1)
        cs_cluster_run(&job, {cs_lane(), CS_WARP}, first + __ffs(starts) - 1);
}

struct is_trigger {
    cs_point_selection job;

    __host__ __device__ bool operator()(const cs_point &point) const {
        return cs_point_is_trigger(&job, &point);
    }
};

} // namespace

cs_status cs_cuda_cluster(cs_device *device, const cs_clustering *job) {
    return cs_launch_threads(
        device, job->findchirp && job->window > 0 ? cluster_long_runs : cluster_short_runs,
        job->count, *job);
}

/* Not in place: there CUB 2.3 to 2.5 can overwrite items before they are read, on a
 * busy GPU (NVIDIA/cccl issue 1730). */
cs_status cs_cuda_keep_points(cs_device *device, const cs_point_selection *job, cs_scratch *scratch,
                              int64_t *kept) {
    constexpr size_t COUNT_BYTES = 256;
    const size_t room = cs_divide_up(job->count, 32) * 32;
    cs_point *chosen = nullptr;
    size_t bytes = 0;
    /* With no space, it only says how much it needs. */
    const auto select = [&](void *space) {
        return cub::DeviceSelect::If(space, bytes, job->points, chosen, (int64_t *)scratch->bytes,
                                     (int)job->count, is_trigger{*job}, cs_cuda_stream(device));
    };
    CS_CUDA_TRY(select(nullptr));
    CS_TRY(cs_scratch_reserve(scratch, COUNT_BYTES + room * sizeof *chosen + bytes));
    chosen = (cs_point *)(scratch->bytes + COUNT_BYTES);
    CS_CUDA_TRY(select(chosen + room));
    CS_TRY(cs_download(device, kept, scratch->bytes, sizeof *kept));
    return cs_copy(device, job->points, chosen, *kept * sizeof *chosen);
}
