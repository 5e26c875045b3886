#include "tests/support/wave_table.h"

#include "tests/support/harness.h"

test_wave_table test_tabulate(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum) {
    test_wave_table table = {.band = cs_waveform_band(templ, spectrum)};
    table.grid = cs_grid_covering(cs_waveform_resolution(templ, spectrum), table.band.first_bin,
                                  table.band.end_bin);
    assert_ok(CS_HOST_ARRAY(pool, table.pieces, table.grid.count));
    assert_ok(cs_waveform_tabulate(templ, spectrum, table.grid, table.pieces));
    return table;
}

double complex test_table_value(const test_wave_table *table, int32_t bin) {
    const int32_t resolution = table->grid.resolution, number = cs_piece_number(resolution, bin);
    const double low = cs_piece_start(resolution, number);
    const double u = 2 * (bin - low) / (cs_piece_start(resolution, number + 1) - low) - 1;
    const cs_piece *piece = &table->pieces[number - table->grid.first];
    double complex exponent = 0;
    for (int n = 3; n >= 0; n--)
        exponent = exponent * u + piece->log_amplitude[n] + I * (2 * CS_PI * piece->turns[n]);
    return cexp(exponent);
}

void test_compare_waves(const cs_template *templ, double hertz, double complex actual,
                        double complex expected, double phase_tolerance,
                        double amplitude_tolerance) {
    const double complex ratio = actual / expected;
    require(fabs(carg(ratio)) <= phase_tolerance && fabs(cabs(ratio) - 1) <= amplitude_tolerance,
            "%s with masses %g, %g and spins %g, %g is off by %g rad and %g in amplitude at %g Hz",
            cs_template_model_name(templ), templ->mass1, templ->mass2, templ->spin1z, templ->spin2z,
            carg(ratio), cabs(ratio) - 1, hertz);
}
