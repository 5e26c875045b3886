#include "base/random.h"
#include "lib/condition/segments.h"
#include "lib/strain/strain.h"
#include "tests/support/harness.h"

enum { RATE = 256, SECONDS = 200, START = 1000000000 };

static double doubles[SECONDS * RATE];
static float floats[SECONDS * RATE];
static cs_strain_array array;
static cs_strain *strain;

static const cs_strain_options options = {.condition = {.sample_rate = RATE,
                                                        .low_frequency_cutoff = 20,
                                                        .pad_data = 2,
                                                        .segment_length = 16,
                                                        .segment_start_pad = 4,
                                                        .segment_end_pad = 2,
                                                        .chunk_length = 256,
                                                        .psd_segment_length = 2,
                                                        .psd_segment_stride = 1}};

static int make_noise(void **state) {
    (void)state;
    cs_random random = cs_random_stream(1, 0);
    for (int i = 0; i < SECONDS * RATE; i++)
        doubles[i] = floats[i] = (float)(1e-21 * (cs_random_uniform(&random) - 0.5));
    array = (cs_strain_array){"L1", START, RATE, CS_COUNT_OF(doubles), .doubles = doubles};
    return 0;
}

static cs_status open_array(void) {
    cs_strain_close(strain);
    return cs_strain_open(cs_strain_in_memory(&array), &(cs_strain_request){.options = &options},
                          &strain);
}

static void assert_usable(int index, double start, double end) {
    const cs_intervals usable = cs_strain_plan_of(strain)->usable;
    assert_true(index < usable.count);
    assert_close(usable.items[index].start - START, start, 0);
    assert_close(usable.items[index].end - START, end, 0);
}

static void bad_and_unlisted_seconds_are_left_out(void **state) {
    (void)state;
    doubles[50 * RATE + 7] = NAN;
    for (int i = 100 * RATE; i < 120 * RATE; i++)
        doubles[i] = 0;
    array.segments = (cs_interval[]){{START + 90.5, START + 180.5}, {START, START + 90.5}};
    array.segment_count = 2;
    assert_ok(open_array());
    assert_string_equal(cs_strain_plan_of(strain)->detector, "L1");
    assert_int_equal(cs_strain_plan_of(strain)->chunk_count, 3);
    assert_usable(0, 0, 50);
    assert_usable(1, 51, 100);
    assert_usable(2, 120, 180);
}

static void read_first_chunk(cs_chunk *chunk) {
    cs_strain_reader *reader = NULL;
    assert_ok(open_array());
    assert_ok(cs_strain_reader_create(strain, test_device(0), NULL, &reader));
    assert_ok(cs_strain_read_chunk(reader, cs_strain_plan_of(strain)->chunks, chunk,
                                   &(cs_stage_times){0}));
    cs_strain_reader_destroy(reader);
}

static void floats_that_start_in_mid_second_give_the_same_chunk(void **state) {
    (void)state;
    cs_chunk whole = {0}, late = {0};
    array = (cs_strain_array){"L1", START + 1, RATE, array.count - RATE, .doubles = doubles + RATE};
    read_first_chunk(&whole);
    array = (cs_strain_array){"L1", START + 0.25, RATE, CS_COUNT_OF(floats) - RATE / 4,
                              .floats = floats + RATE / 4};
    read_first_chunk(&late);
    assert_int_equal(late.segment_count, whole.segment_count);
    assert_memory_equal(late.spectra, whole.spectra,
                        whole.segment_count * cs_segment_bins(&options.condition) *
                            sizeof(cs_complex));
    cs_pool_release(&whole.pool);
    cs_pool_release(&late.pool);
}

static void bad_arrays_are_refused(void **state) {
    (void)state;
    array.sample_rate = 255.5;
    assert_refused(open_array(), "whole number of hertz");
    array.gates = &(cs_strain_gate){START, NAN, 1};
    array.gate_count = 1;
    assert_refused(open_array(), "gate 0");
    array.detector = NULL;
    assert_refused(open_array(), "no detector");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(bad_and_unlisted_seconds_are_left_out, make_noise),
        cmocka_unit_test_setup(floats_that_start_in_mid_second_give_the_same_chunk, make_noise),
        cmocka_unit_test_setup(bad_arrays_are_refused, make_noise),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cs_strain_close(strain);
    return failures;
}
