#include "kernels/condition_items.h"
#include "kernels/cpu/simd.h"

/* Columns that one thread takes at a time. */
enum { TILE = 8192 };

/* Defines the function `name`, which runs `item` over the grid, an expression in `job`. Each tile
 * copies the job, so that the compiler knows that no store changes it. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KERNEL(name, job_type, item, grid_of_job)                                                  \
    static cs_status name(cs_device *device, const job_type *job) {                                \
        const cs_grid grid = grid_of_job;                                                          \
        const int64_t per_row = cs_divide_up(grid.columns, TILE), tiles = grid.rows * per_row;     \
        const int threads = tiles > 1 ? device->threads : 1;                                       \
        _Pragma("omp parallel for num_threads(threads)") for (int64_t t = 0; t < tiles; t++) {     \
            const job_type own = *job;                                                             \
            const int64_t row = t / per_row, begin = t % per_row * TILE;                           \
            const int64_t end = CS_MIN(begin + TILE, grid.columns);                                \
            for (int64_t column = begin; column < end; column++)                                   \
                item(&own, row, column);                                                           \
        }                                                                                          \
        return CS_OK;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

KERNEL(run_recursion, cs_recursion_job, cs_recursion_item, job->grid)
KERNEL(run_fir, cs_fir_job, cs_fir_item, job->grid)
KERNEL(run_window, cs_window_job, cs_window_item, job->grid)
KERNEL(run_add, cs_add_job, cs_add_item, job->grid)
KERNEL(run_notch, cs_notch_job, cs_notch_item, job->grid)
KERNEL(run_frames, cs_frames_job, cs_frames_item, job->grid)
KERNEL(run_power, cs_power_job, cs_power_item, job->grid)
KERNEL(run_average, cs_average_job, cs_average_item, cs_average_grid(job))
KERNEL(run_whitener, cs_whitener_job, cs_whitener_item, job->grid)
KERNEL(run_truncate, cs_truncate_job, cs_truncate_item, job->grid)
KERNEL(run_weighting, cs_weighting_job, cs_weighting_item, job->grid)
KERNEL(run_levels, cs_levels_job, cs_levels_item, job->grid)

const struct cs_condition_ops CS_VARIANT(cs_cpu_condition_ops) = {
    run_recursion, run_fir,     run_window,   run_add,      run_notch,     run_frames,
    run_power,     run_average, run_whitener, run_truncate, run_weighting, run_levels,
};
