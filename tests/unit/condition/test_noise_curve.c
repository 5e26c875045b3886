#include "lib/condition/noise_curve.h"
#include "tests/support/harness.h"

static void design_curves_match_lalsimulation(void **state) {
    (void)state;
    /* From LALSimulation 6.2.0, at 20, 100 and 1000 Hz. */
    const struct {
        const char *name;
        double values[3];
    } cases[] = {
        {"aLIGOZeroDetHighPower", {4.2864611e-46, 1.5232931e-47, 2.7315383e-47}},
        {"aligozerodetlowpower", {2.6220032e-46, 5.3576725e-47, 1.3394516e-46}},
        {"aLIGONoSRMLowPower", {8.7614195e-46, 2.8728520e-47, 2.0893901e-45}},
        {"aLIGONoSRMHighPower", {3.8241094e-45, 9.9805341e-48, 4.1839494e-46}},
        {"AdvVirgo", {5.5997514e-45, 2.1112329e-47, 3.4950402e-46}},
        {"KAGRA", {4.3172981e-45, 9.1062489e-48, 2.1297890e-46}},
    };
    const int bins[] = {2, 10, 100};
    for (int c = 0; c < CS_COUNT_OF(cases); c++) {
        cs_noise_curve curve;
        double psd[101];
        assert_ok(cs_design_curve(NULL, cases[c].name, &curve));
        assert_ok(cs_noise_curve_sample(&curve, 20, 10, CS_COUNT_OF(psd), psd));
        assert_close(psd[1], 0, 0);
        for (int i = 0; i < CS_COUNT_OF(bins); i++)
            assert_close(psd[bins[i]] / cases[c].values[i], 1, 4e-5);
    }
}

static void tabulated_curves_come_from_lalsimulation_or_say_so(void **state) {
    (void)state;
    cs_pool pool = {0};
    cs_noise_curve curve;
    assert_refused(cs_design_curve(&pool, "aLIGOAbsentT1800044", &curve), "--asd-file");
    const cs_status status = cs_design_curve(&pool, "aLIGODesignSensitivityT1800044", &curve);
    if (status == CS_OK) {
        double psd[101];
        assert_ok(cs_noise_curve_sample(&curve, 20, 10, CS_COUNT_OF(psd), psd));
        assert_close(psd[2] / 5.2218093e-46, 1, 1e-6);
        assert_close(psd[100] / 3.0268261e-47, 1, 1e-6);
    } else {
        assert_refused(status, "no LALSimulation");
    }
    cs_pool_release(&pool);
}

/* None of 0.1, 0.3 and 0.7 is exact in binary. */
static void tables_follow_power_laws_between_inexact_frequencies(void **state) {
    (void)state;
    const cs_noise_curve curve = {"table", NULL, (const double[]){0, 0.2, 0.3, 0.7},
                                  (const double[]){0, 0, 9, 49}, 4};
    double psd[10];
    assert_ok(cs_noise_curve_sample(&curve, 0.3, 0.1, CS_COUNT_OF(psd), psd));
    for (int k = 0; k < CS_COUNT_OF(psd); k++)
        assert_close(psd[k], k >= 3 && k <= 7 ? k * k : 0, 1e-12);
    assert_ok(cs_noise_curve_sample(&curve, 0.3, 0.25, CS_COUNT_OF(psd), psd));
    assert_close(psd[1], 9, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(design_curves_match_lalsimulation),
        cmocka_unit_test(tabulated_curves_come_from_lalsimulation_or_say_so),
        cmocka_unit_test(tables_follow_power_laws_between_inexact_frequencies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
