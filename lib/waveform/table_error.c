#include "lib/waveform/table_error.h"

#include "lib/waveform/evaluate.h"
#include "lib/waveform/lal.h"
#include "lib/waveform/stored.h"

enum { FINEST_RESOLUTION = 14 };

/* Of the norm of the table's error, over the waveform's. Noise then moves an SNR by about this
 * much, root mean square. An ordinary compressed waveform has 6e-4 on the coarsest grid that it
 * gets, and a multibanded model differs from itself by 1e-3 on another grid. */
static const double AIM = 1e-3, TOLERANCE = 3e-3;

static double cubic_at(const float coefficients[4], double u) {
    return coefficients[0] + u * (coefficients[1] + u * (coefficients[2] + u * coefficients[3]));
}

/* `bin` need not be whole. */
static double complex table_at(const cs_piece *pieces, cs_piece_grid grid, double bin) {
    const int octave = ilogb(bin);
    const double place = ldexp(octave - 1 + ldexp(bin, -octave), grid.resolution) - grid.first;
    const int32_t index = CS_MIN((int32_t)place, grid.count - 1);
    const double u = 2 * (place - index) - 1;
    return cexp(cubic_at(pieces[index].log_amplitude, u) +
                2 * CS_PI * I * cubic_at(pieces[index].turns, u));
}

static double power_of(double complex h) {
    return creal(h) * creal(h) + cimag(h) * cimag(h);
}

/* The noise is not known yet, so every octave of an inspiral counts the same. */
static double relative_error(const cs_piece *pieces, cs_piece_grid grid, cs_band band,
                             double delta_f, cs_check_points points) {
    double error = 0, power = 0;
    for (int64_t i = 1; i < points.count; i++) {
        const double hertz = points.hertz[i], bin = hertz / delta_f;
        /* Where a waveform starts and ends depends on its grid. */
        if (bin < band.first_bin || bin > band.end_bin - 1 || points.h[i] == 0)
            continue;
        const double weight = (hertz - points.hertz[i - 1]) * hertz * cbrt(hertz);
        error += weight * power_of(table_at(pieces, grid, bin) - points.h[i]);
        power += weight * power_of(points.h[i]);
    }
    return power > 0 ? sqrt(error / power) : 0;
}

static cs_status measure(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum,
                         double *error) {
    const cs_band band = cs_waveform_band(templ, spectrum);
    const cs_piece_grid grid = cs_grid_covering(templ->resolution, band.first_bin, band.end_bin);
    cs_piece *pieces;
    CS_TRY(CS_HOST_ARRAY(pool, pieces, grid.count));
    CS_TRY(cs_waveform_tabulate(templ, spectrum, grid, pieces));
    cs_check_points points = {0};
    CS_TRY((templ->stored ? cs_stored_check_points : cs_lal_check_points)(pool, templ, spectrum,
                                                                          &points));
    *error = relative_error(pieces, grid, band, spectrum.delta_f, points);
    return CS_OK;
}

cs_status cs_template_refine(cs_template *templ, cs_spectrum_shape spectrum) {
    if (!templ->stored && !cs_is_lal_model(templ->model))
        return CS_OK;
    double error = 0;
    for (templ->resolution = (int8_t)templ->model->resolution;
         templ->resolution <= FINEST_RESOLUTION; templ->resolution++) {
        cs_pool pool = {0};
        const cs_status status = measure(&pool, templ, spectrum, &error);
        cs_pool_release(&pool);
        const bool aims_higher = templ->stored && templ->resolution < FINEST_RESOLUTION;
        if (status != CS_OK || error <= (aims_higher ? AIM : TOLERANCE))
            return status;
    }
    return cs_fail(
        CS_BAD_INPUT,
        "its waveform, %s, is too rough: %d pieces an octave still miss it by %.2g%%; %s",
        cs_template_model_name(templ), 1 << FINEST_RESOLUTION, 100 * error,
        templ->stored ? "compress the bank again" : "use another model");
}
