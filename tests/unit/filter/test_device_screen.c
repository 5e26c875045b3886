/* Each screen stage that a back end offers, and the list of survivors, against double precision.
 */
#include <stdio.h>
#include <string.h>

#include "tests/support/filter_case.h"

enum { ROOM = 100000, MAX_ROWS = 70, MAX_TEMPLATES = 70, MAX_STAGE_LENGTH = 16384 };

/* Thresholds, and each pair's loudest coarse samples: in the window, and anywhere. */
typedef struct {
    filter_case c;
    cs_screen_menu menu;
    cs_cascade cascade;
    float thresholds[MAX_TEMPLATES * CS_MAX_SCREEN_STAGES];
    double inside[CS_MAX_SCREEN_STAGES][MAX_ROWS][MAX_TEMPLATES];
    double anywhere[CS_MAX_SCREEN_STAGES][MAX_ROWS][MAX_TEMPLATES];
    double loudest_lag[CS_MAX_SCREEN_STAGES][MAX_ROWS][MAX_TEMPLATES];
    int followed[CS_MAX_SCREEN_STAGES]; /* whose hits a stage follows up; -1: it looks everywhere */
} screen_case;

static screen_case g;

static void open_case(cs_device *device, filter_layout layout) {
    filter_case_open(&g.c, device, layout);
    device->filter->menu(device, layout.shape, &g.menu);
    g.cascade = (cs_cascade){0};
}

static void add_stage(int offer) {
    const cs_screen_stage stage = g.menu.offers[offer].stage;
    /* Of later stages, some have the first one's taper and some none. */
    g.cascade.centre = 60;
    g.cascade.tapers[g.cascade.stage_count] =
        g.cascade.stage_count == 0 ? 1.5F / stage.length : offer % 2 * g.cascade.tapers[0];
    g.followed[g.cascade.stage_count] = g.menu.offers[offer].after.bins ? g.cascade.stage_count - 1
                                        : g.menu.follows_up && g.cascade.stage_count > 0 ? 0
                                                                                         : -1;
    g.cascade.stages[g.cascade.stage_count++] = stage;
    const size_t used = strlen(g.c.label);
    snprintf(g.c.label + used, sizeof g.c.label - used, ", stage %d/%d", stage.bins, stage.length);
}

/* The next offer, round the menu, that can be a first or a queued stage; -1 if there is none. */
static int find_offer(int from, bool first) {
    for (int i = 0; i < g.menu.offer_count; i++) {
        const int offer = (from + i) % g.menu.offer_count;
        if ((first ? g.menu.offers[offer].first_ns : g.menu.offers[offer].queued_ns) > 0)
            return offer;
    }
    return -1;
}

/* Makes a cascade that ends with `last`, from offers near it. */
static void add_stages(int depth, int last) {
    const cs_screen_stage after = g.menu.offers[last].after;
    for (int s = 0; s + 1 < depth; s++) {
        int offer = find_offer(last + s + 1, s == 0);
        while (s + 2 == depth && after.bins ? !cs_same_stage(g.menu.offers[offer].stage, after)
                                            : g.menu.offers[offer].after.bins > 0)
            offer = find_offer(offer + 1, s == 0);
        add_stage(offer);
    }
    add_stage(last);
}

static void place_band(int wanted_first_bin) {
    g.cascade.first_bin = wanted_first_bin;
    for (int s = 0; s < g.cascade.stage_count; s++)
        g.cascade.first_bin =
            CS_MIN(g.cascade.first_bin, g.c.layout.shape.bins - g.cascade.stages[s].bins);
}

static bool near_window(double lag, double step) {
    const int length = g.c.layout.shape.length;
    for (int turn = -length; turn <= length; turn += length)
        if (lag + turn >= g.c.job.lag_begin - step && lag + turn <= g.c.job.lag_end - 1 + step)
            return true;
    return false;
}

static double power_of(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

/* A follow-up need look no further than this from the loudest hit. */
static bool within_reach(int s, int row, int templ, double lag) {
    const int from = g.followed[s];
    if (from < 0)
        return true;
    const double length = g.c.layout.shape.length, steps = g.menu.follows_up ? 1 : 0.76;
    const double apart = fabs(lag - g.loudest_lag[from][row][templ]);
    return CS_MIN(apart, length - apart) <= steps * length / g.cascade.stages[from].length;
}

static void measure_pair(int s, int row, int templ) {
    static double complex series[MAX_STAGE_LENGTH];
    const cs_screen_stage stage = g.cascade.stages[s];
    const double step = (double)g.c.layout.shape.length / stage.length;
    filter_case_reference(&g.c, row, templ, &g.cascade, s, series);
    double inside = 0, anywhere = 0;
    for (int j = 0; j < stage.length; j++) {
        const double power = power_of(series[j]);
        anywhere = CS_MAX(anywhere, power);
        if (power > inside && near_window(j * step, step) &&
            within_reach(s, row, templ, j * step)) {
            inside = power;
            g.loudest_lag[s][row][templ] = j * step;
        }
    }
    g.inside[s][row][templ] = sqrt(inside);
    g.anywhere[s][row][templ] = sqrt(anywhere);
}

/* A pair with many hits in a stage skips that stage's follow-ups. */
static bool crowded(int s, int row, int templ) {
    static double complex series[MAX_STAGE_LENGTH];
    const double level = 0.98 * g.thresholds[templ * g.cascade.stage_count + s];
    filter_case_reference(&g.c, row, templ, &g.cascade, s, series);
    int hits = 0;
    for (int j = 0; j < g.cascade.stages[s].length; j++)
        hits += power_of(series[j]) >= level * level;
    return hits > CS_MOST_FOLLOWED_HITS;
}

/* The last stage's threshold for each template is just under one row's loudest sample, so that
 * this row passes only if the kernel allows for its rounding. Earlier stages pass most pairs. */
static void set_close_thresholds(void) {
    const int stages = g.cascade.stage_count, rows = g.c.layout.data_count;
    for (int s = 0; s < stages; s++) {
        for (int templ = 0; templ < g.c.layout.template_count; templ++) {
            for (int row = 0; row < rows; row++)
                measure_pair(s, row, templ);
            const double level = g.inside[s][templ % rows][templ];
            g.thresholds[templ * stages + s] =
                templ % 11 == 10 ? 0 : level * (s + 1 < stages ? 0.92 : 1 - 1e-6);
        }
    }
}

static double rounding_of(cs_screen_stage stage) {
    int i = 0;
    while (!cs_same_stage(g.menu.offers[i].stage, stage))
        i++;
    return g.menu.offers[i].rounding;
}

/* With the job's threshold at 0 and no placements, each survivor gives one peak. */
static void check_survivors(const filter_result *result) {
    static bool reported[MAX_ROWS][MAX_TEMPLATES];
    memset(reported, 0, sizeof reported);
    filter_case_check(&g.c, result, true);
    for (int64_t i = 0; i < result->count; i++)
        reported[result->peaks[i].data - g.c.job.data_base][result->peaks[i].templ] = true;
    const int stages = g.cascade.stage_count, count = g.c.job.template_count;
    unsigned long long fewest[CS_MAX_SCREEN_STAGES] = {0}, most[CS_MAX_SCREEN_STAGES] = {0};
    for (int pair = 0; pair < g.c.job.data_count * count; pair++) {
        const int row = pair / count, templ = g.c.job.first_template + pair % count;
        bool must = true, may = true;
        for (int s = 0; s < stages; s++) {
            const double threshold = g.thresholds[templ * stages + s];
            const bool local = g.followed[s] >= 0;
            /* On the CPU, a follow-up's allowance grows with the distance from the hit. */
            const double lowest =
                threshold * (0.99 - 2 * rounding_of(g.cascade.stages[s])) -
                (local && g.menu.follows_up ? 70.0 / g.cascade.stages[0].length : 0);
            fewest[s] += must = must && g.inside[s][row][templ] >= threshold;
            most[s] += may = may && (g.anywhere[s][row][templ] >= lowest ||
                                     (local && crowded(g.followed[s], row, templ)));
        }
        require(reported[row][templ] ? may : !must,
                "%s from bin %d, lags %d to %d: row %d, template %d wrongly %s; its last stage has "
                "%g in the window and %g anywhere, against %g",
                g.c.label, g.cascade.first_bin, g.c.job.lag_begin, g.c.job.lag_end, row, templ,
                must ? "dismissed" : "passed", g.inside[stages - 1][row][templ],
                g.anywhere[stages - 1][row][templ], g.thresholds[templ * stages + stages - 1]);
    }
    for (int s = 0; s < stages; s++)
        require(result->counts.passed[s] >= fewest[s] && result->counts.passed[s] <= most[s],
                "%s: stage %d counts %llu survivors, not %llu to %llu", g.c.label, s,
                result->counts.passed[s], fewest[s], most[s]);
}

static void run_and_check(void) {
    set_close_thresholds();
    filter_case_load(&g.c, &g.cascade, g.thresholds);
    const filter_result result = filter_case_run(&g.c, ROOM);
    check_survivors(&result);
}

typedef struct {
    filter_layout layout;
    int first_bin, lag_begin, lag_end, first_template;
} screen_setting;

static const screen_setting settings[] = {
    {{{4096, 4096}, 5, 19, false, false}, 40, 0, 4096, 0},
    {{{4096, 2048}, 35, 6, true, false}, 24, 515, 3601, 1},
    {{{4096, 2048}, 1, 1, true, false}, 0, 0, 4096, 0},
    {{{2048, 2048}, 2, 37, false, false}, 8, 0, 9, 3},
    {{{8192, 4096}, 3, 7, true, false}, 4096, 8000, 8192, 0},
    {{{1024, 512}, 3, 5, true, false}, 16, 100, 900, 0},
};

/* Each offer as the last stage of a cascade of `depth`. */
static void check_offers(int depth) {
    for (int device = 0; test_device(device); device++) {
        for (int i = 0; i < CS_COUNT_OF(settings); i++) {
            for (int offer = 0; offer < CS_MAX_SCREEN_OFFERS; offer++) {
                open_case(test_device(device), settings[i].layout);
                if (find_offer(offer, depth == 1) == offer) {
                    add_stages(depth, offer);
                    place_band(settings[i].first_bin);
                    g.c.job.lag_begin = settings[i].lag_begin;
                    g.c.job.lag_end = settings[i].lag_end;
                    g.c.job.first_template = settings[i].first_template;
                    g.c.job.template_count -= settings[i].first_template;
                    g.c.job.data_base = 7 * i;
                    run_and_check();
                }
                filter_case_close(&g.c);
            }
        }
    }
}

static void each_offer_works_as_the_first_stage(void **state) {
    (void)state;
    check_offers(1);
}

static void each_offer_works_as_the_second_stage(void **state) {
    (void)state;
    check_offers(2);
}

static void each_offer_works_as_the_third_stage(void **state) {
    (void)state;
    check_offers(3);
}

/* Runs `check` on the search's shape with one stage and with more, for the offers that `stride`
 * picks as the first. */
static void for_each_cascade(filter_layout layout, int stride, void (*check)(void)) {
    for (int device = 0; test_device(device); device++) {
        for (int offer = 0; offer < CS_MAX_SCREEN_OFFERS; offer += stride) {
            for (int depth = 1; depth <= 2; depth++) {
                open_case(test_device(device), layout);
                const int first = find_offer(offer, true), second = find_offer(offer + 1, false);
                if (offer < g.menu.offer_count && (depth == 1 || second >= 0)) {
                    if (depth == 2 && g.menu.offers[second].after.bins) {
                        add_stages(3, second);
                    } else {
                        add_stage(first);
                        if (depth == 2)
                            add_stage(second);
                    }
                    place_band(16);
                    check();
                }
                filter_case_close(&g.c);
            }
        }
    }
}

static void check_holes(void) {
    set_close_thresholds();
    filter_case_load(&g.c, &g.cascade, g.thresholds);
    g.c.job.first_template = 2;
    g.c.job.template_count -= 2;
    const filter_result compact = filter_case_run(&g.c, ROOM);
    check_survivors(&compact);
    assert_int_equal(compact.counts.refined, compact.counts.passed[g.cascade.stage_count - 1]);
    g.c.holes = true;
    const filter_result result = filter_case_run(&g.c, ROOM);
    assert_int_equal(result.count, compact.count);
    assert_memory_equal(result.peaks, compact.peaks, compact.count * sizeof(cs_peak));
}

static void a_list_with_holes_gives_the_same_peaks(void **state) {
    (void)state;
    for_each_cascade((filter_layout){{4096, 2048}, 9, 21, true, false}, 4, check_holes);
}

static void check_many_tiles(void) {
    run_and_check();
}

static void jobs_may_span_several_tiles(void **state) {
    (void)state;
    for_each_cascade((filter_layout){{4096, 2048}, 67, 69, true, false}, CS_MAX_SCREEN_OFFERS,
                     check_many_tiles);
}

static void set_thresholds(float level) {
    for (int i = 0; i < CS_COUNT_OF(g.thresholds); i++)
        g.thresholds[i] = level;
}

/* A GPU has tall tiles, and cuts the last ones, only in a job of some hundred thousand pairs. */
static void a_large_job_lists_each_pair_once(void **state) {
    (void)state;
    const int rows = test_device(0)->kind == CS_DEVICE_GPU ? 12001 : 101, templates = 69;
    open_case(test_device(0), (filter_layout){{1024, 512}, rows, templates, true, false});
    add_stage(0);
    set_thresholds(0);
    filter_case_load(&g.c, &g.cascade, g.thresholds);
    const filter_result result = filter_case_run(&g.c, rows * templates);
    assert_int_equal(result.count, rows * templates);
    for (int i = 0; i < result.count; i++)
        assert_int_equal(result.peaks[i].data * templates + result.peaks[i].templ, i);
    filter_case_close(&g.c);
}

/* Only lags that the placements keep give peaks, and margin gives several. */
static void check_placed(void) {
    set_thresholds(0);
    g.c.job.lag_begin = 500;
    g.c.job.lag_end = 3600;
    g.c.job.bin_size = 2048;
    g.c.job.threshold = 3;
    filter_case_load(&g.c, &g.cascade, g.thresholds);
    const filter_result result = filter_case_run(&g.c, ROOM);
    filter_case_check(&g.c, &result, false);
}

static void survivors_are_placed(void **state) {
    (void)state;
    for_each_cascade((filter_layout){{4096, 2048}, 7, 5, true, true}, 4, check_placed);
}

/* Row r holds a signal for template r, from just over the noise to a glitch. The last two rows are
 * zero and not finite. */
static void check_loud_rows(void) {
    const double snrs[] = {20, 40, 70, 130, 300, 1e3, 1e5, 1e9};
    const int rows = CS_COUNT_OF(snrs), bins = g.c.layout.shape.bins;
    for (int row = 0; row < rows; row++)
        filter_case_inject(&g.c, row, row, 1000 + 16 * row, snrs[row]);
    memset(g.c.data + rows * bins, 0, bins * sizeof *g.c.data);
    g.c.data[(rows + 1) * bins + 100].im = NAN;
    set_thresholds(5);
    filter_case_load(&g.c, &g.cascade, g.thresholds);
    g.c.job.data_count = rows + 1;
    const filter_result result = filter_case_run(&g.c, ROOM);
    filter_case_check(&g.c, &result, true);
    for (int row = 0; row < rows; row++) {
        for (int templ = 0; templ < g.c.layout.template_count; templ++) {
            bool must = true, reported = false;
            for (int s = 0; s < g.cascade.stage_count; s++) {
                measure_pair(s, row, templ);
                must = must && g.inside[s][row][templ] >= 5;
            }
            for (int64_t i = 0; i < result.count; i++)
                reported |= result.peaks[i].data == row && result.peaks[i].templ == templ;
            require(reported || !must, "%s: template %d is dismissed on a signal of SNR %g",
                    g.c.label, templ, snrs[row]);
        }
    }
    g.c.job.data += (rows + 1) * bins;
    g.c.job.data_count = 1;
    const cs_peak_counts counts = filter_case_run(&g.c, ROOM).counts;
    require((int)counts.passed[g.cascade.stage_count - 1] == g.c.layout.template_count,
            "%s: only %llu templates pass on a row with a NaN", g.c.label,
            counts.passed[g.cascade.stage_count - 1]);
}

static void loud_and_broken_rows_pass(void **state) {
    (void)state;
    for_each_cascade((filter_layout){{4096, 2048}, 10, 8, true, false}, 1, check_loud_rows);
    for_each_cascade((filter_layout){{4096, 4096}, 10, 8, false, false}, 3, check_loud_rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_offer_works_as_the_first_stage),
        cmocka_unit_test(each_offer_works_as_the_second_stage),
        cmocka_unit_test(each_offer_works_as_the_third_stage),
        cmocka_unit_test(a_list_with_holes_gives_the_same_peaks),
        cmocka_unit_test(jobs_may_span_several_tiles),
        cmocka_unit_test(a_large_job_lists_each_pair_once),
        cmocka_unit_test(survivors_are_placed),
        cmocka_unit_test(loud_and_broken_rows_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
