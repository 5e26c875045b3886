/* Models and their tables against the waveforms that PyCBC and LALSimulation make. */
#include <string.h>

#include <stdio.h>

#include "io/hdf.h"
#include "lib/units.h"
#include "lib/waveform/model.h"
#include "tests/support/harness.h"
#include "tests/support/wave_table.h"

enum { SAMPLES = 200 };
static const cs_spectrum_shape spectrum = {1.0 / 256, 1024 * 256};

static cs_hdf file;
static cs_pool pool;

typedef struct {
    const char *group, *model;
    double phase_tolerance, amplitude_tolerance;
    double faintest; /* share of the first amplitude below which the model may have ended */
} comparison;

static const char *path_of(const char *group, const char *name) {
    static char path[64];
    snprintf(path, sizeof path, "%s/%s", group, name);
    return path;
}

static double number(const char *group, const char *name, int64_t row) {
    double value;
    assert_ok(cs_hdf_read_rows(&file, path_of(group, name), CS_HDF_DOUBLE, row, 1, &value));
    return value;
}

static cs_template template_of(const char *group, const char *model, int64_t row) {
    cs_template templ = {.mass1 = number(group, "mass1", row),
                         .mass2 = number(group, "mass2", row),
                         .spin1z = number(group, "spin1z", row),
                         .spin2z = number(group, "spin2z", row),
                         .lambda1 = number(group, "lambda1", row),
                         .lambda2 = number(group, "lambda2", row),
                         .f_lower = number(group, "f_lower", row)};
    assert_ok(cs_template_make(&templ, model));
    return templ;
}

/* The plain model and the table, against each sample; with an offset, against what SPAtmplt makes
 * of it. */
static void compare_samples(comparison c, const cs_template *templ, int64_t row, double offset) {
    double hertz[SAMPLES], amplitudes[SAMPLES], phases[SAMPLES];
    cs_complex h[SAMPLES];
    assert_ok(cs_hdf_read_rows(&file, path_of(c.group, "frequency"), CS_HDF_DOUBLE, row, 1, hertz));
    assert_ok(cs_hdf_read_rows(&file, path_of(c.group, "h"), CS_HDF_COMPLEX, row, 1, h));
    assert_ok(cs_waveform_evaluate(templ, spectrum, hertz, SAMPLES, amplitudes, phases));
    const test_wave_table table = test_tabulate(&pool, templ, spectrum);
    const double faintest = c.faintest * hypotf(h[0].re, h[0].im) * CS_DYNAMIC_RANGE;
    const double gain = strcmp(c.group, "SPAtmplt") == 0 ? CS_SPA_GAIN : 1;
    int compared = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const int32_t bin = cs_bin_below(hertz[i], spectrum.delta_f);
        const double complex expected = ((double)h[i].re + I * h[i].im) * CS_DYNAMIC_RANGE *
                                        pow(hertz[i] / (hertz[i] + offset), 7.0 / 6) / gain;
        if (bin >= spectrum.nyquist_bin || cabs(expected) <= faintest ||
            (offset > 0 && bin == table.band.end_bin))
            continue;
        test_compare_waves(templ, hertz[i], amplitudes[i] * cexp(I * phases[i]), expected,
                           c.phase_tolerance, c.amplitude_tolerance);
        test_compare_waves(templ, hertz[i], test_table_value(&table, bin), expected,
                           c.phase_tolerance, c.amplitude_tolerance);
        compared++;
    }
    assert_true(compared > SAMPLES * 0.8);
}

static int64_t rows_of(const char *group) {
    cs_hdf_info info;
    assert_ok(cs_hdf_describe(&file, path_of(group, "mass1"), &info));
    assert_true(info.count > 0);
    return info.count;
}

static void compare_group(comparison c) {
    for (int64_t row = 0, rows = rows_of(c.group); row < rows; row++) {
        const cs_template templ = template_of(c.group, c.model, row);
        compare_samples(c, &templ, row, 0);
        const double duration = number(c.group, "template_duration", row);
        if (isnan(duration))
            assert_true(isnan(templ.duration));
        else
            assert_close(templ.duration / duration, 1, 1e-7);
        const double last_bin = number(c.group, "last_nonzero_frequency", row) / spectrum.delta_f;
        if (c.faintest == 0)
            assert_close(cs_waveform_band(&templ, spectrum).end_bin,
                         fmin(last_bin + 1, spectrum.nyquist_bin), 0);
    }
}

static void taylor_f2_agrees(void **state) {
    (void)state;
    compare_group((comparison){"TaylorF2", "TaylorF2", 1e-3, 1e-4, 0});
    compare_group((comparison){"TaylorF2_tidal", "TaylorF2", 1e-3, 1e-4, 0});
}

/* PyCBC's approximate sine and cosine ripple its amplitude by 7e-4 about their mean, so the
 * amplitude is held to 1e-5 against what they approximate: TaylorF2, one bin higher. */
static void spa_template_agrees(void **state) {
    (void)state;
    compare_group((comparison){"SPAtmplt", "SPAtmplt", 0.01, 7e-4, 0});
    for (int64_t row = 0, rows = rows_of("TaylorF2"); row < rows; row++) {
        const cs_template templ = template_of("TaylorF2", "SPAtmplt", row);
        compare_samples((comparison){"TaylorF2", "SPAtmplt", 1e-3, 1e-5, 0}, &templ, row,
                        spectrum.delta_f);
        const cs_band band = cs_waveform_band(&templ, spectrum);
        assert_true(band.shares_power);
    }
}

static void phenom_d_agrees(void **state) {
    (void)state;
    compare_group((comparison){"IMRPhenomD", "IMRPhenomD", 1e-3, 1e-4, 0});
}

static void phenom_xas_agrees_or_says_what_to_install(void **state) {
    (void)state;
    const cs_model *model;
    const cs_status status = cs_model_find("IMRPhenomXAS", &model);
    if (status == CS_OK)
        compare_group((comparison){"IMRPhenomXAS", "IMRPhenomXAS", 1e-3, 1e-4, 1e-9});
    else
        assert_refused(status, "install conda-forge's liblalsimulation");
}

int main(void) {
    if (cs_hdf_open(test_reference("waveforms.h5"), &file) != CS_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(taylor_f2_agrees),
        cmocka_unit_test(spa_template_agrees),
        cmocka_unit_test(phenom_d_agrees),
        cmocka_unit_test(phenom_xas_agrees_or_says_what_to_install),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cs_hdf_close(&file);
    cs_pool_release(&pool);
    return failures;
}
