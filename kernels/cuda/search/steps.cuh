/* The GPU's search kernels, as kernels/search.h describes them. */
#ifndef CS_KERNELS_CUDA_SEARCH_STEPS_CUH
#define CS_KERNELS_CUDA_SEARCH_STEPS_CUH

#include "kernels/cuda/device.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/shared/search_steps.h"

constexpr int CS_SEARCH_THREADS = 256;

/* One thread for each of `count` items; kernels skip those beyond it. */
template <typename Kernel, typename... Arguments>
cs_status cs_launch_threads(cs_device *device, Kernel kernel, int64_t count,
                            Arguments... arguments) {
    return cs_launch(device, kernel, (unsigned)cs_divide_up(count, CS_SEARCH_THREADS),
                     CS_SEARCH_THREADS, 0, arguments...);
}

template <typename Kernel, typename... Arguments>
cs_status cs_launch_warps(cs_device *device, Kernel kernel, int64_t count, Arguments... arguments) {
    return cs_launch_threads(device, kernel, count * CS_WARP, arguments...);
}

/* Fills job->edges for the members that have peaks; `order` sorts the peaks. */
cs_status cs_find_edges(cs_device *device, const cs_template_table *table,
                        const cs_segment_set *data, const cs_settlement *job,
                        const uint32_t *order);

/* Makes points[i] from the peak order[i], with its exact values, and checks the peak's margin. */
cs_status cs_evaluate_points(cs_device *device, const cs_template_table *table,
                             const cs_segment_set *data, const cs_settlement *job,
                             const uint32_t *order, cs_point *points);

cs_status cs_veto_sine_gaussian(cs_device *device, const cs_template_table *table,
                                const cs_segment_set *data, const cs_settlement *job,
                                cs_point *points, int64_t count);

#endif
