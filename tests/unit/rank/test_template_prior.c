/* The prior over a grid of templates, and the sketches that it rests on. */
#include "lib/rank/sketch.h"
#include "lib/rank/template_prior.h"
#include "lib/waveform/binary.h"
#include "tests/support/harness.h"

enum { SPARSE = 150, COUNT = 3 * SPARSE, SOURCES = 200 };

static cs_template bank[COUNT];
static float log_prior[COUNT];

/* Chirp masses of 8.7 to 52, with twice as many templates in the upper half of the logarithm. */
static void weigh(cs_injections population, int threads) {
    for (int i = 0; i < COUNT; i++) {
        const double place = i < SPARSE ? i / (2.0 * SPARSE) : (i + SPARSE) / (4.0 * SPARSE);
        const double mass = 10 * pow(6, place), spin = 0.3 * (i % 5 - 2);
        bank[i] = (cs_template){.mass1 = mass, .mass2 = mass, .spin1z = spin, .spin2z = spin};
    }
    const cs_bank view = cs_bank_of(bank, COUNT);
    assert_ok(cs_template_prior(&view, population, threads, log_prior));
}

static double share_between(double least_mass, double most_mass) {
    double share = 0;
    for (int i = 0; i < COUNT; i++)
        share += bank[i].mass1 >= least_mass && bank[i].mass1 < most_mass ? expf(log_prior[i]) : 0;
    return share;
}

static void the_broad_prior_ignores_how_densely_templates_lie(void **state) {
    (void)state;
    weigh((cs_injections){0}, 1);
    assert_close(share_between(0, 100), 1, 1e-5);
    assert_close(share_between(0, 10 * sqrt(6)), 0.5, 0.08);
    const float one = log_prior[77];
    weigh((cs_injections){0}, 3);
    assert_true(log_prior[77] == one);
}

static void a_population_counts_by_the_volume_in_which_it_is_heard(void **state) {
    (void)state;
    static cs_injection sources[SOURCES];
    for (int i = 0; i < SOURCES; i++)
        sources[i].binary.source =
            (cs_template){.mass1 = i % 2 ? 36 : 18, .mass2 = i % 2 ? 36 : 18};
    weigh((cs_injections){sources, SOURCES}, 1);
    const double louder = cs_sketch_of(&sources[1].binary.source).loudness /
                          cs_sketch_of(&sources[0].binary.source).loudness;
    assert_close(louder, pow(2, 5.0 / 6), 0.2);
    assert_close(share_between(26, 50) / share_between(12, 26) / pow(louder, 3), 1, 0.2);
    assert_true(share_between(0, 12) < 0.02 && share_between(0, 12) > 1e-3);
}

static void a_sketch_matches_itself_and_parts_quadratically(void **state) {
    (void)state;
    float mismatches[3];
    const cs_sketch centre = cs_sketch_of(&(cs_template){.mass1 = 12, .mass2 = 9});
    for (int i = 0; i < 3; i++) {
        const cs_sketch near = cs_sketch_of(&(cs_template){.mass1 = 12 + 0.05 * i, .mass2 = 9});
        mismatches[i] = cs_sketch_mismatch(&centre, &near);
    }
    assert_close(mismatches[0], 0, 1e-5);
    assert_close(mismatches[2] / mismatches[1], 4, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_broad_prior_ignores_how_densely_templates_lie),
        cmocka_unit_test(a_population_counts_by_the_volume_in_which_it_is_heard),
        cmocka_unit_test(a_sketch_matches_itself_and_parts_quadratically)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
