/* Tables and delays against the plain evaluation, over random templates. */
#include "base/random.h"
#include "lib/waveform/stored.h"
#include "tests/support/harness.h"
#include "tests/support/wave_table.h"

static const cs_spectrum_shape spectrum = {1.0 / 12, 1024 * 12};
static const char *const models[] = {"SPAtmplt", "TaylorF2", "IMRPhenomD"};

static cs_pool pool;

static double between(cs_random *random, double low, double high) {
    return low + (high - low) * cs_random_uniform(random);
}

static cs_template random_template(cs_random *random, int model) {
    const double total = exp(between(random, log(2), log(model == 2 ? 500 : 80)));
    const double share = 1 / (1 + exp(between(random, log(0.02), log(50))));
    cs_template templ = {.mass1 = total * share, .mass2 = total * (1 - share)};
    templ.spin1z = between(random, -0.998, 0.998);
    templ.spin2z = between(random, -0.998, 0.998);
    templ.lambda1 = model == 1 ? between(random, 0, 3000) : 0;
    templ.f_lower = between(random, 18, 35);
    assert_ok(cs_template_make(&templ, models[model]));
    return templ;
}

static void check_table(const cs_template *templ, double phase_error, double amplitude_error) {
    double complex *h;
    assert_ok(CS_HOST_ARRAY(&pool, h, spectrum.nyquist_bin + 1));
    assert_ok(cs_waveform_spectrum(templ, spectrum, h));
    const test_wave_table table = test_tabulate(&pool, templ, spectrum);
    for (int32_t k = table.band.first_bin; k < table.band.end_bin; k++)
        test_compare_waves(templ, k * spectrum.delta_f, test_table_value(&table, k), h[k],
                           phase_error, amplitude_error);
    assert_true(h[table.band.first_bin - 1] == 0 && h[table.band.end_bin] == 0);
    cs_pool_release(&pool);
}

static void tables_keep_their_promised_accuracy(void **state) {
    (void)state;
    cs_random random = {1};
    for (int i = 0; i < 450; i++) {
        const cs_template templ = random_template(&random, i % 3);
        check_table(&templ, 5e-4, 5e-5);
    }
}

static void resolution_rises_only_for_long_templates(void **state) {
    (void)state;
    cs_template usual = {.mass1 = 1, .mass2 = 1, .f_lower = 27};
    cs_template light = {.mass1 = 0.3, .mass2 = 0.3, .f_lower = 27};
    assert_ok(cs_template_make(&usual, "SPAtmplt"));
    assert_ok(cs_template_make(&light, "SPAtmplt"));
    assert_int_equal(cs_waveform_resolution(&usual, spectrum), CS_MIN_RESOLUTION);
    assert_int_equal(cs_waveform_resolution(&light, spectrum), CS_MIN_RESOLUTION + 1);
}

static void delays_are_the_slope_of_the_phase(void **state) {
    (void)state;
    cs_random random = {3};
    for (int i = 0; i < 60; i++) {
        const cs_template templ = random_template(&random, i % 3);
        const cs_band band = cs_waveform_band(&templ, spectrum);
        const double lowest = band.first_bin * spectrum.delta_f, f = between(&random, 36, 50);
        const double asked[] = {f, 1, lowest}, near[] = {f - 1e-3, f + 1e-3};
        double amplitudes[2], phases[2];
        float delays[3];
        assert_ok(cs_waveform_delays(&templ, spectrum, asked, 3, delays));
        assert_ok(cs_waveform_evaluate(&templ, spectrum, near, 2, amplitudes, phases));
        const double slope = (phases[1] - phases[0]) / (2 * CS_PI * 2e-3);
        assert_close(delays[0], slope, 1e-5 * (1 + fabs(slope)));
        assert_close(delays[1], delays[2], 0);
    }
}

static void a_stored_waveform_is_straight_between_its_samples(void **state) {
    (void)state;
    static const cs_stored_sample samples[] = {{20, 8, -30}, {24, 6, 10}, {100, 2, 48}};
    const cs_stored_waveform stored = {"SEOBNRv4_ROM", samples, 3};
    cs_template templ = {
        .f_lower = 21.01, .f_reference = 21.01, .model = &cs_stored_model, .stored = &stored};
    assert_ok(cs_stored_model.prepare(&templ, spectrum));
    assert_close(templ.duration, 1.1 * 10 / (2 * CS_PI), 1e-6);
    const double hertz[] = {21, 22, 62, 100, 100.1};
    const double amplitude[] = {0, 7, 4, 2, 0}, phase[] = {0, -10, 29, 48, 0};
    double amplitudes[5], phases[5];
    assert_ok(cs_waveform_evaluate(&templ, spectrum, hertz, 5, amplitudes, phases));
    for (int i = 0; i < 5; i++) {
        assert_close(amplitudes[i], amplitude[i], 1e-12);
        assert_close(phases[i], phase[i], 1e-12);
    }
    check_table(&templ, 5e-4, 5e-5); /* the corner falls between two pieces */
}

static void impossible_templates_are_refused(void **state) {
    (void)state;
    cs_template templ = {.mass1 = 10, .mass2 = NAN, .f_lower = 20};
    assert_refused(cs_template_make(&templ, "TaylorF2"), "mass2 is");
    templ = (cs_template){.mass1 = 10, .mass2 = 5, .spin1z = 1.5, .f_lower = 20};
    assert_refused(cs_template_make(&templ, "TaylorF2"), "spin1z is 1.5");
    templ = (cs_template){.mass1 = 2, .mass2 = 1, .lambda2 = 300, .f_lower = 20};
    assert_refused(cs_template_make(&templ, "IMRPhenomD"), "no tides");
    assert_refused(cs_template_make(&templ, "SEOBNRv4"), "'SEOBNRv4'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_keep_their_promised_accuracy),
        cmocka_unit_test(resolution_rises_only_for_long_templates),
        cmocka_unit_test(delays_are_the_slope_of_the_phase),
        cmocka_unit_test(a_stored_waveform_is_straight_between_its_samples),
        cmocka_unit_test(impossible_templates_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
