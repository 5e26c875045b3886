#include "kernels/cpu/match/find.h"
#include "kernels/shared/match_row.h"

static cs_status make_rows(cs_device *device, const cs_row_job *job) {
#pragma omp parallel for num_threads(device->threads) schedule(guided)
    for (int32_t i = 0; i < job->count; i++) {
        const cs_row_order *order = job->orders + (job->picks ? job->picks[i] : i);
        cs_match_row *row = job->rows + (job->places ? job->places[i] : i);
        cs_cell_values values;
        if (order->has_recipe)
            cs_recipe_on_cells(&order->recipe, job->cells, 0, 1, &values);
        cs_row_finish(job->cells, order->band, order->has_recipe ? &values : &order->values, row);
        job->sketches[i] = row->sketch;
    }
    return CS_OK;
}

const struct cs_match_ops CS_VARIANT(cs_cpu_match_ops) = {make_rows, CS_VARIANT(cs_find_matches)};
