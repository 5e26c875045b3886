/* Injections and the choice of segments, on strain that comes from memory. */
#include "base/random.h"
#include "lib/condition/conditioner.h"
#include "lib/units.h"
#include "tests/support/harness.h"

enum { RATE = 128, START = 1000, TONE_HERTZ = 40, SEGMENT = 16 };
#define TONE_AMPLITUDE 1e-21

static cs_status read_noise(void *source, cs_span span, double *samples) {
    (void)source;
    cs_random random = cs_random_stream(3, span.start);
    for (int64_t i = 0; i < cs_span_length(span) * 2 * RATE; i++)
        samples[i] = 1e-21 * (cs_random_uniform(&random) - 0.5);
    return CS_OK;
}

static cs_status add_tone(void *context, int64_t start, int32_t rate, int64_t count,
                          double *strain) {
    (void)context;
    assert_int_equal(start, START - 4);
    for (int64_t i = 0; i < count; i++)
        strain[i] += TONE_AMPLITUDE * cos(2 * CS_PI * TONE_HERTZ * (double)i / rate);
    return CS_OK;
}

static bool keep_from(void *context, int32_t rate, cs_segment *segment) {
    return segment->first_sample >= *(const int64_t *)context * rate;
}

static cs_chunk condition(cs_device *device, cs_chunk_hooks hooks, bool psd_without_injections) {
    const cs_condition_settings settings = {.sample_rate = RATE,
                                            .low_frequency_cutoff = 20,
                                            .strain_high_pass = 8,
                                            .pad_data = 4,
                                            .segment_length = SEGMENT,
                                            .segment_start_pad = 4,
                                            .segment_end_pad = 2,
                                            .chunk_length = 4096,
                                            .psd_segment_length = 2,
                                            .psd_segment_stride = 1,
                                            .psd_without_injections = psd_without_injections};
    const cs_span data = {START, START + 46};
    const cs_chunk_layout layout =
        cs_lay_out_chunk(&settings, data, cs_analysable(&settings, data), 0);
    const cs_conditioning job = {&settings, 2 * RATE, read_noise, .hooks = hooks};
    cs_conditioner *conditioner = NULL;
    cs_chunk chunk = {0};
    assert_ok(cs_conditioner_create(device, &job, &conditioner));
    assert_ok(cs_conditioner_run(conditioner, &layout, &chunk, &(cs_stage_times){0}));
    cs_conditioner_destroy(conditioner);
    return chunk;
}

static void signals_reach_the_spectra_and_may_stay_out_of_the_psd(void **state) {
    (void)state;
    const cs_chunk_hooks tone = {.add_signals = add_tone};
    const int k = TONE_HERTZ * SEGMENT;
    for (int d = 0; test_device(d); d++) {
        cs_chunk plain = condition(test_device(d), (cs_chunk_hooks){0}, false);
        cs_chunk mixed = condition(test_device(d), tone, false);
        cs_chunk apart = condition(test_device(d), tone, true);
        assert_true(mixed.inverse_psds[k] < 0.01 * plain.inverse_psds[k]);
        assert_memory_equal(apart.inverse_psds, plain.inverse_psds,
                            SEGMENT * RATE / 2 * sizeof(float));
        const double added =
            0.5 * SEGMENT * TONE_AMPLITUDE * CS_DYNAMIC_RANGE * plain.inverse_psds[k];
        assert_close((apart.spectra[k].re - plain.spectra[k].re) / added, 1, 1e-5);
        assert_close((apart.spectra[k].im - plain.spectra[k].im) / added, 0, 1e-5);
        cs_pool_release(&plain.pool);
        cs_pool_release(&mixed.pool);
        cs_pool_release(&apart.pool);
    }
}

static void dropped_segments_leave_the_others_as_they_were(void **state) {
    (void)state;
    cs_device *device = test_device(0);
    const int64_t bins = SEGMENT * RATE / 2 + 1;
    int64_t earliest = START + 15;
    const cs_chunk_hooks hooks = {.keep_segment = keep_from, .context = &earliest};
    cs_chunk all = condition(device, (cs_chunk_hooks){0}, false);
    cs_chunk some = condition(device, hooks, false);
    assert_int_equal(all.segment_count, 4);
    assert_int_equal(some.segment_count, 2);
    assert_memory_equal(some.spectra, all.spectra + 2 * bins, 2 * bins * sizeof(cs_complex));
    earliest = START + 100;
    cs_chunk none = condition(device, hooks, false);
    assert_int_equal(none.segment_count, 0);
    cs_pool_release(&none.pool);
    cs_pool_release(&all.pool);
    cs_pool_release(&some.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signals_reach_the_spectra_and_may_stay_out_of_the_psd),
        cmocka_unit_test(dropped_segments_leave_the_others_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
