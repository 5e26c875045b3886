/* Where a table's pieces have their nodes, how fine they must be, and the host's way to fit them.
 */
#include "base/pool.h"
#include "kernels/shared/piece_fit.h"
#include "lib/waveform/model.h"

enum { NODES = CS_PIECE_NODES, CHECKS = 4 };

/* The promised errors, less a margin for what lies between the points checked and for floats. */
static const double TURNS_TOLERANCE = 4e-4 / (2 * CS_PI), AMPLITUDE_TOLERANCE = 3.5e-5;

typedef struct {
    double centre, half_width; /* Hz */
} piece_span;

static piece_span span_of(int32_t resolution, int32_t number, double delta_f) {
    const double low = cs_piece_start(resolution, number) * delta_f;
    const double high = cs_piece_start(resolution, number + 1) * delta_f;
    return (piece_span){(low + high) / 2, (high - low) / 2};
}

static void place_nodes(piece_span span, double delta_f, cs_frequency at[NODES]) {
    const double nodes[NODES] = {-CS_OUTER_NODE, -CS_INNER_NODE, CS_INNER_NODE, CS_OUTER_NODE};
    for (int i = 0; i < NODES; i++)
        at[i] = cs_make_frequency(span.centre + nodes[i] * span.half_width, delta_f);
}

void cs_grid_nodes(cs_piece_grid grid, double delta_f, cs_frequency *nodes) {
    for (int32_t i = 0; i < grid.count; i++)
        place_nodes(span_of(grid.resolution, grid.first + i, delta_f), delta_f, nodes + NODES * i);
}

/* Whether the piece that holds a frequency is good there, and where a smooth function's is worst.
 */
static bool fits_near(const cs_recipe *recipe, double delta_f, int32_t resolution, double hertz) {
    const int32_t number = cs_piece_number(resolution, cs_bin_below(hertz, delta_f));
    const piece_span span = span_of(resolution, number, delta_f);
    const double checks[CHECKS] = {CS_MIN((hertz - span.centre) / span.half_width, 1), -1, 0, 1};
    cs_frequency at[NODES];
    cs_wave_value v[NODES];
    place_nodes(span, 0, at);
    for (int i = 0; i < NODES; i++)
        v[i] = cs_recipe_value(recipe, at[i]);
    double turns[4], log_amplitude[4];
    cs_fit_cubic(v[0].turns, v[1].turns, v[2].turns, v[3].turns, turns);
    cs_fit_cubic(v[0].log_amplitude, v[1].log_amplitude, v[2].log_amplitude, v[3].log_amplitude,
                 log_amplitude);
    bool fits = true;
    for (int i = 0; fits && i < CHECKS; i++) {
        const cs_wave_value exact = cs_recipe_value(
            recipe, cs_make_frequency(span.centre + checks[i] * span.half_width, 0));
        fits = fabs(cs_polynomial(turns, 4, checks[i]) - exact.turns) < TURNS_TOLERANCE &&
               fabs(cs_polynomial(log_amplitude, 4, checks[i]) - exact.log_amplitude) <
                   AMPLITUDE_TOLERANCE;
    }
    return fits;
}

int32_t cs_recipe_resolution(const cs_recipe *recipe, cs_band band, double delta_f) {
    /* The inspiral bends most at its start, and pieces double in width at the next octave. A merger
     * is roughest at its joins and round its ringdown. */
    const cs_merger *m = &recipe->merger;
    const bool merges = recipe->kind == CS_RECIPE_MERGER;
    const double per_mass = merges ? 1 / m->seconds : 0;
    const double hertz[] = {band.first_bin * delta_f,
                            (2LL << cs_octave_of(band.first_bin)) * delta_f,
                            CS_MERGER_AMPLITUDE_JOIN * per_mass,
                            CS_MERGER_PHASE_JOIN * per_mass,
                            m->ringdown / 2 * per_mass,
                            m->peak * per_mass,
                            m->ringdown * per_mass,
                            (m->ringdown + m->damping / 3) * per_mass};
    const int count = merges ? CS_COUNT_OF(hertz) : 2;
    int32_t resolution = CS_MIN_RESOLUTION;
    /* A finer grid moves a join within its piece, so all points must pass in a row. */
    for (int i = 0, passed = 0; passed < count && resolution < CS_MAX_RESOLUTION;) {
        const int32_t bin = cs_bin_below(hertz[i], delta_f);
        if (bin >= band.first_bin && bin < band.end_bin &&
            !fits_near(recipe, delta_f, resolution, hertz[i])) {
            resolution++;
            passed = 0;
        } else {
            passed++;
            i = (i + 1) % count;
        }
    }
    return resolution;
}

int32_t cs_waveform_resolution(const cs_template *templ, cs_spectrum_shape spectrum) {
    if (templ->resolution > 0 || !templ->model->recipe)
        return templ->resolution > 0 ? templ->resolution : templ->model->resolution;
    const cs_recipe recipe = templ->model->recipe(templ);
    return cs_recipe_resolution(&recipe, cs_waveform_band(templ, spectrum), spectrum.delta_f);
}

static cs_status fit_pieces(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum,
                            cs_piece_grid grid, cs_piece *pieces) {
    cs_frequency *nodes = NULL;
    cs_wave_value *values = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, nodes, NODES * grid.count));
    CS_TRY(CS_HOST_ARRAY(pool, values, NODES * grid.count));
    cs_grid_nodes(grid, spectrum.delta_f, nodes);
    CS_TRY(templ->model->evaluate(templ, spectrum, nodes, NODES * grid.count, values));
    for (int32_t i = 0; i < grid.count; i++)
        pieces[i] = cs_fit_piece(values + NODES * i);
    return CS_OK;
}

cs_status cs_waveform_tabulate(const cs_template *templ, cs_spectrum_shape spectrum,
                               cs_piece_grid grid, cs_piece *pieces) {
    cs_pool pool = {0};
    const cs_status status = fit_pieces(&pool, templ, spectrum, grid, pieces);
    cs_pool_release(&pool);
    return status;
}
