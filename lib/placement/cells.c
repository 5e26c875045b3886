#include "lib/placement/cells.h"

#include "kernels/shared/match_row.h"
#include "lib/waveform/binary.h"
#include "lib/waveform/model.h"

enum { STEPS = 4 * CS_MATCH_CELLS, CELLS = CS_MATCH_CELLS };

static cs_extent band_of(const cs_match_noise *noise, const cs_template *templ) {
    const cs_band band = cs_waveform_band(templ, noise->spectrum);
    return (cs_extent){templ->f_lower, band.end_bin * noise->spectrum.delta_f};
}

static double power_within(const cs_match_noise *noise, cs_extent band, const double edges[2]) {
    return cs_inspiral_power(noise, CS_MAX(edges[0], band.least), CS_MIN(edges[1], band.most));
}

/* The logarithm of the amplitude, over that of an inspiral. */
static double log_excess(cs_wave_value value, cs_frequency at) {
    return value.log_amplitude + 7.0 / 6 * at.logarithm;
}

static cs_status raise_shares(const cs_match_noise *noise, const cs_template *templ,
                              const double *steps, const cs_frequency *at, double *shares) {
    cs_wave_value values[STEPS];
    CS_TRY(templ->model->evaluate(templ, noise->spectrum, at, STEPS, values));
    const cs_extent band = band_of(noise, templ);
    double powers[STEPS], total = 0;
    for (int i = 0; i < STEPS; i++) {
        powers[i] = power_within(noise, band, steps + i);
        if (powers[i] > 0)
            total += powers[i] *= exp(2 * log_excess(values[i], at[i]));
    }
    for (int i = 0; i < STEPS && total > 0; i++)
        shares[i] = fmax(shares[i], powers[i] / total);
    return CS_OK;
}

/* The midpoint rule errs least when the cells' density goes as the cube root of the power's. */
static void cut_cells(const double *steps, const double *shares, double *edges) {
    double measure[STEPS + 1] = {0};
    for (int i = 0; i < STEPS; i++)
        measure[i + 1] = measure[i] + cbrt(shares[i] + 1e-8);
    for (int cell = 0, i = 0; cell <= CELLS; cell++) {
        const double wanted = measure[STEPS] * cell / CELLS;
        while (i < STEPS - 1 && measure[i + 1] < wanted)
            i++;
        edges[cell] = steps[i] + (steps[i + 1] - steps[i]) * (wanted - measure[i]) /
                                     (measure[i + 1] - measure[i]);
    }
}

/* `newtonian` is a typical waveform's leading term. */
static void describe_cells(double newtonian, cs_cell_grid *grid) {
    cs_match_cells *cells = &grid->cells;
    for (int cell = 0; cell < CELLS; cell++) {
        const double from = grid->edges[cell], to = grid->edges[cell + 1];
        const cs_frequency f = cs_make_frequency(cs_inspiral_centroid(grid->noise, from, to), 0);
        grid->at_cells[cell] = f;
        cells->hertz[cell] = f.hertz;
        cells->logarithm[cell] = f.logarithm;
        cells->cube_root[cell] = f.cube_root;
        cells->newtonian[cell] = f.newtonian;
        cells->eccentric[cell] = pow(f.hertz, CS_ECCENTRIC_POWER);
        cells->common_turns[cell] = newtonian * f.newtonian;
        cells->root_powers[cell] = (float)sqrt(cs_inspiral_power(grid->noise, from, to));
        cells->axis.cells[cell] = (float)f.hertz;
        cells->axis.nodes[cell / CS_CELLS_A_NODE] += (float)f.hertz / CS_CELLS_A_NODE;
    }
    for (int n = 0; n < CS_SKETCH_NODES; n++)
        grid->at_nodes[n] = cs_make_frequency(cells->axis.nodes[n], 0);
}

cs_status cs_cell_grid_make(const cs_match_noise *noise, const cs_template *examples, int count,
                            cs_cell_grid *grid) {
    double start = noise->band.most / 2, newtonian = 0;
    for (const cs_template *templ = examples; templ < examples + count; templ++) {
        start = fmin(start, 0.98 * templ->f_lower);
        newtonian -= 3 * pow(CS_PI * cs_total_seconds(templ), -5.0 / 3) /
                     (256 * CS_PI * cs_symmetric_ratio(templ) * count);
    }
    start = fmax(start, noise->band.least);
    double steps[STEPS + 1], shares[STEPS] = {0};
    cs_frequency at[STEPS];
    for (int i = 0; i <= STEPS; i++)
        steps[i] = start * pow(noise->band.most / start, (double)i / STEPS);
    for (int i = 0; i < STEPS; i++)
        at[i] = cs_make_frequency((steps[i] + steps[i + 1]) / 2, 0);
    for (int i = 0; i < count; i++)
        CS_TRY(raise_shares(noise, &examples[i], steps, at, shares));

    *grid = (cs_cell_grid){.noise = noise, .cells = {.low_tail = 0.005f, .high_tail = 0.025f}};
    cut_cells(steps, shares, grid->edges);
    describe_cells(newtonian, grid);
    return CS_OK;
}

cs_status cs_cell_grid_of_slab(const cs_family *family, cs_extent slab, cs_cell_grid *grid) {
    enum { CORNERS = 4, COUNT = 3 * CORNERS };
    cs_template examples[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const int half_steps = i / CORNERS;
        const double along = slab.least + (slab.most - slab.least) * half_steps / 2, spin = i & 1;
        CS_TRY(cs_family_member(family, &(cs_space_point){{along, i >> 1 & 1, spin, spin, 0}},
                                &examples[i]));
    }
    return cs_cell_grid_make(family->noise, examples, COUNT, grid);
}

static cs_row_band cells_of(const cs_cell_grid *grid, const cs_template *templ) {
    const cs_match_noise *noise = grid->noise;
    const cs_extent band = band_of(noise, templ);
    int first = 0, last = CELLS - 1;
    while (first < last && grid->edges[first + 1] <= band.least)
        first++;
    while (last > first && grid->edges[last] >= band.most)
        last--;
    return (cs_row_band){first, last, sqrtf((float)power_within(noise, band, grid->edges + first)),
                         sqrtf((float)power_within(noise, band, grid->edges + last)),
                         (float)cs_inspiral_power(noise, noise->band.least, band.least)};
}

cs_status cs_row_order_make(const cs_cell_grid *grid, const cs_template *templ,
                            cs_row_order *order) {
    const cs_row_band band = order->band = cells_of(grid, templ);
    order->has_recipe = templ->model->recipe != NULL;
    if (order->has_recipe) {
        order->recipe = templ->model->recipe(templ);
        return CS_OK;
    }
    cs_wave_value values[CELLS];
    CS_TRY(templ->model->evaluate(templ, grid->noise->spectrum, grid->at_cells, CELLS, values));
    const double level = log_excess(values[band.first], grid->at_cells[band.first]);
    for (int cell = 0; cell < CELLS; cell++) {
        order->values.turns[cell] = values[cell].turns;
        order->values.gains[cell] =
            (float)exp(log_excess(values[cell], grid->at_cells[cell]) - level);
    }
    return CS_OK;
}

cs_status cs_match_sketch_make(const cs_cell_grid *grid, const cs_template *templ,
                               cs_match_sketch *sketch) {
    cs_row_order order;
    cs_cell_values values;
    cs_match_row row;
    CS_TRY(cs_row_order_make(grid, templ, &order));
    if (order.has_recipe)
        cs_recipe_on_cells(&order.recipe, &grid->cells, 0, 1, &values);
    cs_row_finish(&grid->cells, order.band, order.has_recipe ? &values : &order.values, &row);
    *sketch = row.sketch;
    return CS_OK;
}
