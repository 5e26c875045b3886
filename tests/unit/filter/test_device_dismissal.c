/* Measures the screen's false dismissal by whole-band injections, for each of a mixed set of
 * profiles in one plan. CHIRPSIEVE_DISMISSAL_TABLE="5 5.5 6" runs every budget at those SNRs, or
 * those down to CHIRPSIEVE_DISMISSAL_LEAST, and also gives each profile a plan of its own. */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "lib/filter/engine.h"
#include "tests/support/harness.h"
#include "tests/support/o3_noise.h"

enum { LENGTH = 4096, BINS = 2048, LAG_BEGIN = 501, LAG_END = 3598, ROWS = 2048 };
enum { NOISE_POOL = 1 << 20, TEMPLATES = 48, EXPECTED_LOSSES = 100, SEED = 0xd15 };

/* Power is f^slope, divided by a noise curve if one is named, from `low` to `high` Hz. A share
 * `faint` of it is instead spread evenly up to 1024 Hz. The rest of the plan repeats the first. */
typedef enum { WHITE, DESIGN, O3 } noise_kind;
static const struct {
    const char *name;
    noise_kind noise;
    double slope, low, high, faint;
} profiles[] = {
    {"benchmark", DESIGN, 0.05 - 7.0 / 3, 20, 800, 0},
    {"benchmark to 140 Hz", DESIGN, 0.05 - 7.0 / 3, 20, 140, 0},
    {"O3 neutron stars", O3, -7.0 / 3, 27, 1024, 0},
    {"O3 NSBH", O3, -7.0 / 3, 20, 400, 0},
    {"O3 black holes", O3, -5.0 / 3, 20, 250, 0},
    {"O3 heavy black holes", O3, -4.0 / 3, 20, 70, 0},
    {"O3 from 45 Hz", O3, -7.0 / 3, 45, 1024, 0},
    {"f^-3", WHITE, -3, 20, 1024, 0},
    {"f^-1", WHITE, -1, 20, 1024, 0},
    {"narrow, with a tail", WHITE, -1, 25, 60, 0.015},
    {"narrow, faint tail", WHITE, -1, 25, 60, 0.001},
    {"above the band", WHITE, -1, 600, 1024, 0},
};

static const double budgets[] = {1e-2, 1e-3, 1e-4};
enum { BUDGETS = CS_COUNT_OF(budgets), MIXED = 0, ALONE, PLANS };

typedef struct {
    cs_pool pool;
    cs_complex *noise, *spectra, *rows, *device_rows;
    cs_peak_list list;
    cs_filter_templates templates;
    double o3_psd[BINS];
    cs_engine *unscreened, *engines[PLANS][BUDGETS];
    int plan_count, budget_count;
    double snr;
} experiment;

static double power_at(const experiment *e, int profile, int bin) {
    const double hertz = bin / 2.0, x = hertz / 245.4;
    if (hertz < profiles[profile].low || hertz >= profiles[profile].high)
        return 0;
    const double noises[] = {[WHITE] = 1,
                             [DESIGN] = 0.0152 * pow(x, -4) + 0.2935 * pow(x, 2.25) +
                                        2.7951 * pow(x, 1.5) - 6.508 * pow(x, 0.75) + 17.7622,
                             [O3] = e->o3_psd[bin]};
    const double noise = noises[profiles[profile].noise];
    return noise > 0 ? pow(x, profiles[profile].slope) / noise : 0;
}

static cs_complex turn(double turns, double size) {
    return cs_make_complex(size * cos(2 * CS_PI * turns), size * sin(2 * CS_PI * turns));
}

static void make_template(const experiment *e, int profile, cs_random *random,
                          cs_complex *spectrum) {
    double sum = 0;
    for (int k = 0; k < BINS; k++)
        sum += power_at(e, profile, k);
    const double faint = profiles[profile].faint;
    for (int k = 0; k < BINS; k++)
        spectrum[k] = turn(cs_random_uniform(random),
                           sqrt((1 - faint) * power_at(e, profile, k) / sum + faint / BINS));
}

static void set_up(experiment *e) {
    cs_random random = cs_random_stream(SEED, 0);
    cs_complex *device_spectra = NULL;
    assert_ok(CS_HOST_ARRAY(&e->pool, e->noise, NOISE_POOL + BINS));
    assert_ok(CS_HOST_ARRAY(&e->pool, e->spectra, TEMPLATES * BINS));
    assert_ok(CS_DEVICE_ARRAY(&e->pool, device_spectra, TEMPLATES * BINS));
    assert_ok(CS_MAPPED_ARRAY(&e->pool, e->rows, ROWS * BINS));
    assert_ok(CS_DEVICE_ARRAY(&e->pool, e->device_rows, ROWS * BINS));
    assert_ok(CS_DEVICE_ARRAY(&e->pool, e->list.peaks, 1));
    assert_ok(CS_DEVICE_ARRAY(&e->pool, e->list.counts, 1));
    for (int i = 0; i < NOISE_POOL + BINS; i++) {
        double pair[2];
        cs_random_normals(&random, pair);
        e->noise[i] = cs_make_complex(pair[0] * M_SQRT1_2, pair[1] * M_SQRT1_2);
    }
    const cs_noise_curve o3 = o3_noise_curve(&e->pool);
    assert_ok(cs_noise_curve_sample(&o3, 20, 0.5, BINS, e->o3_psd));
    for (int templ = 0; templ < TEMPLATES; templ++)
        make_template(e, templ < CS_COUNT_OF(profiles) ? templ : 0, &random,
                      e->spectra + templ * BINS);
    assert_ok(cs_upload(e->pool.device, device_spectra, e->spectra,
                        TEMPLATES * BINS * sizeof(cs_complex)));
    e->templates = (cs_filter_templates){.spectra = device_spectra, .count = TEMPLATES};
}

/* A quarter of the signals straddle an edge of the window. The noise is the sum of two random
 * stretches of the pool, which the template's random phases make independent of any other row's. */
static void make_row(const experiment *e, const cs_complex *spectrum, cs_random random,
                     cs_complex *restrict row) {
    enum { RUN = 64 };
    const uint64_t place = cs_random_bits(&random) % 8;
    const double within = cs_random_uniform(&random), phase = cs_random_uniform(&random);
    const double lag = place < 2 ? (place ? LAG_BEGIN : LAG_END - 1) + 12 * (within - 0.5)
                                 : LAG_BEGIN + within * (LAG_END - LAG_BEGIN);
    const cs_complex *first = e->noise + cs_random_bits(&random) % NOISE_POOL;
    const cs_complex *second = e->noise + cs_random_bits(&random) % NOISE_POOL;
    const cs_complex step = turn(-lag / LENGTH, 1), stride = turn(-lag * RUN / LENGTH, 1);
    cs_complex turns[RUN] = {turn(phase, e->snr)};
    for (int i = 1; i < RUN; i++)
        turns[i] = cs_multiply(turns[i - 1], step);
    for (int k = 0; k < BINS; k += RUN) {
        for (int i = 0; i < RUN; i++) {
            const cs_complex signal = cs_multiply(spectrum[k + i], turns[i]);
            row[k + i].re = first[k + i].re + second[k + i].re + signal.re;
            row[k + i].im = first[k + i].im + second[k + i].im + signal.im;
            turns[i] = cs_multiply(turns[i], stride);
        }
    }
}

static int64_t count_reported(experiment *e, cs_engine *engine, int templ) {
    const cs_peak_job job = {.data = e->device_rows,
                             .data_count = ROWS,
                             .first_template = templ,
                             .template_count = 1,
                             .lag_begin = LAG_BEGIN,
                             .lag_end = LAG_END,
                             .bin_size = LENGTH,
                             .threshold = e->snr};
    cs_peak_counts counts;
    assert_ok(cs_clear(e->pool.device, e->list.counts, sizeof counts));
    assert_ok(cs_engine_peaks(engine, &job, &e->list));
    assert_ok(cs_download(e->pool.device, &counts, e->list.counts, sizeof counts));
    return (int64_t)counts.found;
}

/* Prints the share of each budget that is spent, and returns how many are out of bounds. */
static int judge(const experiment *e, int profile, int64_t reported, const int64_t *kept) {
    /* A screen that loses so little of the commonest profile is wasting time. */
    const double least_spent = profile == 0 ? 0.25 : 0;
    int faults = 0;
    for (int i = 0; i < e->budget_count; i++) {
        const double allowed = reported * budgets[i], lost = reported - kept[i];
        printf(" %.2f", lost / allowed);
        faults += lost > allowed + 3 * sqrt(allowed) || lost < least_spent * allowed;
    }
    return faults;
}

static int measure_profile(experiment *e, int profile) {
    const cs_filter_templates alone = {.spectra = e->templates.spectra + profile * BINS,
                                       .count = 1};
    for (int i = 0; e->plan_count > ALONE && i < e->budget_count; i++)
        assert_ok(cs_engine_load(e->engines[ALONE][i], &alone));
    const int expected_losses = TEST_SANITIZED && profile > 0 ? 5 : EXPECTED_LOSSES;
    int64_t reported = 0, kept[PLANS][BUDGETS] = {{0}};
    for (int64_t done = 0; reported * budgets[e->budget_count - 1] < expected_losses;
         done += ROWS) {
#pragma omp parallel for num_threads(e->pool.device->threads)
        for (int row = 0; row < ROWS; row++)
            make_row(e, e->spectra + profile * BINS,
                     cs_random_stream(SEED + 1 + profile, done + row), e->rows + row * BINS);
        assert_ok(
            cs_upload(e->pool.device, e->device_rows, e->rows, ROWS * BINS * sizeof *e->rows));
        reported += count_reported(e, e->unscreened, profile);
        for (int plan = 0; plan < e->plan_count; plan++)
            for (int i = 0; i < e->budget_count; i++)
                kept[plan][i] +=
                    count_reported(e, e->engines[plan][i], plan == MIXED ? profile : 0);
    }
    int faults = 0;
    printf("  %-20s %8lld reported; lost, as a share of the budget", profiles[profile].name,
           (long long)reported);
    for (int plan = 0; plan < e->plan_count; plan++) {
        printf(plan == MIXED ? ":" : "; alone:");
        faults += judge(e, profile, reported, kept[plan]);
    }
    printf("\n");
    fflush(stdout);
    return faults;
}

static cs_engine *open_engine(const experiment *e, double budget) {
    cs_engine *engine = NULL;
    const cs_engine_settings settings = {{LENGTH, BINS}, e->snr, budget, LAG_END - LAG_BEGIN};
    assert_ok(cs_engine_create(e->pool.device, &settings, &engine));
    assert_ok(cs_engine_load(engine, &e->templates));
    return engine;
}

static int measure_snr(experiment *e) {
    e->unscreened = open_engine(e, 0);
    for (int i = 0; i < CS_MIN(e->budget_count, BUDGETS); i++) {
        for (int plan = 0; plan < e->plan_count; plan++)
            e->engines[plan][i] = open_engine(e, budgets[i]);
        const cs_cascade *cascade = cs_engine_cascade(e->engines[MIXED][i]);
        printf("%s, SNR %g, budget %g: from bin %d,", e->pool.device->variant, e->snr, budgets[i],
               cascade->first_bin);
        for (int s = 0; s < cascade->stage_count; s++)
            printf(" %d/%d", cascade->stages[s].bins, cascade->stages[s].length);
        printf("\n");
    }
    int faults = 0;
    for (int profile = 0; profile < CS_COUNT_OF(profiles); profile++)
        faults += measure_profile(e, profile);
    cs_engine_destroy(e->unscreened);
    for (int plan = 0; plan < e->plan_count; plan++)
        for (int i = 0; i < e->budget_count; i++)
            cs_engine_destroy(e->engines[plan][i]);
    return faults;
}

static void each_profile_keeps_the_budget(void **state) {
    (void)state;
    const char *table = getenv("CHIRPSIEVE_DISMISSAL_TABLE");
    const char *least = getenv("CHIRPSIEVE_DISMISSAL_LEAST");
    experiment e = {
        .pool = {.device = test_device(0)}, .plan_count = table ? PLANS : 1, .budget_count = 1};
    while (table && e.budget_count < BUDGETS &&
           (!least || budgets[e.budget_count] >= strtod(least, NULL)))
        e.budget_count++;
    set_up(&e);
    int faults = 0;
    char *rest = NULL;
    for (e.snr = strtod(table ? table : "5.5", &rest); e.snr > 0; e.snr = strtod(rest, &rest))
        faults += measure_snr(&e);
    cs_pool_release(&e.pool);
    require(faults == 0, "%d of the figures above are out of bounds", faults);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_profile_keeps_the_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
