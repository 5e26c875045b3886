/* Jobs of many rectangles, under several noises, against the same pairs taken a row at a time. */
#include <string.h>

#include "tests/support/filter_case.h"

enum { ROOM = 20000, ROWS = 150, TEMPLATES = 45, NOISES = 3, BINS = 2048 };
static const filter_layout layout = {{2 * BINS, BINS}, ROWS, TEMPLATES, true, true};
static const float threshold = 5.5F;

/* Later noises are tilted, and far louder or quieter. */
static float amplitude_change(int noise, int bin) {
    const float sizes[NOISES] = {1, 50, 0.01F};
    return sizes[noise] * (1 + 0.3F * noise * bin / BINS);
}

typedef struct {
    filter_case c;
    float gains[NOISES][TEMPLATES], noise_power[NOISES][BINS];
    cs_template_placement placements[NOISES][TEMPLATES];
} scene;

static void make_noise(scene *s, int noise) {
    for (int k = 0; k < BINS; k++)
        s->noise_power[noise][k] = s->c.noise_power[k] * powf(amplitude_change(noise, k), 2);
    for (int templ = 0; templ < TEMPLATES; templ++) {
        double power = 0;
        for (int k = 0; k < BINS; k++)
            power += cs_power(s->c.spectra[templ * BINS + k]) * s->noise_power[noise][k];
        s->gains[noise][templ] = 1 / sqrt(power);
        s->placements[noise][templ] = (cs_template_placement){templ + 100 * noise, 0.01F * noise};
    }
}

/* Each row has a signal for one template. */
static void open_scene(scene *s, cs_device *device, double budget) {
    filter_case *c = &s->c;
    filter_case_open(c, device, layout);
    for (int noise = 0; noise < NOISES; noise++)
        make_noise(s, noise);
    for (int row = 0; row < ROWS; row++) {
        const int noise = row / 7 % NOISES;
        filter_case_inject(c, row, row % TEMPLATES, 20.3 * row, 9);
        for (int k = 0; k < BINS; k++)
            c->data[row * BINS + k] = cs_scale(c->data[row * BINS + k], amplitude_change(noise, k));
        c->data_placements[row] = (cs_data_placement){.span = 1 << 20, .margin = 1, .noise = noise};
    }
    filter_case_load(c, NULL, NULL);
    c->templates.noise_count = NOISES;
    c->templates.gains = c->templates.noise_power = NULL;
    c->job.template_placements = NULL;
    assert_ok(CS_UPLOAD_ARRAY(&c->pool, c->templates.gains, s->gains, NOISES * TEMPLATES));
    assert_ok(CS_UPLOAD_ARRAY(&c->pool, c->templates.noise_power, s->noise_power, NOISES * BINS));
    assert_ok(
        CS_UPLOAD_ARRAY(&c->pool, c->job.template_placements, s->placements, NOISES * TEMPLATES));
    c->job.threshold = threshold;
    assert_ok(cs_engine_create(device, &(cs_engine_settings){layout.shape, threshold, budget, 0},
                               &c->engine));
    assert_ok(cs_engine_load(c->engine, &c->templates));
}

static void close_scene(scene *s) {
    cs_engine_destroy(s->c.engine);
    filter_case_close(&s->c);
}

static void each_row_has_its_own_noise(void **state) {
    (void)state;
    static scene s;
    static double complex series[2 * BINS];
    for (int device = 0; test_device(device); device++) {
        open_scene(&s, test_device(device), 1e-3);
        const filter_result result = filter_case_run(&s.c, ROOM);
        require(result.counts.refined < ROWS * TEMPLATES / 4, "%s: %llu pairs were refined",
                s.c.label, result.counts.refined);
        bool found[ROWS] = {0};
        for (const cs_peak *peak = result.peaks; peak < result.peaks + result.count; peak++) {
            const int noise = s.c.data_placements[peak->data].noise;
            const cs_template_placement placement = s.placements[noise][peak->templ];
            s.c.gains[peak->templ] = s.gains[noise][peak->templ];
            filter_case_reference(&s.c, peak->data, peak->templ, NULL, 0, series);
            const double complex expected = series[peak->position - placement.shift];
            assert_close(cabs(peak->value.re + peak->value.im * I - expected), 0, 1e-4);
            assert_close(peak->margin, placement.margin, 0);
            found[peak->data] |= peak->templ == peak->data % TEMPLATES;
        }
        for (int row = 0; row < ROWS; row++)
            require(found[row], "%s: row %d has lost its signal", s.c.label, row);
        close_scene(&s);
    }
}

/* More than one batch of them, from empty ones to some of several tiles, some sharing rows. */
static int make_rectangles(cs_rectangle *rectangles) {
    int count = 0;
    for (int row = 0; row < 80; row++)
        rectangles[count++] = (cs_rectangle){row, row % 9 != 8, row % TEMPLATES, 1};
    rectangles[count++] = (cs_rectangle){80, 70, 12, 33};
    rectangles[count++] = (cs_rectangle){3, 9, 0, 0};
    rectangles[count++] = (cs_rectangle){85, 40, 2, 3};
    return count;
}

static bool holds(const cs_peak_job *job, const cs_peak *peak) {
    for (const cs_rectangle *r = job->rectangles; r < job->rectangles + job->rectangle_count; r++)
        if (peak->data >= r->first_row && peak->data < r->first_row + r->row_count &&
            peak->templ >= r->first_template && peak->templ < r->first_template + r->template_count)
            return true;
    return false;
}

static void check_rectangles(cs_device *device, double budget) {
    static scene s;
    cs_rectangle rectangles[ROWS];
    open_scene(&s, device, budget);
    s.c.job.threshold = 4;
    const filter_result all = filter_case_run(&s.c, ROOM);
    s.c.job.rectangles = rectangles;
    s.c.job.rectangle_count = make_rectangles(rectangles);
    const filter_result some = filter_case_run(&s.c, ROOM);
    int64_t expected = 0;
    for (const cs_peak *peak = all.peaks; peak < all.peaks + all.count; peak++)
        if (holds(&s.c.job, peak))
            assert_memory_equal(peak, &some.peaks[expected++], sizeof *peak);
    assert_true(expected > ROWS / 2);
    assert_int_equal(some.count, expected);
    if (budget == 0)
        assert_int_equal(some.counts.refined, cs_pair_count(&s.c.job));
    rectangles[0].row_count = ROWS + 1;
    assert_refused(cs_engine_peaks(s.c.engine, &s.c.job, &(cs_peak_list){0}), "the job has");
    close_scene(&s);
}

static void rectangles_give_their_part_of_the_whole(void **state) {
    (void)state;
    check_rectangles(test_device(0), 1e-3);
    check_rectangles(test_device(0), 0);
}

static int64_t peaks_in_row(const filter_result *result, int row) {
    int64_t count = 0;
    for (const cs_peak *peak = result->peaks; peak < result->peaks + result->count; peak++)
        count += peak->data == row;
    return count;
}

/* At a threshold of 0, each pair that is refined has a peak. */
static void a_row_may_skip_the_screen(void **state) {
    (void)state;
    enum { UNSCREENED = 43 };
    static scene s;
    open_scene(&s, test_device(0), 1e-3);
    s.c.job.threshold = 0;
    const filter_result before = filter_case_run(&s.c, ROOM);
    s.c.data_placements[UNSCREENED].unscreened = true;
    assert_ok(CS_UPLOAD_ARRAY(&s.c.pool, s.c.job.data_placements, s.c.data_placements, ROWS));
    const filter_result opened = filter_case_run(&s.c, ROOM);
    assert_true(peaks_in_row(&before, UNSCREENED) < TEMPLATES);
    assert_int_equal(peaks_in_row(&opened, UNSCREENED), TEMPLATES);
    assert_int_equal(peaks_in_row(&opened, UNSCREENED + 1), peaks_in_row(&before, UNSCREENED + 1));
    close_scene(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_has_its_own_noise),
        cmocka_unit_test(rectangles_give_their_part_of_the_whole),
        cmocka_unit_test(a_row_may_skip_the_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
