/* The filter kernels without a screen, against double precision. */
#include <string.h>

#include "tests/support/filter_case.h"

enum { ROOM = 200000 };

static const filter_layout layouts[] = {
    {{256, 256}, 3, 5, false, false},    {{256, 128}, 5, 2, true, true},
    {{512, 256}, 1, 1, true, false},     {{1024, 1024}, 4, 3, false, true},
    {{2048, 2048}, 3, 5, false, false},  {{2048, 1024}, 5, 3, true, true},
    {{4096, 4096}, 3, 9, false, false},  {{4096, 4096}, 1, 1, true, true},
    {{4096, 2048}, 7, 5, true, true},    {{4096, 2048}, 2, 1, false, false},
    {{8192, 8192}, 2, 3, false, false},  {{8192, 4096}, 4, 3, true, true},
    {{16384, 16384}, 2, 2, true, false}, {{65536, 32768}, 2, 3, true, true},
};

static void for_each_case(void (*check)(filter_case *c)) {
    for (int device = 0; test_device(device); device++) {
        for (int i = 0; i < CS_COUNT_OF(layouts); i++) {
            filter_case c;
            filter_case_open(&c, test_device(device), layouts[i]);
            filter_case_inject(&c, 0, layouts[i].template_count - 1,
                               0.7 * layouts[i].shape.length + 0.3, 9);
            filter_case_load(&c, NULL, NULL);
            check(&c);
            filter_case_close(&c);
        }
    }
}

static void run_and_check(filter_case *c) {
    const filter_result result = filter_case_run(c, ROOM);
    filter_case_check(c, &result, false);
}

static void check_series(filter_case *c) {
    cs_device *device = c->pool.device;
    const int length = c->layout.shape.length;
    const int first = c->layout.template_count / 3, count = c->layout.template_count - first;
    const size_t size = (size_t)c->layout.data_count * count * length;
    cs_complex *on_device = NULL, *series = NULL;
    double complex *expected = NULL;
    assert_ok(CS_DEVICE_ARRAY(&c->pool, on_device, size));
    assert_ok(CS_HOST_ARRAY(&c->pool, series, size));
    assert_ok(CS_HOST_ARRAY(&c->pool, expected, length));
    c->job.first_template = first;
    c->job.template_count = count;
    assert_ok(device->filter->series(c->kernel, &c->job, NULL, on_device));
    assert_ok(cs_download(device, series, on_device, size * sizeof *series));
    for (int pair = 0; pair < c->layout.data_count * count; pair++, series += length) {
        filter_case_reference(c, pair / count, first + pair % count, NULL, 0, expected);
        double loudest = 0;
        for (int lag = 0; lag < length; lag++)
            loudest = fmax(loudest, cabs(expected[lag]));
        for (int lag = 0; lag < length; lag++)
            require(cabs(series[lag].re + series[lag].im * I - expected[lag]) <= 1e-5 * loudest,
                    "%s: pair %d, lag %d: %.7g%+.7gi, not %.7g%+.7gi", c->label, pair, lag,
                    series[lag].re, series[lag].im, creal(expected[lag]), cimag(expected[lag]));
    }
}

static void check_profile(filter_case *c) {
    cs_device *device = c->pool.device;
    const int width = c->layout.shape.bins / CS_PROFILE_BANDS;
    const int count = c->layout.template_count;
    if (width == 0)
        return;
    cs_power_profile *on_device = NULL, *powers = NULL;
    assert_ok(CS_DEVICE_ARRAY(&c->pool, on_device, count));
    assert_ok(CS_HOST_ARRAY(&c->pool, powers, count));
    int32_t *first_bins = NULL;
    assert_ok(CS_HOST_ARRAY(&c->pool, first_bins, count));
    for (int templ = 0; templ < count; templ++)
        first_bins[templ] = 37 * templ;
    assert_ok(CS_UPLOAD_ARRAY(&c->pool, c->templates.first_bins, first_bins, count));
    assert_ok(device->filter->profile(device, c->layout.shape, &c->templates, count, on_device));
    assert_ok(cs_download(device, powers, on_device, count * sizeof *powers));
    for (int i = 0; i < count * CS_PROFILE_BANDS; i++) {
        const int templ = i / CS_PROFILE_BANDS, band = i % CS_PROFILE_BANDS;
        double sum = 0;
        for (int k = CS_MAX(first_bins[templ] - band * width, 0); k < width; k++)
            sum += cs_power(c->spectra[i * width + k]) * c->noise_power[band * width + k];
        sum *= c->gains[templ] * c->gains[templ];
        require(fabs(powers[templ].bands[band] - sum) <= 1e-5 * sum,
                "%s: template %d, band %d: %g, not %g", c->label, templ, band,
                powers[templ].bands[band], sum);
    }
}

static void check_whole_window(filter_case *c) {
    run_and_check(c);
    c->job.threshold = 3.9F;
    run_and_check(c);
}

static void check_windows_and_bins(filter_case *c) {
    const int n = c->layout.shape.length;
    const struct {
        int begin, end, bin_size;
        float threshold;
    } jobs[] = {
        {n / 8 + 3, n - n / 8 - 5, n / 2, 3},
        {0, n, 100, 2.5F},
        {1, n - 1, 1, 3},
        {n / 2, n / 2 + 1, n, 0},
        {n - 37, n, 7, 1},
        {0, 33, n, 0},
        {5, n - n / 4, n / 4 + 1, 8},
        {n / 4, n, 5 * n, 3.5F},
    };
    c->job.data_base = 1000;
    filter_case_load(c, NULL, NULL);
    c->job.first_template = c->layout.template_count / 2;
    c->job.template_count -= c->job.first_template;
    for (int i = 0; i < CS_COUNT_OF(jobs); i++) {
        c->job.lag_begin = jobs[i].begin;
        c->job.lag_end = jobs[i].end;
        c->job.bin_size = jobs[i].bin_size;
        c->job.threshold = jobs[i].threshold;
        run_and_check(c);
    }
}

static void check_full_list(filter_case *c) {
    c->job.bin_size = c->layout.shape.length / 4;
    const filter_result all = filter_case_run(c, ROOM);
    const int64_t capacities[] = {0, 1, all.count - 1, all.count};
    for (int i = 0; i < CS_COUNT_OF(capacities); i++) {
        const filter_result some = filter_case_run(c, capacities[i]);
        require(some.counts.found == all.counts.found, "%s: %llu peaks with room for %d, not %llu",
                c->label, some.counts.found, (int)capacities[i], all.counts.found);
        require(some.count < all.count ||
                    memcmp(some.peaks, all.peaks, all.count * sizeof(cs_peak)) == 0,
                "%s: the peaks changed between runs", c->label);
    }
}

/* Zero data make every lag equal. */
static void check_ties(filter_case *c) {
    const cs_filter_shape shape = c->layout.shape;
    memset(c->data, 0, shape.bins * sizeof *c->data);
    filter_case_load(c, NULL, NULL);
    c->job = (cs_peak_job){.data = c->job.data,
                           .data_count = 1,
                           .template_count = 1,
                           .lag_begin = 11,
                           .lag_end = shape.length,
                           .bin_size = shape.length / 2};
    const filter_result result = filter_case_run(c, ROOM);
    require(result.count == 2 && result.peaks[0].position == 0 &&
                result.peaks[1].position == shape.length / 2,
            "%s: %d peaks among equal values, the first at %d", c->label, (int)result.count,
            result.peaks[0].position);
}

static void series_match(void **state) {
    (void)state;
    for_each_case(check_series);
}

static void profiles_match(void **state) {
    (void)state;
    for_each_case(check_profile);
}

static void peaks_match_over_all_lags(void **state) {
    (void)state;
    for_each_case(check_whole_window);
}

static void peaks_match_in_windows_and_bins(void **state) {
    (void)state;
    for_each_case(check_windows_and_bins);
}

static void a_full_list_counts_what_did_not_fit(void **state) {
    (void)state;
    for_each_case(check_full_list);
}

static void the_first_of_equals_wins(void **state) {
    (void)state;
    for_each_case(check_ties);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(series_match),
        cmocka_unit_test(profiles_match),
        cmocka_unit_test(peaks_match_over_all_lags),
        cmocka_unit_test(peaks_match_in_windows_and_bins),
        cmocka_unit_test(a_full_list_counts_what_did_not_fit),
        cmocka_unit_test(the_first_of_equals_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
