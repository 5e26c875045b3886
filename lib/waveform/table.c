/* Fits the piecewise cubics of kernels/waveform_table.h, each through four Chebyshev nodes. */
#include <omp.h>
#include <string.h>

#include "base/pool.h"
#include "lib/waveform/model.h"
#include "lib/waveform/polynomial.h"

enum { NODES = 4, CHECKS = 4 };
static const double INNER = 0.38268343236508977, OUTER = 0.92387953251128674;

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
    const double nodes[NODES] = {-OUTER, -INNER, INNER, OUTER};
    for (int i = 0; i < NODES; i++)
        at[i] = cs_make_frequency(span.centre + nodes[i] * span.half_width, delta_f);
}

/* The nodes are symmetric, so the even and the odd half are each a straight line in u^2. */
CS_INLINE void fit_cubic(double y0, double y1, double y2, double y3, double cubic[4]) {
    const double per_square = 1 / (OUTER * OUTER - INNER * INNER);
    const double even_inner = (y2 + y1) * 0.5, odd_inner = (y2 - y1) * (0.5 / INNER);
    cubic[2] = ((y3 + y0) * 0.5 - even_inner) * per_square;
    cubic[3] = ((y3 - y0) * (0.5 / OUTER) - odd_inner) * per_square;
    cubic[0] = even_inner - cubic[2] * (INNER * INNER);
    cubic[1] = odd_inner - cubic[3] * (INNER * INNER);
}

CS_INLINE cs_piece fit_piece(const cs_wave_value v[NODES]) {
    double turns[4], log_amplitude[4];
    fit_cubic(v[0].turns, v[1].turns, v[2].turns, v[3].turns, turns);
    fit_cubic(v[0].log_amplitude, v[1].log_amplitude, v[2].log_amplitude, v[3].log_amplitude,
              log_amplitude);
    turns[0] -= (double)(int64_t)turns[0];
    cs_piece piece;
    for (int n = 0; n < 4; n++) {
        piece.turns[n] = (float)turns[n];
        piece.log_amplitude[n] = (float)log_amplitude[n];
    }
    return piece;
}

/* Whether the piece that holds a frequency is good there, and where a smooth function's is worst.
 */
static bool fits_near(const cs_template *templ, cs_spectrum_shape spectrum, int32_t resolution,
                      double hertz) {
    const int32_t number = cs_piece_number(resolution, cs_bin_below(hertz, spectrum.delta_f));
    const piece_span span = span_of(resolution, number, spectrum.delta_f);
    const double checks[CHECKS] = {-1, 0, 1, CS_MIN((hertz - span.centre) / span.half_width, 1)};
    cs_frequency at[NODES + CHECKS];
    cs_wave_value v[NODES + CHECKS];
    place_nodes(span, 0, at);
    for (int i = 0; i < CHECKS; i++)
        at[NODES + i] = cs_make_frequency(span.centre + checks[i] * span.half_width, 0);
    if (templ->model->evaluate(templ, spectrum, at, NODES + CHECKS, v) != CS_OK)
        return true; /* the failure is reported when the table is made */
    double turns[4], log_amplitude[4];
    fit_cubic(v[0].turns, v[1].turns, v[2].turns, v[3].turns, turns);
    fit_cubic(v[0].log_amplitude, v[1].log_amplitude, v[2].log_amplitude, v[3].log_amplitude,
              log_amplitude);
    bool fits = true;
    for (int i = 0; i < CHECKS; i++) {
        const cs_wave_value exact = v[NODES + i];
        fits &= fabs(cs_polynomial(turns, 4, checks[i]) - exact.turns) < TURNS_TOLERANCE;
        fits &= fabs(cs_polynomial(log_amplitude, 4, checks[i]) - exact.log_amplitude) <
                AMPLITUDE_TOLERANCE;
    }
    return fits;
}

int32_t cs_waveform_resolution(const cs_template *templ, cs_spectrum_shape spectrum) {
    if (templ->model->resolution > 0)
        return templ->model->resolution;
    const cs_band band = cs_waveform_band(templ, spectrum);
    /* The inspiral bends most at its start, and pieces double in width at the next octave. */
    double hertz[2 + CS_MAX_ROUGH_POINTS] = {band.first_bin * spectrum.delta_f,
                                             (2LL << cs_octave_of(band.first_bin)) *
                                                 spectrum.delta_f};
    const int count =
        2 + (templ->model->rough_points ? templ->model->rough_points(templ, hertz + 2) : 0);
    int32_t resolution = CS_MIN_RESOLUTION;
    /* A finer grid moves a join within its piece, so every point is checked again. */
    for (int i = 0; i < count && resolution < CS_MAX_RESOLUTION; i++) {
        const int32_t bin = cs_bin_below(hertz[i], spectrum.delta_f);
        if (bin >= band.first_bin && bin < band.end_bin &&
            !fits_near(templ, spectrum, resolution, hertz[i])) {
            resolution++;
            i = -1;
        }
    }
    return resolution;
}

typedef struct {
    cs_spectrum_shape spectrum;
    cs_piece_grid grid;
    cs_frequency *nodes;
} table_layout;

static cs_status tabulate_one(const cs_template *templ, const table_layout *layout,
                              cs_wave_value *values, cs_piece *pieces) {
    const cs_piece_grid grid = layout->grid;
    const cs_band band = cs_waveform_band(templ, layout->spectrum);
    const cs_piece_grid own = cs_grid_covering(grid.resolution, band.first_bin, band.end_bin);
    const int32_t first = CS_MIN(CS_MAX(own.first - grid.first, 0), grid.count);
    const int32_t end = CS_MAX(CS_MIN(own.first + own.count - grid.first, grid.count), first);
    memset(pieces, 0, first * sizeof *pieces);
    memset(pieces + end, 0, (grid.count - end) * sizeof *pieces);
    CS_TRY(templ->model->evaluate(templ, layout->spectrum, layout->nodes + NODES * first,
                                  NODES * (end - first), values));
    for (int32_t i = first; i < end; i++)
        pieces[i] = fit_piece(values + NODES * (i - first));
    return CS_OK;
}

static cs_status tabulate_all(cs_pool *pool, const cs_template *const *templates, int64_t count,
                              table_layout layout, int threads, cs_piece *pieces) {
    const int32_t per_template = layout.grid.count;
    cs_wave_value *values;
    CS_TRY(CS_HOST_ARRAY(pool, layout.nodes, NODES * per_template));
    CS_TRY(CS_HOST_ARRAY(pool, values, (int64_t)NODES * per_template * threads));
    for (int32_t i = 0; i < per_template; i++)
        place_nodes(span_of(layout.grid.resolution, layout.grid.first + i, layout.spectrum.delta_f),
                    layout.spectrum.delta_f, layout.nodes + NODES * i);
    int64_t failed = count;
#pragma omp parallel for num_threads(threads) schedule(guided) reduction(min : failed)
    for (int64_t t = 0; t < count; t++) {
        cs_wave_value *own = values + (int64_t)NODES * per_template * omp_get_thread_num();
        if (tabulate_one(templates[t], &layout, own, pieces + t * per_template) != CS_OK)
            failed = CS_MIN(failed, t);
    }
    if (failed == count)
        return CS_OK;
    /* Its message is in another thread, so fail again in this one. */
    CS_TRY(tabulate_one(templates[failed], &layout, values, pieces + failed * per_template));
    return cs_fail(CS_FAILED, "a waveform could not be made; memory may be short");
}

cs_status cs_waveform_tabulate(const cs_template *const *templates, int64_t count,
                               cs_spectrum_shape spectrum, cs_piece_grid grid, int threads,
                               cs_piece *pieces) {
    cs_pool pool = {0};
    const cs_status status =
        tabulate_all(&pool, templates, count, (table_layout){spectrum, grid, NULL},
                     (int)CS_MAX(1, CS_MIN(threads, count)), pieces);
    cs_pool_release(&pool);
    return status;
}
