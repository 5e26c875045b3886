#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cluster.h"

namespace {

__global__ void make_keys(cs_settlement job, uint64_t *keys, uint32_t *indices) {
    const int64_t i = cs_thread_index();
    if (i >= job.peak_count)
        return;
    keys[i] = cs_peak_key(&job, &job.peaks[i]);
    indices[i] = (uint32_t)i;
}

__global__ void cluster_points(cs_template_table table, cs_settlement job, const cs_point *points,
                               uint8_t *keep) {
    if (cs_thread_index() < job.peak_count)
        cs_cluster_point(&table, &job, points, cs_thread_index(), keep);
}

/* The arrays of one call, laid out from `start`. */
struct workspace {
    uintptr_t end;
    cs_point *points, *triggers;
    uint64_t *keys, *sorted_keys;
    uint32_t *indices, *order;
    uint8_t *keep;
    int64_t *kept;
    char *library;

    template <typename Item> void place(Item *&array, size_t count) {
        array = reinterpret_cast<Item *>(end);
        end += cs_divide_up(count * sizeof(Item), 256) * 256;
    }

    workspace(const char *start, size_t count, size_t library_bytes)
        : end(reinterpret_cast<uintptr_t>(start)) {
        place(points, count);
        place(triggers, count);
        place(keys, count);
        place(sorted_keys, count);
        place(indices, count);
        place(order, count);
        place(keep, count);
        place(kept, 1);
        place(library, library_bytes);
    }
};

/* With no library space, these two only say how much they need. */
cudaError_t sort_keys(const workspace &space, char *library, size_t &bytes, uint32_t count,
                      int32_t members, cudaStream_t stream) {
    const int key_bits = CS_POSITION_BITS + CS_SEGMENT_BITS + cs_octave_of(members) + 1;
    return cub::DeviceRadixSort::SortPairs(library, bytes, space.keys, space.sorted_keys,
                                           space.indices, space.order, count, 0, key_bits, stream);
}

cudaError_t select_kept(const workspace &space, char *library, size_t &bytes, uint32_t count,
                        cudaStream_t stream) {
    return cub::DeviceSelect::Flagged(library, bytes, space.points, space.keep, space.triggers,
                                      space.kept, count, stream);
}

} // namespace

cs_status cs_settle(cs_device *device, const cs_template_table *table, const cs_segment_set *data,
                    const cs_settlement *job, const cs_point **triggers, int64_t *count) {
    const cudaStream_t stream = cs_cuda_stream(device);
    const uint32_t total = (uint32_t)job->peak_count;
    const workspace nowhere(nullptr, total, 0);
    size_t sort_bytes = 0, select_bytes = 0;
    CS_CUDA_TRY(sort_keys(nowhere, nullptr, sort_bytes, total, table->member_count, stream));
    CS_CUDA_TRY(select_kept(nowhere, nullptr, select_bytes, total, stream));
    const size_t library_bytes = CS_MAX(sort_bytes, select_bytes);
    /* In coarse steps, since growing stalls the device. */
    const size_t bytes = cs_divide_up(nowhere.end + library_bytes, 1 << 25) << 25;
    CS_TRY(CS_GROW_DEVICE_ARRAY(job->scratch_pool, *job->scratch, bytes));
    const workspace space(*job->scratch, total, library_bytes);

    CS_TRY(cs_launch_threads(device, make_keys, total, *job, space.keys, space.indices));
    CS_CUDA_TRY(sort_keys(space, space.library, sort_bytes, total, table->member_count, stream));
    CS_TRY(cs_find_edges(device, table, data, job, space.order));
    CS_TRY(cs_evaluate_points(device, table, data, job, space.order, space.points));
    CS_TRY(
        cs_launch_threads(device, cluster_points, total, *table, *job, space.points, space.keep));
    CS_CUDA_TRY(select_kept(space, space.library, select_bytes, total, stream));
    CS_TRY(cs_download(device, count, space.kept, sizeof *count));
    *triggers = space.triggers;
    return job->tiles ? cs_veto_sine_gaussian(device, table, data, job, space.triggers, *count)
                      : CS_OK;
}
