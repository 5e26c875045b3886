#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/piece_fit.h"

namespace {

constexpr int THREADS = 64;

/* A block of threads takes one member. */
__global__ void fit_pieces(cs_template_table table, const __grid_constant__ cs_tabulation job) {
    const cs_table_entry entry = table.entries[blockIdx.x];
    const cs_recipe *recipe = &job.recipes[blockIdx.x];
    for (int32_t i = threadIdx.x; recipe->kind != CS_RECIPE_NONE && i < entry.grid.count;
         i += THREADS)
        job.pieces[entry.first_piece + i] = cs_recipe_piece(&job, recipe, entry.grid, i);
}

} // namespace

cs_status cs_cuda_tabulate(cs_device *device, const cs_template_table *table,
                           const cs_tabulation *job) {
    return cs_launch(device, fit_pieces, table->member_count, THREADS, 0, *table, *job);
}
