#include "kernels/cpu/search/steps.h"
#include "kernels/shared/piece_fit.h"

cs_status CS_STEP(tabulate)(cs_device *device, const cs_template_table *table,
                            const cs_tabulation *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16)
    for (int32_t member = 0; member < table->member_count; member++) {
        const cs_table_entry entry = table->entries[member];
        const cs_recipe *recipe = &job->recipes[member];
        for (int32_t i = 0; recipe->kind != CS_RECIPE_NONE && i < entry.grid.count; i++)
            job->pieces[entry.first_piece + i] = cs_recipe_piece(job, recipe, entry.grid, i);
    }
    return CS_OK;
}
