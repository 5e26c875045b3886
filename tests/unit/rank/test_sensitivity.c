/* Sensitive volumes from made-up injections, of which the true volume is known. */
#include "base/random.h"
#include "lib/rank/sensitivity.h"
#include "tests/support/harness.h"

enum { COUNT = 1500, TRIALS = 40, A_MONTH = 6 };

/* A source is found within 100 Mpc x its scale x a uniform number. Chirp masses are 1 or 64, so the
 * scales are 1 or 32. */
static cs_sensitivity_point measure(uint64_t seed, double power, bool by_chirp_distance) {
    static cs_injection_outcome outcomes[COUNT];
    cs_random random = cs_random_stream(seed, 0);
    for (int i = 0; i < COUNT; i++) {
        const double scale = i % 2 ? 32 : 1;
        const double distance = 120 * pow(0.001 + cs_random_uniform(&random), 1 / power) *
                                (by_chirp_distance ? scale : 32);
        const bool found = distance < 100 * scale * cs_random_uniform(&random);
        outcomes[i] = (cs_injection_outcome){i % 2 ? 64 : 1, distance, 0, found ? 0.1 : 0.01};
    }
    cs_sensitivity curve;
    assert_ok(cs_sensitivity_measure(outcomes, COUNT, 31557600 / 2.0, &curve));
    assert_int_equal(curve.count, A_MONTH + 1);
    assert_true(curve.points[0].is_bound && curve.points[0].found == COUNT);
    return curve.points[A_MONTH];
}

static void any_law_of_distance_gives_the_volume_within_its_error(void **state) {
    (void)state;
    const double truth = 100 * cbrt((1 + pow(32, 3)) / 2 / 4);
    for (int kind = 0; kind < 6; kind++) {
        double mean = 0, square = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            const cs_sensitivity_point point = measure(trial, 1 + kind % 3, kind >= 3);
            mean += (point.distance - truth) / point.distance_error / TRIALS;
            square += pow((point.distance - truth) / point.distance_error, 2) / TRIALS;
            assert_close(point.volume_time, 2 * CS_PI / 3 * pow(point.distance / 1000, 3), 1e-9);
        }
        assert_close(mean, 0, 0.6);
        assert_close(sqrt(square), 1, 0.35);
    }
}

static void injections_at_one_distance_give_no_volume(void **state) {
    (void)state;
    cs_injection_outcome outcomes[20];
    for (int i = 0; i < 20; i++)
        outcomes[i] = (cs_injection_outcome){10 + i, 500, 0, 1};
    cs_sensitivity curve;
    assert_ok(cs_sensitivity_measure(outcomes, 20, 1000, &curve));
    assert_int_equal(curve.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_law_of_distance_gives_the_volume_within_its_error),
        cmocka_unit_test(injections_at_one_distance_give_no_volume)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
