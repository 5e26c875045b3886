#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/point.h"

namespace {

__global__ void list_candidates(cs_found_peaks found, cs_candidate_list list) {
    if (cs_thread_index() < found.count)
        cs_list_candidate(&found, &list, cs_thread_index());
}

__global__ void make_points(cs_candidate_list list, cs_point *points) {
    const int64_t i = cs_thread_index();
    if (i < list.count)
        points[i] = cs_candidate_point(&list, list.keys[i], list.estimates[i]);
}

} // namespace

cs_status cs_cuda_list_candidates(cs_device *device, const cs_found_peaks *found,
                                  const cs_candidate_list *list) {
    return cs_launch_threads(device, list_candidates, found->count, *found, *list);
}

cs_status cs_cuda_sort_candidates(cs_device *device, const cs_candidate_list *list,
                                  cs_scratch *scratch, cs_point *points) {
    static_assert(sizeof(cs_estimate) == sizeof(uint64_t), "estimates are sorted as words");
    const size_t spare = cs_divide_up(list->count, 32) * 32;
    cub::DoubleBuffer<uint64_t> keys(list->keys, nullptr),
        estimates((uint64_t *)list->estimates, nullptr);
    size_t bytes = 0;
    /* With no space, it only says how much it needs. */
    const auto sort = [&](void *space) {
        return cub::DeviceRadixSort::SortPairs(space, bytes, keys, estimates, (uint32_t)list->count,
                                               0, cs_key_bits(list), cs_cuda_stream(device));
    };
    CS_CUDA_TRY(sort(nullptr));
    CS_TRY(cs_scratch_reserve(scratch, 2 * spare * sizeof(uint64_t) + bytes));
    uint64_t *words = (uint64_t *)scratch->bytes;
    keys = {list->keys, words};
    estimates = {(uint64_t *)list->estimates, words + spare};
    CS_CUDA_TRY(sort(words + 2 * spare));
    cs_candidate_list sorted = *list;
    sorted.keys = keys.Current();
    sorted.estimates = (cs_estimate *)estimates.Current();
    return cs_launch_threads(device, make_points, list->count, sorted, points);
}
