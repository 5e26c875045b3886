/* Noise fits to made-up triggers, of which the rates are known. */
#include "base/random.h"
#include "lib/rank/loud_moments.h"
#include "lib/rank/noise_fit.h"
#include "tests/support/harness.h"

enum { TEMPLATES = 400, LIGHT = 0, HEAVY = TEMPLATES - 1, BINS = 50 };
static const double THRESHOLD = 5.5, SECONDS = 1e5, GAUSSIAN_RATE = 2e-4;

static cs_rank_terms clean(double snr) {
    return (cs_rank_terms){(float)snr, 1, 1, 1};
}

static cs_rank_terms ranked(double rank, float chisq) {
    return (cs_rank_terms){(float)rank / cs_reweighted_snr(1, chisq), chisq, 1, 1};
}

/* The heavy half of the bank has glitches. */
static cs_noise_fit fit_noise(cs_pool *pool, double seconds, double glitch_rate, double slope,
                              float chisq) {
    cs_template bank[TEMPLATES];
    for (int i = 0; i < TEMPLATES; i++)
        bank[i] = (cs_template){.mass1 = (i < TEMPLATES / 2 ? 5 : 60) * (1 + i * 1e-3), .mass2 = 5};
    cs_noise_fit fit;
    const cs_bank view = cs_bank_of(bank, TEMPLATES);
    assert_ok(cs_noise_fit_start(pool, &view, THRESHOLD, &fit));
    cs_random random = cs_random_stream(1, 0);
    for (int i = 0; i < TEMPLATES; i++) {
        for (int n = 0; n < lround(GAUSSIAN_RATE * seconds); n++)
            cs_noise_fit_add(
                &fit, i,
                clean(sqrt(THRESHOLD * THRESHOLD - 2 * log1p(-cs_random_uniform(&random)))), BINS);
        for (int n = 0; i >= TEMPLATES / 2 && n < lround(glitch_rate * seconds); n++)
            cs_noise_fit_add(&fit, i,
                             ranked(THRESHOLD - log1p(-cs_random_uniform(&random)) / slope, chisq),
                             BINS);
    }
    cs_noise_fit_finish(&fit, seconds);
    return fit;
}

static void both_parts_are_recovered_where_they_are(void **state) {
    (void)state;
    cs_pool pool = {0};
    const cs_noise_fit fit = fit_noise(&pool, SECONDS, 3e-4, 1.5, 1);
    const cs_noise_rates heavy = cs_noise_fit_rates(&fit, HEAVY);
    assert_close(heavy.gaussian_rate / GAUSSIAN_RATE, 1, 0.15);
    assert_close(heavy.tails[CS_FITTING].rate / 3e-4, 1, 0.1);
    assert_close(heavy.tails[CS_FITTING].slope, 1.5, 0.1);
    assert_true(cs_noise_fit_rates(&fit, LIGHT).tails[CS_FITTING].rate < 0.1 * GAUSSIAN_RATE);
    /* Where glitches rule, a likelihood ratio of snr^2 / 2 is left growing at their slope. */
    const double rise = (100 - 81) / 2.0 + cs_noise_correction(&fit, HEAVY, clean(10), 0) -
                        cs_noise_correction(&fit, HEAVY, clean(9), 0);
    assert_close(rise, 1.5, 0.2);
    assert_close(cs_noise_correction(&fit, HEAVY, clean(3), 0), 0, 0.01);
    cs_pool_release(&pool);
}

static void glitches_that_misfit_count_only_against_their_like(void **state) {
    (void)state;
    cs_pool pool = {0};
    const cs_noise_fit clean_fit = fit_noise(&pool, SECONDS, 0, 1, 1);
    const cs_noise_fit fit = fit_noise(&pool, SECONDS, 3e-4, 1.5, 3);
    const struct cs_glitch_tail tail = cs_noise_fit_rates(&fit, HEAVY).tails[CS_MISFITTING];
    assert_close(tail.rate / 3e-4, 1, 0.1);
    assert_close(tail.slope, 1.5, 0.1);
    assert_close(cs_noise_correction(&fit, HEAVY, clean(7), BINS),
                 cs_noise_correction(&clean_fit, HEAVY, clean(7), BINS), 1);
    assert_true(cs_noise_correction(&fit, HEAVY, ranked(7, 3), BINS) <
                cs_noise_correction(&clean_fit, HEAVY, ranked(7, 3), BINS) - 8);
    cs_pool_release(&pool);
}

static void gaussian_noise_costs_a_signal_nothing(void **state) {
    (void)state;
    cs_pool pool = {0};
    const cs_noise_fit fit = fit_noise(&pool, SECONDS, 0, 1, 1);
    assert_false(fit.has_glitches);
    for (int step = 0; step < 5; step++) {
        const cs_rank_terms terms = {7, 0.7f + 0.15f * (float)step, 1, 1};
        assert_close(cs_noise_correction(&fit, HEAVY, terms, 16), 0, 0.4);
    }
    cs_pool_release(&pool);
}

static void with_no_triggers_the_vetoes_still_count(void **state) {
    (void)state;
    cs_pool pool = {0};
    const cs_noise_fit fit = fit_noise(&pool, 32, 0, 1, 1);
    const float good = cs_noise_correction(&fit, HEAVY, clean(10), 16);
    assert_true(isfinite(good) && good < cs_noise_correction(&fit, LIGHT, clean(10), 16));
    assert_true(cs_noise_correction(&fit, HEAVY, (cs_rank_terms){10, 4, 1, 1}, 16) < good - 8);
    assert_true(cs_noise_correction(&fit, HEAVY, (cs_rank_terms){10, 1, 12, 1}, 16) < good - 8);
    assert_true(
        isfinite(cs_noise_correction(&fit, HEAVY, (cs_rank_terms){1e4f, 1e6f, 1e5f, 9}, 200)));
    cs_pool_release(&pool);
}

static void the_loudest_moments_do_not_depend_on_the_order(void **state) {
    (void)state;
    for (int stride = 1; stride < 101; stride += 7) {
        cs_loud_moments moments = {0};
        for (int i = 0; i < 101; i++) {
            const int half_seconds = i * stride % 101;
            const double time = half_seconds / 2.0;
            cs_loud_moments_offer(&moments, time,
                                  (float)fmax(9 - fabs(time - 10), 7 - fabs(time - 30)) /
                                      (fabs(time - 10) > 1 && time < 20 ? 2 : 1));
        }
        for (int second = 0; second < 50; second++)
            assert_int_equal(cs_loud_moments_hold(&moments, second + 0.5),
                             fabs(second - 10.0) <= 1 || fabs(second - 30.0) <= 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_parts_are_recovered_where_they_are),
        cmocka_unit_test(glitches_that_misfit_count_only_against_their_like),
        cmocka_unit_test(gaussian_noise_costs_a_signal_nothing),
        cmocka_unit_test(with_no_triggers_the_vetoes_still_count),
        cmocka_unit_test(the_loudest_moments_do_not_depend_on_the_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
