#include "lib/bank/root.h"

#include <math.h>
#include <string.h>

static const double SLOPE = -7.0 / 6.0;

double cs_root_amplitude(double frequency) {
    return pow(frequency / 100, SLOPE);
}

typedef struct {
    double centre, half_width;
} extent;

static extent extent_of(cs_piece_grid grid, int32_t index) {
    const double low = cs_piece_start(grid.resolution, grid.first + index);
    const double high = cs_piece_start(grid.resolution, grid.first + index + 1);
    return (extent){(low + high) / 2, (high - low) / 2};
}

/* Carries the phase on from the edge u = side of one piece, at constant delay, to the grid's end.
 */
static void carry_on(cs_piece_grid grid, int32_t from, int side, cs_piece *pieces) {
    const float *c = pieces[from].turns;
    const extent source = extent_of(grid, from);
    const double edge = source.centre + side * source.half_width;
    const double turns = (double)c[0] + c[2] + side * ((double)c[1] + c[3]);
    const double slope = (c[1] + 2.0 * side * c[2] + 3.0 * c[3]) / source.half_width;
    for (int32_t index = from + side; index >= 0 && index < grid.count; index += side) {
        const extent piece = extent_of(grid, index);
        pieces[index] = (cs_piece){.turns = {remainder(turns + slope * (piece.centre - edge), 1),
                                             slope * piece.half_width}};
    }
}

cs_status cs_root_tabulate(const cs_template *templ, cs_spectrum_shape spectrum, cs_piece_grid grid,
                           int32_t first_bin, cs_piece *pieces) {
    const cs_band band = cs_waveform_band(templ, spectrum);
    const cs_piece_grid own = cs_grid_covering(grid.resolution, band.first_bin, band.end_bin);
    memset(pieces, 0, grid.count * sizeof *pieces);
    CS_TRY(cs_waveform_tabulate(templ, spectrum, own, pieces + own.first - grid.first));
    /* A piece that the band's edge cuts is not to be trusted beyond that edge. */
    const int32_t low = own.first + 1 - grid.first, high = low + own.count - 3;
    if (low <= high && band.first_bin > first_bin)
        carry_on(grid, low, -1, pieces);
    if (low <= high && band.end_bin < spectrum.nyquist_bin)
        carry_on(grid, high, 1, pieces);
    for (int32_t index = 0; index < grid.count; index++) {
        const extent piece = extent_of(grid, index);
        const double r = piece.half_width / piece.centre;
        float *series = pieces[index].log_amplitude;
        series[0] = log(cs_root_amplitude(piece.centre * spectrum.delta_f));
        series[1] = SLOPE * r;
        series[2] = -SLOPE * r * r / 2;
        series[3] = SLOPE * r * r * r / 3;
    }
    return CS_OK;
}
