/* Matches on cells, and the tree that finds them, against FFTs of whole waveforms in doubles. */
#include <complex.h>
#include <fftw3.h>

#include "lib/placement/fitting.h"
#include "lib/placement/matcher.h"
#include "lib/waveform/evaluate.h"
#include "lib/waveform/model.h"
#include "tests/support/harness.h"

enum { TEMPLATES = 1100, SIGNALS = 24, SECONDS = 8, BINS = 512 * SECONDS, LENGTH = 8 * BINS };

typedef struct {
    cs_pool pool;
    cs_noise_curve curve;
    cs_match_noise noise;
    cs_family family;
    cs_template waveforms[TEMPLATES + SIGNALS];
    int32_t rows[TEMPLATES];
} scene;

static scene world;

static void make_scene(cs_placement_options options) {
    assert_ok(cs_design_curve(&world.pool, "aLIGOZeroDetHighPower", &world.curve));
    assert_ok(cs_match_noise_make(&world.pool, &world.curve, (cs_extent){25, 512}, &world.noise));
    assert_ok(cs_family_make(&options, &world.noise, &world.family));
    cs_random random = {1};
    for (int i = 0; i < TEMPLATES + SIGNALS; i++) {
        const cs_space_point point = cs_space_draw((cs_extent){0, 1}, &random);
        assert_ok(cs_family_template(&world.family, &point, &world.waveforms[i]));
        world.rows[i % TEMPLATES] = i % TEMPLATES;
    }
}

static void whiten(const cs_template *templ, double complex *h) {
    assert_ok(cs_waveform_spectrum(templ, (cs_spectrum_shape){1.0 / SECONDS, BINS}, h));
    double power = 0;
    for (int k = 1; k < BINS; k++) {
        h[k] /= h[k] == 0 ? 1 : sqrt(1e46 * world.curve.formula(1.0 * k / SECONDS));
        power += creal(h[k] * conj(h[k]));
    }
    for (int k = 0; k < BINS; k++)
        h[k] /= sqrt(power);
}

static double plain_match(const cs_template *first, const cs_template *second) {
    static double complex a[BINS + 1], b[BINS + 1], series[LENGTH];
    fftw_plan plan = fftw_plan_dft_1d(LENGTH, series, series, FFTW_BACKWARD, FFTW_ESTIMATE);
    whiten(first, a);
    whiten(second, b);
    for (int k = 0; k < LENGTH; k++)
        series[k] = k < BINS ? a[k] * conj(b[k]) : 0;
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    int peak = 0;
    for (int lag = 0; lag < LENGTH; lag++)
        peak = creal(series[lag] * conj(series[lag])) > creal(series[peak] * conj(series[peak]))
                   ? lag
                   : peak;
    double best = 0;
    for (int between = -8; between <= 8; between++) {
        const double complex step = cexp(2 * CS_PI * I * (peak + between / 16.0) / LENGTH);
        double complex sum = 0;
        for (int k = BINS - 1; k >= 0; k--)
            sum = sum * step + a[k] * conj(b[k]);
        best = fmax(best, cabs(sum));
    }
    return best;
}

static cs_status give(const void *waveforms, int64_t index, cs_template *templ) {
    *templ = ((const cs_template *)waveforms)[index];
    return CS_OK;
}

static void load(cs_matcher *matcher) {
    cs_cell_grid grid;
    assert_ok(cs_cell_grid_of_slab(&world.family, (cs_extent){0, 1}, &grid));
    assert_ok(cs_matcher_start(matcher, &grid));
    assert_ok(cs_matcher_fill(matcher, (cs_waveform_run){give, world.waveforms}, TEMPLATES));
    assert_ok(cs_matcher_keep(matcher, NULL, world.rows, TEMPLATES));
    assert_ok(
        cs_matcher_fill(matcher, (cs_waveform_run){give, world.waveforms + TEMPLATES}, SIGNALS));
}

/* Trees of one branch prune nothing but by the reach, which is opened wide. */
static void search_in_parts(cs_matcher *matcher, float *best) {
    for (int first = 0; first < TEMPLATES; first += CS_TREE_FAN) {
        assert_ok(
            cs_matcher_aim(matcher, world.rows + first, CS_MIN(CS_TREE_FAN, TEMPLATES - first)));
        assert_ok(cs_matcher_search(matcher, NULL, SIGNALS, (cs_match_goal){0.5f, 2, 1}));
        for (int i = 0; i < SIGNALS; i++)
            best[i] = fmaxf(best[i], matcher->results[i].match);
    }
}

static void check_device(cs_device *device, int exact_count) {
    const cs_template *signals = world.waveforms + TEMPLATES;
    cs_matcher matcher = {.pool = {.device = device}};
    float best[SIGNALS] = {0};
    cs_fit fits[SIGNALS];
    load(&matcher);
    search_in_parts(&matcher, best);
    assert_ok(cs_matcher_aim(&matcher, world.rows, TEMPLATES));
    assert_ok(cs_matcher_search(&matcher, NULL, SIGNALS, (cs_match_goal){.least_match = 0.9f}));
    assert_ok(cs_fitting_factors(device, &world.noise, (cs_waveforms){world.waveforms, TEMPLATES},
                                 (cs_waveforms){signals, exact_count}, fits));
    int close = 0;
    for (int i = 0; i < SIGNALS; i++) {
        const cs_match_result found = matcher.results[i];
        if (best[i] < 0.96)
            continue;
        close++;
        assert_close(found.match, best[i], 2e-4);
        if (i >= exact_count)
            continue;
        assert_close(found.match, plain_match(&signals[i], &world.waveforms[found.row]), 1.5e-3);
        assert_close(fits[i].match, plain_match(&signals[i], &world.waveforms[fits[i].templ]),
                     1e-3);
        assert_close(fits[i].match, found.match, 2e-3);
    }
    require(close >= SIGNALS / 2, "only %d signals have a close template", close);
    cs_pool_release(&matcher.pool);
}

static void check(cs_placement_options options) {
    make_scene(options);
    for (int d = 0; test_device(d); d++)
        check_device(test_device(d), d == 0 ? SIGNALS : 2);
    cs_family_release(&world.family);
    cs_pool_release(&world.pool);
}

static void black_holes(void **state) {
    (void)state;
    check((cs_placement_options){.ranges = {15, 60, 15, 60, .max_bh_spin_mag = 0.9}});
}

static void two_models_with_late_starts(void **state) {
    (void)state;
    check((cs_placement_options){.ranges = {1, 3, 1, 3, .min_chirp_mass = 1.6,
                                            .max_chirp_mass = 1.602, .max_ns_spin_mag = 0.3,
                                            .ns_bh_boundary_mass = 3},
                                 .max_template_length = 30});
}

static void eccentric_orbits(void **state) {
    (void)state;
    check((cs_placement_options){.ranges = {5, 9, 1.2, 2, .min_chirp_mass = 2.8,
                                            .max_chirp_mass = 2.82, .max_eccentricity = 0.1}});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(black_holes),
                                       cmocka_unit_test(two_models_with_late_starts),
                                       cmocka_unit_test(eccentric_orbits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
