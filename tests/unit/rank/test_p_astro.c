/* Among made-up candidates, those given a probability p are signals that often. */
#include <stdlib.h>

#include "base/random.h"
#include "lib/rank/p_astro.h"
#include "tests/support/harness.h"

enum { POINTS = 200, MOST = 4000, BINS = 4 };

static int best_first(const void *a, const void *b) {
    const float left = ((const cs_candidate *)a)->stat, right = ((const cs_candidate *)b)->stat;
    return (left < right) - (left > right);
}

/* Noise falls by e a unit from 1 in 300 s at a rank of 0. `removed` marks the signals, whose
 * ranks are pressed together above the ceiling. */
static cs_candidates analyse(double seconds, int signals, double index, double ceiling,
                             cs_random *random) {
    static cs_rate_point curve[POINTS];
    static cs_candidate all[MOST];
    for (int i = 0; i < POINTS; i++)
        curve[i] = (cs_rate_point){0.1 * i - 5, CS_SECONDS_PER_YEAR / 300 * exp(5 - 0.1 * i), 0};
    const int count = (int)(seconds / 300) + signals;
    for (int i = 0; i < count; i++) {
        const double share = 1 - cs_random_uniform(random);
        all[i] = (cs_candidate){.removed = i < signals};
        all[i].stat = (float)(i < signals ? 24 * (pow(share, -1 / index) - 1) : -log(share));
        if (all[i].stat > ceiling)
            all[i].stat = (float)(ceiling + log1p(all[i].stat - ceiling));
    }
    qsort(all, count, sizeof *all, best_first);
    cs_candidates result = {.candidates = all,
                            .count = count,
                            .curve = curve,
                            .curve_count = POINTS,
                            .coincident_seconds = seconds};
    cs_p_astro_assign(&result);
    return result;
}

static void it_is_calibrated_whatever_the_signals_spread(void **state) {
    (void)state;
    cs_random random = cs_random_stream(1, 0);
    const double indices[] = {0.6, 1.5, 2.5, 1.5}, ceilings[] = {INFINITY, INFINITY, INFINITY, 13};
    for (int kind = 0; kind < CS_COUNT_OF(indices); kind++) {
        const cs_candidates result = analyse(600000, 1500, indices[kind], ceilings[kind], &random);
        double surplus[BINS] = {0}, variance[BINS] = {0};
        for (const cs_candidate *c = result.candidates; c < result.candidates + result.count; c++) {
            const int bin = CS_MIN((int)(c->p_astro * BINS), BINS - 1);
            surplus[bin] += c->removed - c->p_astro;
            variance[bin] += c->p_astro * (1 - c->p_astro);
        }
        for (int bin = 0; bin < BINS; bin++)
            assert_close(surplus[bin], 0, 3 * sqrt(variance[bin]));
    }
}

static void noise_alone_holds_few_signals_and_one_loud_candidate_is_one(void **state) {
    (void)state;
    cs_random random = cs_random_stream(2, 0);
    cs_candidates result = analyse(300000, 0, 1, INFINITY, &random);
    double sum = 0;
    for (int64_t i = 0; i < result.count; i++)
        sum += result.candidates[i].p_astro;
    assert_true(sum < 3);
    result.count = 1;
    result.coincident_seconds = 20;
    result.candidates[0].stat = 40;
    cs_p_astro_assign(&result);
    assert_true(result.candidates[0].p_astro > 0.999);
    result.candidates[0].stat = -3;
    cs_p_astro_assign(&result);
    assert_true(result.candidates[0].p_astro < 0.1);
}

/* 100 slides whose events are evenly spread quantiles, but for the loudest. */
static double p_astro_beyond(double loudest, double stat) {
    const double seconds = 250, background = 100 * seconds;
    cs_rate_point curve[POINTS];
    cs_candidate candidate = {.stat = (float)stat};
    cs_candidates result = {.candidates = &candidate,
                            .count = 1,
                            .curve = curve,
                            .coincident_seconds = seconds,
                            .background_seconds = background};
    for (int i = 0; 0.1 * i <= loudest; i++)
        curve[result.curve_count++] = (cs_rate_point){
            0.1 * i, fmax(floor(exp(5 - 0.1 * i)), 1) * CS_SECONDS_PER_YEAR / background, 0};
    cs_p_astro_assign(&result);
    return candidate.p_astro;
}

static void one_stray_background_event_does_not_set_the_tail(void **state) {
    (void)state;
    assert_true(p_astro_beyond(5, 23) > 0.9999);
    assert_true(p_astro_beyond(8, 23) > 0.9999);
    assert_true(p_astro_beyond(19, 23) < 0.99);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_calibrated_whatever_the_signals_spread),
        cmocka_unit_test(noise_alone_holds_few_signals_and_one_loud_candidate_is_one),
        cmocka_unit_test(one_stray_background_event_does_not_set_the_tail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
