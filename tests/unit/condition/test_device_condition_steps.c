/* Each step of conditioning against a plain sum in double precision. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "lib/condition/filters.h"
#include "lib/condition/gating.h"
#include "lib/condition/intake.h"
#include "lib/condition/spectrum.h"
#include "lib/units.h"
#include "tests/support/harness.h"

enum { RATE = 64 };

static double *noise(cs_pool *pool, int64_t count) {
    double *samples = NULL;
    assert_ok(CS_HOST_ARRAY(pool, samples, count + 1));
    cs_random random = cs_random_stream(1, count);
    for (int64_t i = 0; i < count; i += 2)
        cs_random_normals(&random, samples + i);
    return samples;
}

static cs_time_series upload(cs_pool *pool, const double *samples, int64_t count) {
    cs_time_series series = {NULL, count, RATE};
    assert_ok(CS_DEVICE_ARRAY(pool, series.samples, count));
    assert_ok(cs_upload(pool->device, series.samples, samples, count * sizeof *samples));
    return series;
}

static void *download(cs_pool *pool, const void *array, size_t count, size_t size) {
    void *copy = cs_pool_take(pool, CS_POOL_HOST, count, size);
    require(copy, "no memory");
    assert_ok(cs_download(pool->device, copy, array, count * size));
    return copy;
}

/* Runs a check in a fresh workspace on each device. */
static void on_each_device(void **state) {
    void (*const *check)(cs_workspace *) = *state;
    for (int d = 0; test_device(d); d++) {
        cs_workspace work = {.pool = {.device = test_device(d)}};
        (*check)(&work);
        cs_pool_release(&work.pool);
    }
}

/* Long enough for several blocks on either device, so that a seam would show. */
static void butterworth_scales_tones_without_delay(cs_workspace *work) {
    enum { COUNT = 40001, EDGE = 1000 };
    const double cutoff = 8, tones[] = {3, 7, cutoff, 11, 30};
    double *input = noise(&work->pool, COUNT);
    for (cs_passband pass = CS_HIGH_PASS; pass <= CS_LOW_PASS; pass++)
        for (int t = 0; t < CS_COUNT_OF(tones); t++) {
            for (int i = 0; i < COUNT; i++)
                input[i] = cos(2 * CS_PI * tones[t] * i / RATE + 1);
            const double ratio = tan(CS_PI * tones[t] / RATE) / tan(CS_PI * cutoff / RATE);
            const double gain =
                1 / (1 + (1 / sqrt(0.9) - 1) * pow(ratio, pass == CS_HIGH_PASS ? -16 : 16));
            const cs_time_series series = upload(&work->pool, input, COUNT);
            assert_ok(cs_butterworth(work, series, pass, cutoff));
            const double *output = download(&work->pool, series.samples, COUNT, sizeof *output);
            for (int i = EDGE; i < COUNT - EDGE; i++)
                assert_close(output[i], gain * input[i], 1e-10);
        }
}

static void resampling_advances_one_sample_and_stops_aliases(cs_workspace *work) {
    enum { COUNT = 200003 }; /* so that a CPU has tiles that touch neither end */
    double *input = noise(&work->pool, COUNT);
    for (int factor = 1; factor <= 8; factor *= 2) {
        const double slow = 0.3 / factor, alias = factor > 1 ? 1.5 * CS_PI / factor : 0;
        for (int i = 0; i < COUNT; i++)
            input[i] = sin(slow * i) + sin(alias * i);
        cs_resampler resampler;
        assert_ok(cs_resampler_design(&work->pool, factor, &resampler));
        const cs_time_series result = upload(&work->pool, input, COUNT / factor);
        assert_ok(cs_resample(work->pool.device, &resampler, upload(&work->pool, input, COUNT), 2,
                              0, result));
        const double *output = download(&work->pool, result.samples, result.count, sizeof *output);
        for (int i = 0; i < result.count; i++) {
            const int centre = i * factor + (factor > 1), reach = resampler.tap_count / 2;
            const bool inside = centre >= reach && centre + reach < COUNT;
            assert_close(output[i], inside ? 2 * sin(slow * centre) : 0, inside ? 5e-3 : 0);
        }
    }
}

static cs_status read_array(void *source, cs_span span, double *samples) {
    memcpy(samples, (const double *)source + span.start * RATE,
           cs_span_length(span) * RATE * sizeof *samples);
    return CS_OK;
}

/* A CPU takes it in two pieces, of which the second is shorter than their overlap. */
static void intake_in_pieces_equals_filtering_whole(cs_workspace *work) {
    enum { SECONDS = (1 << 21) / RATE + 2, COUNT = SECONDS * RATE };
    const cs_condition_settings settings = {.sample_rate = RATE / 4, .strain_high_pass = 2};
    double *samples = noise(&work->pool, COUNT);
    const cs_conditioning job = {&settings, RATE, read_array, .source = samples};
    const cs_time_series raw = upload(&work->pool, samples, COUNT);
    cs_time_series whole = upload(&work->pool, samples, COUNT / 4);
    cs_time_series pieced = upload(&work->pool, samples, COUNT / 4);
    whole.rate = pieced.rate = settings.sample_rate;
    cs_intake intake;
    assert_ok(cs_intake_start(&job, work, &intake));
    assert_ok(cs_intake_run(&intake, (cs_span){0, SECONDS}, pieced, &(double){0}));
    assert_ok(cs_butterworth(work, raw, CS_HIGH_PASS, settings.strain_high_pass));
    assert_ok(cs_resample(work->pool.device, &intake.resampler, raw, 1, 0, whole));
    const double *expected = download(&work->pool, whole.samples, whole.count, sizeof *expected);
    const double *actual = download(&work->pool, pieced.samples, whole.count, sizeof *actual);
    for (int64_t i = 0; i < whole.count; i++)
        assert_close(actual[i] / CS_DYNAMIC_RANGE, expected[i], 1e-11);
}

static int by_value(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double periodogram(const double *samples, int length, int k) {
    double re = 0, im = 0, norm = 0;
    for (int i = 0; i < length; i++) {
        const double weight = pow(sin(CS_PI * i / (length - 1)), 2);
        re += weight * samples[i] * cos(2 * CS_PI * i * k / length);
        im += weight * samples[i] * sin(2 * CS_PI * i * k / length);
        norm += weight * weight;
    }
    return (k == 0 || 2 * k == length ? 1 : 2) * (re * re + im * im) / (RATE * norm);
}

enum { LENGTH = 70, STRIDE = 35, MOST_ROWS = 12 };

static double plain_average(const double *samples, int rows, int stride, int k, bool median) {
    double powers[MOST_ROWS] = {0}, sum = 0, bias = 0;
    for (int r = 0; r < rows; r++)
        sum += powers[r] = periodogram(samples + r * stride, LENGTH, k);
    qsort(powers, rows, sizeof *powers, by_value);
    for (int n = 1; n <= rows - 1 + rows % 2; n++)
        bias += (n % 2 ? 1.0 : -1.0) / n;
    return median ? (powers[(rows - 1) / 2] + powers[rows / 2]) / (2 * bias) : sum / rows;
}

static void check_welch(cs_workspace *work, const double *samples, int rows) {
    const int spare = 5, count = LENGTH + (rows - 1) * STRIDE + spare;
    const double *used = samples + (spare + 1) / 2;
    for (cs_average average = CS_AVERAGE_MEDIAN; average <= CS_AVERAGE_MEDIAN_MEAN; average++) {
        assert_ok(cs_welch(work, upload(&work->pool, samples, count), LENGTH, STRIDE, average));
        const float *psd = download(&work->pool, work->psd, LENGTH / 2 + 1, sizeof *psd);
        for (int k = 0; k <= LENGTH / 2; k++) {
            double expected = plain_average(used, rows, STRIDE, k, average != CS_AVERAGE_MEAN);
            if (average == CS_AVERAGE_MEDIAN_MEAN && rows > 1)
                expected = (plain_average(used, (rows + 1) / 2, 2 * STRIDE, k, true) +
                            plain_average(used + STRIDE, rows / 2, 2 * STRIDE, k, true)) /
                           2;
            assert_close(psd[k], expected, 1e-5 * (expected + 2.0 / RATE));
        }
    }
}

static void welch_averages_any_count_and_ties(cs_workspace *work) {
    double *samples = noise(&work->pool, LENGTH * MOST_ROWS);
    const int counts[] = {1, 2, 7, MOST_ROWS};
    for (int i = 0; i < CS_COUNT_OF(counts); i++)
        check_welch(work, samples, counts[i]);
    for (int i = 3 * STRIDE; i < LENGTH * MOST_ROWS; i++)
        samples[i] = samples[i - STRIDE];
    check_welch(work, samples, MOST_ROWS);
}

enum { FULL = 160, KEPT = 24, FIRST = 9 };

static double plain_response(const float *psd, const cs_inversion *how, int lag) {
    const int first = how->first_truncated_bin ? (int)how->first_truncated_bin : FIRST;
    double sum = 0;
    for (int k = 0; k < FULL / 2; k++) {
        const int bin = CS_MAX(k, first);
        const double share = bin % 4 / 4.0;
        double inverse = 1 / ((1 - share) * psd[bin / 4] + share * psd[bin / 4 + 1]);
        inverse = k < first && !how->fill_from_first_bin ? how->fill : inverse;
        sum += (k > 0 ? 2 : 1) * cos(2 * CS_PI * k * lag / FULL) / FULL *
               (how->spectrum == CS_TRUNCATE_INVERSE_ASD ? sqrt(inverse) : inverse);
    }
    return sum;
}

static void check_truncation(cs_workspace *work, cs_inversion how) {
    float psd[FULL / 8 + 1], *device_psd = NULL;
    for (int k = 0; k <= FULL / 8; k++)
        psd[k] = 1 + (float)(k * k % 7);
    assert_ok(CS_DEVICE_ARRAY(&work->pool, device_psd, CS_COUNT_OF(psd)));
    assert_ok(cs_upload(work->pool.device, device_psd, psd, sizeof psd));
    how.length = FULL;
    how.first_bin = FIRST;
    how.truncation_length = KEPT;
    assert_ok(cs_invert_psd(work, device_psd, CS_COUNT_OF(psd), how));
    const float *actual = download(&work->pool, work->inverse_psd, FULL / 2 + 1, sizeof *actual);
    for (int k = 0; k <= FULL / 2; k++) {
        double re = 0, im = 0;
        for (int lag = -KEPT / 2; lag < KEPT / 2; lag++) {
            const double hann = pow(sin(CS_PI * (lag + 0.5 * KEPT) / (KEPT - 1)), 2);
            const double tap =
                plain_response(psd, &how, lag) * (how.truncation == CS_TRUNCATE_HANN ? hann : 1);
            re += tap * cos(2 * CS_PI * k * lag / FULL);
            im += tap * sin(2 * CS_PI * k * lag / FULL);
        }
        const double expected = pow(hypot(re, im), how.spectrum == CS_TRUNCATE_INVERSE_ASD ? 2 : 1);
        assert_close(actual[k], k < FIRST ? 0 : expected, 1e-6);
    }
}

static void truncation_keeps_the_middle_of_the_filter(cs_workspace *work) {
    const cs_inversion ways[] = {{.truncation = CS_TRUNCATE_HARD},
                                 {.truncation = CS_TRUNCATE_HANN},
                                 {.spectrum = CS_TRUNCATE_INVERSE_PSD,
                                  .first_truncated_bin = 6,
                                  .fill_from_first_bin = true},
                                 {.first_truncated_bin = 14, .fill = 0.3}};
    for (int i = 0; i < CS_COUNT_OF(ways); i++)
        check_truncation(work, ways[i]);
}

static void gates_taper_and_may_hang_over_the_ends(cs_workspace *work) {
    enum { COUNT = 10 * RATE };
    double ones[COUNT];
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    const double times[] = {-5, 0, 4.5, 10.25, 20};
    for (int t = 0; t < CS_COUNT_OF(times); t++)
        for (cs_gating_method method = CS_GATING_TAPER; method <= CS_GATING_HARD; method++) {
            const cs_time_series series = upload(&work->pool, ones, COUNT);
            const cs_strain_gate gate = {times[t], 0.5, 1};
            assert_ok(cs_apply_gate(work->pool.device, series, gate, method));
            const double *window = download(&work->pool, series.samples, COUNT, sizeof *window);
            for (int i = 0; i < COUNT; i++) {
                const double lag = (double)i / RATE - gate.time;
                const double beyond = (lag < 0 ? -lag : lag + 1.0 / RATE) - gate.width;
                const double rise = pow(sin(CS_PI / 2 * fmin(fmax(beyond, 0), 1)), 2);
                assert_close(window[i], method == CS_GATING_HARD ? beyond > 0 : rise, 1e-12);
            }
        }
}

static void peaks_are_clustered_across_blocks(cs_workspace *work) {
    float samples[3000] = {
        [0] = 6, [1020] = 7, [1025] = -9, [1035] = 8, [1036] = 5.5F, [2000] = 5, [2999] = -6};
    float *device_samples = NULL;
    assert_ok(CS_DEVICE_ARRAY(&work->pool, device_samples, CS_COUNT_OF(samples)));
    assert_ok(cs_upload(work->pool.device, device_samples, samples, sizeof samples));
    cs_peaks peaks = {0};
    assert_ok(cs_find_peaks(work, device_samples, CS_COUNT_OF(samples), 5, 10, &peaks));
    const int64_t expected[] = {0, 1025, 1036, 2999};
    assert_int_equal(peaks.count, CS_COUNT_OF(expected));
    assert_memory_equal(peaks.samples, expected, sizeof expected);
    assert_ok(cs_find_peaks(work, device_samples, CS_COUNT_OF(samples), 10, 10, &peaks));
    assert_int_equal(peaks.count, 0);
}

static void whitened_noise_has_unit_variance(cs_workspace *work) {
    enum { COUNT = 301 * RATE, MARGIN = 4 * RATE };
    double *samples = noise(&work->pool, COUNT);
    for (int i = 1; i < COUNT; i++)
        samples[i] = 30 * samples[i] + 0.9 * samples[i - 1];
    assert_ok(cs_whiten(work, upload(&work->pool, samples, COUNT), 5, 5, MARGIN));
    assert_ok(cs_measure_levels(work, work->filtered + MARGIN, COUNT - 2 * MARGIN, COUNT));
    assert_close(work->host_levels[0].mean_square, 1, 0.03);
}

#define DEVICE_TEST(check)                                                                         \
    {                                                                                              \
#check, on_each_device, NULL, NULL, (void (*[])(cs_workspace *)) {                         \
            check                                                                                  \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(butterworth_scales_tones_without_delay),
        DEVICE_TEST(resampling_advances_one_sample_and_stops_aliases),
        DEVICE_TEST(intake_in_pieces_equals_filtering_whole),
        DEVICE_TEST(welch_averages_any_count_and_ties),
        DEVICE_TEST(truncation_keeps_the_middle_of_the_filter),
        DEVICE_TEST(gates_taper_and_may_hang_over_the_ends),
        DEVICE_TEST(peaks_are_clustered_across_blocks),
        DEVICE_TEST(whitened_noise_has_unit_variance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
