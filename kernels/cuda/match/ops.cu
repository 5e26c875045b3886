#include "kernels/cuda/device.cuh"
#include "kernels/cuda/match/find.cuh"
#include "kernels/shared/match_row.h"

namespace {

constexpr int WARPS = 4;

struct warp_memory {
    cs_match_row row;
    cs_recipe recipe;
    cs_cell_values values;
};

/* A warp a row. The orders are in the host's memory, which whole warps read best. */
__global__ void __launch_bounds__(WARPS *CS_WARP) fill_rows(const cs_row_job job) {
    __shared__ warp_memory memory[WARPS];
    const int64_t index = cs_warp_index();
    if (index >= job.count)
        return;
    warp_memory &own = memory[threadIdx.x / CS_WARP];
    const cs_row_order *order = job.orders + (job.picks ? job.picks[index] : index);
    const cs_row_band band = order->band;
    if (order->has_recipe) {
        cs_warp_copy(&own.recipe, &order->recipe);
        cs_recipe_on_cells(&own.recipe, job.cells, cs_lane(), CS_WARP, &own.values);
        __syncwarp();
    } else {
        cs_warp_copy(&own.values, &order->values);
    }
    if (cs_lane() == 0)
        cs_row_finish(job.cells, band, &own.values, &own.row);
    __syncwarp();
    cs_warp_copy(job.rows + (job.places ? job.places[index] : index), &own.row);
    cs_warp_copy(job.sketches + index, &own.row.sketch);
}

cs_status make_rows(cs_device *device, const cs_row_job *job) {
    return cs_launch(device, fill_rows, (unsigned)cs_divide_up(job->count, WARPS), WARPS * CS_WARP,
                     0, *job);
}

} // namespace

const struct cs_match_ops cs_cuda_match_ops = {make_rows, cs_cuda_find_matches};
