/* The public interface: buffers, batches and refusals. */
#include <string.h>

#include "app/bench/workload.h"
#include "include/chirpsieve.h"
#include "tests/support/harness.h"

typedef struct {
    cs_pool pool;
    cs_workload workload;
    const void *data[2], *templates[2]; /* by chirpsieve_memory */
    chirpsieve_options options;
    chirpsieve_plan *plan;
} fixture;

static fixture open_fixture(const char *size, chirpsieve_mode mode) {
    fixture f = {.pool = {.device = test_device(0)}};
    cs_resident_workload resident;
    assert_ok(cs_workload_parse(size, &f.workload));
    assert_ok(cs_workload_generate(&f.workload, &f.pool));
    assert_ok(cs_workload_upload(&f.workload, &f.pool, &resident));
    assert_ok(cs_device_wait(f.pool.device));
    f.data[0] = f.workload.data;
    f.data[1] = resident.job.data;
    f.templates[0] = f.workload.templates;
    f.templates[1] = resident.templates.spectra;
    f.options = chirpsieve_defaults(f.workload.length);
    f.options.mode = mode;
    f.options.snr_threshold = 0;
    f.options.threads = 1;
    f.options.device = (chirpsieve_device)f.pool.device->kind;
    return f;
}

static void close_fixture(fixture *f) {
    chirpsieve_plan_destroy(f->plan);
    cs_pool_release(&f->pool);
}

static cs_status plan(fixture *f, chirpsieve_memory memory) {
    chirpsieve_plan_destroy(f->plan);
    return (cs_status)chirpsieve_plan_create(&f->options, f->templates[memory],
                                             f->workload.template_count, memory, &f->plan);
}

static cs_status find(fixture *f, chirpsieve_memory memory, const chirpsieve_peak **peaks,
                      int64_t *count) {
    return (cs_status)chirpsieve_execute_peaks(f->plan, f->data[memory], f->workload.data_count,
                                               memory, peaks, count);
}

static void peaks_are_right_from_either_memory(void **state) {
    (void)state;
    fixture f = open_fixture("2048x5x3", CHIRPSIEVE_PEAK);
    for (chirpsieve_memory memory = 0; memory < 2; memory++) {
        const chirpsieve_peak *peaks;
        int64_t count;
        assert_ok(plan(&f, memory));
        assert_ok(find(&f, memory, &peaks, &count));
        assert_int_equal(count, 5 * 3);
        double error = 0;
        for (int pair = 0; pair < count; pair++) {
            assert_true(peaks[pair].data_index == pair / 3 &&
                        peaks[pair].template_index == pair % 3);
            const cs_peak peak = {pair / 3,
                                  pair % 3,
                                  (int32_t)peaks[pair].lag,
                                  0,
                                  {peaks[pair].real, peaks[pair].imag}};
            assert_ok(cs_workload_check_peaks(&f.workload, &peak, 1, &error));
        }
        assert_close(error, 0, CS_FILTER_TOLERANCE);
    }
    close_fixture(&f);
}

/* A batch is 32 rows, so both data and templates come in several. */
static const char *const batched_size = "256x35x70";
static const size_t small_memory = 512 << 10;

static void series_are_right_in_batches_to_either_memory(void **state) {
    (void)state;
    fixture f = open_fixture(batched_size, CHIRPSIEVE_FULL);
    const int64_t pairs = 35 * 70, values = pairs * 256;
    cs_complex *series[2];
    assert_ok(CS_HOST_ARRAY(&f.pool, series[0], values));
    assert_ok(CS_DEVICE_ARRAY(&f.pool, series[1], values));
    for (int way = 0; way < 4; way++) {
        const chirpsieve_memory memory = way % 2;
        f.options.memory_limit = way < 2 ? small_memory : 0;
        memset(series[0], 0, values * sizeof(cs_complex));
        assert_ok(cs_clear(f.pool.device, series[1], values * sizeof(cs_complex)));
        assert_ok(cs_device_wait(f.pool.device));
        assert_ok(plan(&f, memory));
        assert_ok((cs_status)chirpsieve_execute_series(f.plan, f.data[memory], 35, memory,
                                                       series[memory], memory));
        if (memory == CHIRPSIEVE_DEVICE_MEMORY)
            assert_ok(
                cs_download(f.pool.device, series[0], series[1], values * sizeof(cs_complex)));
        double error = 0;
        for (int64_t pair = pairs - 1; pair >= 0; pair -= 11)
            assert_ok(cs_workload_check_series(&f.workload, pair / 70, pair % 70,
                                               series[0] + pair * 256, &error));
        assert_close(error, 0, CS_FILTER_TOLERANCE);
    }
    close_fixture(&f);
}

static void peaks_that_overflow_the_device_are_all_returned(void **state) {
    (void)state;
    fixture f = open_fixture(batched_size, CHIRPSIEVE_PEAK);
    f.options.bin_size = 2;
    const chirpsieve_peak *peaks;
    chirpsieve_peak *whole;
    int64_t count;
    assert_ok(plan(&f, CHIRPSIEVE_HOST_MEMORY));
    assert_ok(find(&f, CHIRPSIEVE_HOST_MEMORY, &peaks, &count));
    assert_int_equal(count, 35 * 70 * 128);
    assert_ok(CS_HOST_ARRAY(&f.pool, whole, count));
    memcpy(whole, peaks, count * sizeof *whole);
    f.options.memory_limit = small_memory;
    assert_ok(plan(&f, CHIRPSIEVE_HOST_MEMORY));
    for (int call = 0; call < 2; call++) {
        assert_ok(find(&f, CHIRPSIEVE_HOST_MEMORY, &peaks, &count));
        assert_int_equal(count, 35 * 70 * 128);
        assert_memory_equal(peaks, whole, count * sizeof *whole);
    }
    close_fixture(&f);
}

static void bad_input_is_refused_and_the_plan_survives(void **state) {
    (void)state;
    fixture f = open_fixture("256x2x2", CHIRPSIEVE_HIERARCHICAL);
    const chirpsieve_peak *peaks;
    int64_t count;
    assert_refused(find(&f, CHIRPSIEVE_HOST_MEMORY, &peaks, &count), "NULL");
    assert_ok(plan(&f, CHIRPSIEVE_HOST_MEMORY));
    const cs_complex bad = {0, NAN};
    assert_ok(cs_upload(f.pool.device, (cs_complex *)f.data[1] + 300, &bad, sizeof bad));
    assert_ok(cs_device_wait(f.pool.device));
    assert_refused(find(&f, CHIRPSIEVE_DEVICE_MEMORY, &peaks, &count), "row 1 holds NaN");
    assert_refused(
        (cs_status)chirpsieve_execute_series(f.plan, f.data[0], 1, 0, f.workload.data, 0),
        "full mode");
    assert_ok(find(&f, CHIRPSIEVE_HOST_MEMORY, &peaks, &count));
    assert_int_equal(count, 4);
    f.workload.templates[0].re = 1;
    assert_refused(plan(&f, CHIRPSIEVE_HOST_MEMORY), "not unit norm");
    assert_null(f.plan);
    f.options.false_dismissal = NAN;
    assert_refused(plan(&f, CHIRPSIEVE_HOST_MEMORY), "budget");
    f.options.noise_sigma = 0;
    assert_refused(plan(&f, CHIRPSIEVE_HOST_MEMORY), "sigma");
    close_fixture(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_are_right_from_either_memory),
        cmocka_unit_test(series_are_right_in_batches_to_either_memory),
        cmocka_unit_test(peaks_that_overflow_the_device_are_all_returned),
        cmocka_unit_test(bad_input_is_refused_and_the_plan_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
