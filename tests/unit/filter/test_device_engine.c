/* The engine as its callers see it: choices that repeat, any scale, glitches and bad settings. */
#include <string.h>

#include "kernels/backend.h"
#include "lib/filter/peak_reader.h"
#include "tests/support/filter_case.h"

enum { ROOM = 20000, ROWS = 37, TEMPLATES = 40 };
static const filter_layout layout = {{4096, 2048}, ROWS, TEMPLATES, true, false};
static const double snr_threshold = 5.5;

static cs_engine *create(cs_device *device, double snr, double budget) {
    const cs_engine_settings settings = {layout.shape, snr, budget, 0};
    cs_engine *engine = NULL;
    assert_ok(cs_engine_create(device, &settings, &engine));
    return engine;
}

/* Row r has a signal for template r; some are so weak that the screen may lose them. */
static void open_with_signals(filter_case *c, cs_device *device) {
    filter_case_open(c, device, layout);
    for (int row = 0; row < ROWS; row++)
        filter_case_inject(c, row, row, 100.3 * row, 5 + row % 5);
    c->job.threshold = snr_threshold;
}

static filter_result run(filter_case *c, cs_engine *engine) {
    filter_case_load(c, NULL, NULL);
    assert_ok(cs_engine_load(engine, &c->templates));
    c->engine = engine;
    const filter_result result = filter_case_run(c, ROOM);
    c->engine = NULL;
    return result;
}

static filter_result run_afresh(filter_case *c, double budget) {
    cs_engine *engine = create(c->pool.device, snr_threshold, budget);
    const filter_result result = run(c, engine);
    cs_engine_destroy(engine);
    return result;
}

static void require_same(const filter_result *a, const filter_result *b, double tolerance) {
    assert_int_equal(a->count, b->count);
    for (int64_t i = 0; i < a->count; i++) {
        assert_memory_equal(&a->peaks[i], &b->peaks[i], offsetof(cs_peak, value));
        assert_close(a->peaks[i].value.re, b->peaks[i].value.re, tolerance);
        assert_close(a->peaks[i].value.im, b->peaks[i].value.im, tolerance);
    }
}

static void the_screen_dismisses_noise_and_keeps_signals(void **state) {
    (void)state;
    for (int device = 0; test_device(device); device++) {
        filter_case c;
        open_with_signals(&c, test_device(device));
        const filter_result all = run_afresh(&c, 0), screened = run_afresh(&c, 1e-6);
        filter_case_check(&c, &all, false);
        require(all.count > ROWS / 2 && all.counts.passed[0] == 0, "%s: %d peaks", c.label,
                (int)all.count);
        require_same(&all, &screened, 1e-4);
        const unsigned long long passed = run_afresh(&c, 1e-2).counts.passed[0];
        require(passed > 0 && passed < ROWS * TEMPLATES * 3 / 4, "%s: %llu passed", c.label,
                passed);
        filter_case_close(&c);
    }
}

static void results_depend_on_neither_history_nor_threads(void **state) {
    (void)state;
    filter_case c, other;
    cs_device *device = NULL;
    assert_ok(
        cs_device_open(&(cs_device_request){.kind = test_device(0)->kind, .threads = 3}, &device));
    open_with_signals(&c, test_device(0));
    const filter_result fresh = run_afresh(&c, 0.1);
    cs_engine *engine = create(device, snr_threshold, 0.1);
    filter_case_open(&other, device, (filter_layout){layout.shape, 2, 70, false, false});
    run(&other, engine);
    filter_case_close(&other);
    open_with_signals(&other, device);
    for (int repeat = 0; repeat < 2; repeat++) {
        const filter_result again = run(&other, engine);
        require_same(&fresh, &again, 0);
        assert_memory_equal(&fresh.counts, &again.counts, sizeof fresh.counts);
    }
    cs_engine_destroy(engine);
    filter_case_close(&other);
    filter_case_close(&c);
    cs_device_close(device);
}

static void scale_does_not_matter(void **state) {
    (void)state;
    const float scales[] = {1e-6F, 1e6F};
    for (int i = 0; i < CS_COUNT_OF(scales); i++) {
        filter_case c;
        open_with_signals(&c, test_device(0));
        const filter_result plain = run_afresh(&c, 1e-3);
        for (int k = 0; k < ROWS * layout.shape.bins; k++)
            c.data[k] = cs_scale(c.data[k], scales[i]);
        for (int k = 0; k < layout.shape.bins; k++)
            c.noise_power[k] *= scales[i] * scales[i];
        for (int templ = 0; templ < TEMPLATES; templ++)
            c.gains[templ] /= scales[i];
        const filter_result scaled = run_afresh(&c, 1e-3);
        require_same(&plain, &scaled, 1e-4);
        assert_close(scaled.counts.passed[0], plain.counts.passed[0], 3);
        filter_case_close(&c);
    }
}

/* The glitch is loud in every template, and its neighbours in the tile are as before. */
static void a_glitch_overflows_nothing(void **state) {
    (void)state;
    for (int device = 0; test_device(device); device++) {
        filter_case c;
        open_with_signals(&c, test_device(device));
        const filter_result before = run_afresh(&c, 1e-3);
        filter_case_inject(&c, ROWS - 1, 0, 2000.5, 1e5);
        filter_result after = run_afresh(&c, 1e-3);
        filter_case_check(&c, &after, true);
        after.count -= TEMPLATES;
        require(after.count > 0 && after.peaks[after.count].data == ROWS - 1,
                "%s: the glitch is missed", c.label);
        assert_memory_equal(before.peaks, after.peaks, after.count * sizeof(cs_peak));
        filter_case_close(&c);
    }
}

static void missing_power_opens_the_screen(void **state) {
    (void)state;
    filter_case c;
    open_with_signals(&c, test_device(0));
    const filter_result exact = run_afresh(&c, 1e-2);
    float missing[TEMPLATES];
    for (int templ = 0; templ < TEMPLATES; templ++)
        missing[templ] = 20;
    assert_ok(CS_UPLOAD_ARRAY(&c.pool, c.templates.missing_power, missing, TEMPLATES));
    cs_engine *engine = create(test_device(0), snr_threshold, 1e-2);
    assert_ok(cs_engine_load(engine, &c.templates));
    require(exact.counts.passed[0] > 0, "there was no screen to begin with");
    assert_int_equal(cs_engine_cascade(engine)->stage_count, 0);
    cs_engine_destroy(engine);
    filter_case_close(&c);
}

static void there_is_no_screen_at_low_snr(void **state) {
    (void)state;
    filter_case c;
    open_with_signals(&c, test_device(0));
    cs_engine *engine = create(test_device(0), 3.9, 1e-2);
    run(&c, engine);
    assert_int_equal(cs_engine_cascade(engine)->stage_count, 0);
    cs_engine_destroy(engine);
    filter_case_close(&c);
}

static void check_listed_series(filter_case *c, cs_engine *engine, const cs_pair_list *list,
                                const cs_pair *pairs, int count) {
    const int length = c->layout.shape.length;
    cs_complex *series = NULL;
    double complex *expected = NULL;
    assert_ok(CS_MAPPED_ARRAY(&c->pool, series, (size_t)list->capacity * length));
    assert_ok(CS_HOST_ARRAY(&c->pool, expected, length));
    assert_ok(cs_engine_pair_series(engine, c->job.data, list, series));
    assert_ok(cs_device_wait(c->pool.device));
    for (int i = 0; i < count; i++, series += length) {
        if (pairs[i].row < 0)
            continue;
        filter_case_reference(c, pairs[i].row, pairs[i].templ, NULL, 0, expected);
        for (int lag = 0; lag < length; lag++)
            assert_close(cabs(series[lag].re + series[lag].im * I - expected[lag]), 0, 1e-4);
    }
}

/* The list is out of order, has a hole, and ends with a pair beyond its count. */
static void check_list(cs_filter_shape shape) {
    static const cs_pair pairs[] = {{2, 4}, {0, 1}, {-1, 0}, {2, 0}, {1, 3}};
    const int32_t count = CS_COUNT_OF(pairs) - 1;
    filter_case c;
    filter_case_open(&c, test_device(0), (filter_layout){shape, 3, 5, true, false});
    cs_engine *engine = NULL;
    assert_ok(cs_engine_create(c.pool.device, &(cs_engine_settings){shape, 6, 1e-3, 0}, &engine));
    filter_case_load(&c, NULL, NULL);
    assert_ok(cs_engine_load(engine, &c.templates));
    const filter_result all = filter_case_run(&c, ROOM);
    cs_pair_list list = {.capacity = CS_COUNT_OF(pairs)};
    assert_ok(CS_UPLOAD_ARRAY(&c.pool, list.pairs, pairs, list.capacity));
    assert_ok(CS_UPLOAD_ARRAY(&c.pool, list.count, &count, 1));
    check_listed_series(&c, engine, &list, pairs, count);

    cs_peak_reader reader = {.pool = &c.pool, .route = CS_PEAKS_SHARED};
    assert_ok(cs_peak_reader_clear(&reader));
    assert_ok(cs_engine_refine(engine, &c.job, &list, &reader.list));
    assert_ok(cs_download(c.pool.device, reader.counts, reader.list.counts, sizeof *reader.counts));
    assert_int_equal(reader.counts->found, count - 1);
    int places = 0;
    for (const cs_peak *peak = reader.peaks; peak < reader.peaks + count - 1; peak++) {
        const int place = peak->data * c.layout.template_count + peak->templ;
        assert_int_equal(peak->position, all.peaks[place].position);
        assert_close(peak->value.re, all.peaks[place].value.re, 1e-5);
        places |= 1 << place;
    }
    assert_int_equal(places, 1 << 14 | 1 << 1 | 1 << 10);
    cs_engine_destroy(engine);
    filter_case_close(&c);
}

static void listed_pairs_skip_the_screen(void **state) {
    (void)state;
    check_list((cs_filter_shape){4096, 2048});
    check_list((cs_filter_shape){256, 256});
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    cs_device *device = test_device(0);
    cs_engine *engine = NULL;
    assert_refused(cs_engine_create(device, &(cs_engine_settings){.shape = {3000, 3000}}, &engine),
                   "power of two");
    assert_refused(cs_engine_create(device, &(cs_engine_settings){.shape = {4096, 1024}}, &engine),
                   "all or half");
    assert_refused(
        cs_engine_create(device, &(cs_engine_settings){layout.shape, 5, NAN, 0}, &engine),
        "budget");
    filter_case c;
    open_with_signals(&c, device);
    engine = create(device, snr_threshold, 1e-3);
    const cs_peak_list list = {0};
    assert_refused(cs_engine_peaks(engine, &c.job, &list), "0 are loaded");
    run(&c, engine);
    c.job.bin_size = 0;
    assert_refused(cs_engine_peaks(engine, &c.job, &list), "bin size");
    c.job.lag_end = layout.shape.length + 1;
    assert_refused(cs_engine_peaks(engine, &c.job, &list), "window");
    cs_engine_destroy(engine);
    assert_ok(
        cs_engine_create(device, &(cs_engine_settings){layout.shape, 6, 1e-3, 3000}, &engine));
    assert_ok(cs_engine_load(engine, &c.templates));
    c.job.bin_size = c.job.lag_end = 2999;
    assert_refused(cs_engine_peaks(engine, &c.job, &list), "at least 3000");
    cs_engine_destroy(engine);
    filter_case_close(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_screen_dismisses_noise_and_keeps_signals),
        cmocka_unit_test(results_depend_on_neither_history_nor_threads),
        cmocka_unit_test(scale_does_not_matter),
        cmocka_unit_test(a_glitch_overflows_nothing),
        cmocka_unit_test(missing_power_opens_the_screen),
        cmocka_unit_test(there_is_no_screen_at_low_snr),
        cmocka_unit_test(listed_pairs_skip_the_screen),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
