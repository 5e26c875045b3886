/* Candidates and their background against brute force: every slide made, every pair tried. */
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "lib/coinc/candidates.h"
#include "tests/support/harness.h"

enum { TRIGGERS = 90, TEMPLATES = 3, MAX_EVENTS = 20000 };
static const double EPOCH = 1e9, STEP = 0.7, CLUSTER_WINDOW = 1.5;

typedef struct {
    double time, stat;
} event;

typedef struct {
    cs_pool pool;
    cs_singles singles[CS_MAX_DETECTORS];
    cs_network network;
} sample;

/* Each detector has a gap of its own, so that every set of detectors has some time. */
static void make_sample(sample *s, int detectors, uint64_t seed) {
    static const int64_t hashes[TEMPLATES] = {INT64_MIN, 7, INT64_MAX};
    cs_random random = cs_random_stream(seed, 0);
    *s = (sample){.network.count = detectors};
    for (int d = 0; d < detectors; d++) {
        cs_singles *singles = &s->singles[d];
        snprintf(singles->detector, sizeof singles->detector, "%c1", "HLV"[d]);
        assert_ok(cs_intervals_add(&s->pool, &singles->searched, EPOCH, EPOCH + 8 + 11 * d));
        assert_ok(cs_intervals_add(&s->pool, &singles->searched, EPOCH + 14 + 11 * d, EPOCH + 50));
        assert_ok(CS_HOST_ARRAY(&s->pool, singles->triggers, TRIGGERS));
        for (; singles->count < TRIGGERS; singles->count++) {
            cs_single *single = &singles->triggers[singles->count];
            single->time = EPOCH - 1 + 52 * cs_random_uniform(&random);
            single->hash = hashes[cs_random_bits(&random) % TEMPLATES];
            single->snr = (float)(5 + 3 * cs_random_uniform(&random));
            single->reduced_chisq = (float)(2 * cs_random_uniform(&random));
        }
        assert_ok(cs_singles_prepare(&s->pool, singles, 2));
        s->network.detectors[d] = singles;
        for (int other = 0; other < detectors; other++)
            s->network.windows[d][other] = 0.1 + 0.07 * (d + other);
    }
}

/* The whole seconds that just the detectors in `members` searched, or with 0 any two of them. */
static int live_seconds(const sample *s, int members, int seconds[64]) {
    int count = 0;
    for (int second = 0; second < 64; second++) {
        int searching = 0;
        for (int d = 0; d < s->network.count; d++)
            searching |= (cs_intervals_find(s->singles[d].searched, EPOCH + second) >= 0) << d;
        if (members ? searching == members : __builtin_popcount(searching) >= 2)
            seconds[count++] = second;
    }
    return count;
}

typedef struct {
    int detector;
    int64_t hash;
    double place, time, power;
} slid_trigger;

static int slide_triggers(const sample *s, int members, int slide, slid_trigger *slid) {
    int seconds[64], count = 0, turns = 0;
    const int length = live_seconds(s, members, seconds);
    for (int d = 0; d < s->network.count; d++) {
        if (members && !(members >> d & 1))
            continue;
        for (int i = 0; i < s->singles[d].count; i++)
            for (int k = 0; k < length; k++) {
                const cs_single single = s->singles[d].triggers[i];
                const double within = single.time - EPOCH - seconds[k];
                if (within < 0 || within >= 1)
                    continue;
                const double place = fmod(k + within + turns * slide * STEP, length);
                const double time = EPOCH + seconds[(int)place] + fmod(place, 1);
                const double excess = fmax(single.reduced_chisq, 1);
                const double rank = single.snr * pow((1 + pow(excess, 3)) / 2, -1.0 / 6);
                slid[count++] =
                    (slid_trigger){d, single.hash, slide ? place : time, time, rank * rank};
            }
        turns++;
    }
    return count;
}

static bool coincide(const sample *s, const slid_trigger *a, const slid_trigger *b, double turn) {
    return a->detector < b->detector && a->hash == b->hash &&
           fabs(remainder(a->place - b->place, turn)) <=
               s->network.windows[a->detector][b->detector];
}

static int brute_force(const sample *s, int members, int slide, event *kept) {
    static event found[MAX_EVENTS];
    slid_trigger slid[CS_MAX_DETECTORS * TRIGGERS];
    int seconds[64], count = 0, kept_count = 0;
    const double turn = slide ? live_seconds(s, members, seconds) : 1e6;
    const slid_trigger *end = slid + slide_triggers(s, members, slide, slid);
    for (const slid_trigger *a = slid; a < end; a++)
        for (const slid_trigger *b = a; b < end; b++) {
            if (!coincide(s, a, b, turn))
                continue;
            found[count++] = (event){a->time, sqrt(a->power + b->power)};
            for (const slid_trigger *c = b; c < end; c++)
                if (coincide(s, a, c, turn) && coincide(s, b, c, turn))
                    found[count++] = (event){a->time, sqrt(a->power + b->power + c->power)};
        }
    for (int i = 0; i < count; i++) {
        bool loudest = true;
        for (int j = 0; j < count; j++)
            loudest &= found[j].stat <= found[i].stat ||
                       fabs(found[j].time - found[i].time) > CLUSTER_WINDOW;
        if (loudest)
            kept[kept_count++] = found[i];
    }
    return kept_count;
}

static void check_rates(const sample *s, const cs_candidates *result, int most_slides) {
    static event events[MAX_EVENTS];
    double louder[TRIGGERS] = {0}, live = 0, background = 0;
    for (int members = 3; members < 1 << s->network.count; members++) {
        int seconds[64];
        const int length = live_seconds(s, members, seconds), size = __builtin_popcount(members);
        int slides = 0;
        while (size > 1 && slides < most_slides && ((slides + 1) * (size - 1) + 1) * STEP <= length)
            slides++;
        live += slides > 0 ? length : 0;
        background += slides * length;
        for (int slide = 1; slide <= slides; slide++)
            for (int i = brute_force(s, members, slide, events) - 1; i >= 0; i--)
                for (int c = 0; c < result->count; c++)
                    louder[c] +=
                        (events[i].stat >= result->candidates[c].stat - 2e-6) / (double)slides;
    }
    assert_close(result->background_seconds, background, 1e-9);
    for (int c = 0; c < result->count; c++) {
        const double ifar = 1 / (louder[c] / live + 1 / background) / CS_SECONDS_PER_YEAR;
        assert_close(result->candidates[c].ifar_years / ifar, 1, 1e-9);
        assert_int_equal(result->candidates[c].ifar_is_bound, louder[c] == 0);
    }
}

static void check_against_brute_force(int detectors, uint64_t seed, cs_background_settings slides) {
    static event expected[MAX_EVENTS];
    sample s;
    make_sample(&s, detectors, seed);
    cs_candidates result = {0};
    assert_ok(cs_candidates_find(&s.network, &(cs_coinc_settings){.background = slides}, &result));
    const int count = brute_force(&s, 0, 0, expected);
    assert_true(count >= 5);
    assert_int_equal(result.count, count);
    for (int i = 0; i < count; i++) {
        int place = 0;
        for (int j = 0; j < count; j++)
            place += expected[j].stat > expected[i].stat;
        assert_close(result.candidates[place].time, expected[i].time, 1e-6);
        assert_close(result.candidates[place].stat, expected[i].stat, 1e-5);
    }
    check_rates(&s, &result, slides.slides);
    cs_pool_release(&result.pool);
    cs_pool_release(&s.pool);
}

static void candidates_and_rates_match_brute_force(void **state) {
    (void)state;
    for (int seed = 0; seed < 12; seed++)
        check_against_brute_force(2 + seed % 2, seed,
                                  (cs_background_settings){.slide_step = STEP,
                                                           .cluster_window = CLUSTER_WINDOW,
                                                           .slides = seed < 8 ? 1000 : 10,
                                                           .batch_size = seed % 3 * 50,
                                                           .threads = 1 + seed / 2 % 2});
}

static void of_equal_neighbours_the_earliest_stays(void **state) {
    (void)state;
    cs_coincidence found[] = {{2, 9, {0}}, {1, 9, {1}}, {1, 9, {2}}, {3.5, 8, {3}}, {9, 7, {4}}};
    assert_int_equal(cs_cluster_coincidences(found, CS_COUNT_OF(found), 2), 2);
    assert_true(found[0].rows[0] == 1 && found[1].rows[0] == 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(candidates_and_rates_match_brute_force),
                                       cmocka_unit_test(of_equal_neighbours_the_earliest_stays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
