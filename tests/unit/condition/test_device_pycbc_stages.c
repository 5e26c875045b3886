/* Conditioning against what pycbc_inspiral made of the same strain. */
#include <stdio.h>

#include "io/hdf.h"
#include "io/strain.h"
#include "lib/condition/filters.h"
#include "lib/condition/spectrum.h"
#include "tests/support/harness.h"

#define GW150914 "strain/H-H1_LOSC_4_V2-1126259446-32.hdf5"

static void *load(cs_pool *pool, const char *file_name, const char *name, cs_hdf_type type,
                  int64_t *count) {
    cs_hdf file = {0};
    void *values = NULL;
    assert_ok(cs_hdf_open(test_reference(file_name), &file));
    assert_ok(cs_hdf_load(&file, name, type, 1 << 20, pool, &values, count));
    cs_hdf_close(&file);
    return values;
}

static cs_time_series upload(cs_pool *pool, const char *file_name, const char *name, int32_t rate) {
    cs_time_series series = {.rate = rate};
    const double *values = load(pool, file_name, name, CS_HDF_DOUBLE, &series.count);
    assert_ok(CS_DEVICE_ARRAY(pool, series.samples, series.count));
    assert_ok(cs_upload(pool->device, series.samples, values, series.count * sizeof *values));
    return series;
}

static void compare_excerpt(cs_pool *pool, const double *samples, const char *name) {
    int64_t count = 0;
    const double *expected = load(pool, "stages.h5", name, CS_HDF_DOUBLE, &count);
    double *actual = NULL;
    assert_ok(CS_HOST_ARRAY(pool, actual, count));
    assert_ok(cs_download(pool->device, actual, samples, count * sizeof *actual));
    for (int64_t i = 0; i < count; i++)
        assert_close(actual[i] / 1e-20, expected[i] / 1e-20, 1e-8);
}

static void high_pass_and_resampling(void **state) {
    (void)state;
    for (int d = 0; test_device(d); d++) {
        cs_workspace work = {.pool = {.device = test_device(d)}};
        const cs_time_series raw = upload(&work.pool, GW150914, "strain/Strain", 4096);
        assert_ok(cs_butterworth(&work, raw, CS_HIGH_PASS, 15));
        compare_excerpt(&work.pool, raw.samples + 16 * 4096, "strain/highpassed_excerpt");
        cs_resampler resampler;
        assert_ok(cs_resampler_design(&work.pool, 2, &resampler));
        cs_time_series slower = {NULL, raw.count / 2, 2048};
        assert_ok(CS_DEVICE_ARRAY(&work.pool, slower.samples, slower.count));
        assert_ok(cs_resample(work.pool.device, &resampler, raw, 1, 0, slower));
        compare_excerpt(&work.pool, slower.samples + 16 * 2048, "strain/resampled_excerpt");
        cs_pool_release(&work.pool);
    }
}

static void welch_estimate(void **state) {
    (void)state;
    for (int d = 0; test_device(d); d++) {
        cs_workspace work = {.pool = {.device = test_device(d)}};
        const cs_time_series strain = upload(&work.pool, "stages.h5", "strain/conditioned", 2048);
        assert_ok(cs_welch(&work, strain, 4096, 2048, CS_AVERAGE_MEDIAN));
        int64_t bins = 0;
        const float *expected = load(&work.pool, "stages.h5", "psd/welch", CS_HDF_FLOAT, &bins);
        float actual[2049];
        assert_ok(cs_download(work.pool.device, actual, work.psd, sizeof actual));
        for (int64_t k = 30; k < bins; k++)
            assert_close(actual[k] / expected[k], 1, 1e-3);
        cs_pool_release(&work.pool);
    }
}

static void read_first_chunk(cs_device *device, const char *name, cs_strain_options options,
                             cs_chunk *chunk) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", test_reference(name));
    options.frame_files = (cs_texts){(const char *[]){path}, 1};
    cs_strain *strain = NULL;
    cs_strain_reader *reader = NULL;
    assert_ok(cs_strain_open(cs_strain_files, &(cs_strain_request){.options = &options}, &strain));
    assert_string_equal(cs_strain_plan_of(strain)->detector, "H1");
    assert_int_equal(cs_strain_plan_of(strain)->chunk_count, 1);
    assert_ok(cs_strain_reader_create(strain, device, NULL, &reader));
    assert_ok(cs_strain_read_chunk(reader, cs_strain_plan_of(strain)->chunks, chunk,
                                   &(cs_stage_times){0}));
    cs_strain_reader_destroy(reader);
    cs_strain_close(strain);
}

static void compare_segments(cs_chunk *chunk) {
    int64_t count = 0, bins = 0;
    const int64_t *layout =
        load(&chunk->pool, "stages.h5", "segments/layout", CS_HDF_INT64, &count);
    assert_int_equal(chunk->segment_count, count / 4);
    for (int32_t i = 0; i < chunk->segment_count; i++) {
        assert_int_equal(chunk->segments[i].first_sample, 1126259450LL * 2048 + layout[4 * i]);
        assert_int_equal(chunk->segments[i].analyse_begin, layout[4 * i + 2]);
        assert_int_equal(chunk->segments[i].analyse_end, layout[4 * i + 3]);
    }
    assert_int_equal(chunk->psd_count, 1);
    const float *psd = load(&chunk->pool, "stages.h5", "psd/truncated", CS_HDF_FLOAT, &bins);
    const cs_complex *expected =
        load(&chunk->pool, "stages.h5", "segments/overwhitened", CS_HDF_COMPLEX, &bins);
    for (int64_t k = 0; k < 30 * 16; k++)
        assert_true(chunk->inverse_psds[k] == 0 && cs_power(chunk->spectra[k]) == 0);
    for (int64_t k = 30 * 16; k < bins; k++) {
        /* In the notch of a loud line, both programs' floats hold little but rounding. */
        const double gain = 1 / sqrtf(psd[k]), rounding = 1e-6 / sqrtf(psd[100 * 16]);
        assert_close(sqrtf(chunk->inverse_psds[k]), gain, 2e-4 * gain + rounding);
        const double sigma = sqrt(16 / (2.0 * psd[k]));
        assert_close(chunk->spectra[k].re / sigma, expected[k].re / sigma, 5e-3);
        assert_close(chunk->spectra[k].im / sigma, expected[k].im / sigma, 5e-3);
    }
}

static void overwhitened_segments(void **state) {
    (void)state;
    const cs_strain_options options = {.condition = {.sample_rate = 2048,
                                                     .low_frequency_cutoff = 30,
                                                     .strain_high_pass = 15,
                                                     .pad_data = 4,
                                                     .segment_length = 16,
                                                     .segment_start_pad = 8,
                                                     .segment_end_pad = 2,
                                                     .chunk_length = 4096,
                                                     .psd_segment_length = 2,
                                                     .psd_segment_stride = 1,
                                                     .psd_inverse_length = 2}};
    for (int d = 0; test_device(d); d++) {
        cs_chunk chunk = {0};
        read_first_chunk(test_device(d), GW150914, options, &chunk);
        compare_segments(&chunk);
        cs_pool_release(&chunk.pool);
    }
}

static void gates_and_psd_variation(void **state) {
    (void)state;
    const cs_strain_options options = {.condition = {.sample_rate = 2048,
                                                     .low_frequency_cutoff = 20,
                                                     .strain_high_pass = 10,
                                                     .pad_data = 8,
                                                     .taper_data = 1,
                                                     .segment_length = 256,
                                                     .segment_start_pad = 112,
                                                     .segment_end_pad = 16,
                                                     .trig_start_time = 1000000100,
                                                     .trig_end_time = 1000000496,
                                                     .allow_zero_padding = true,
                                                     .chunk_length = 4096,
                                                     .psd_segment_length = 16,
                                                     .psd_segment_stride = 8,
                                                     .psd_num_segments = 31,
                                                     .psd_inverse_length = 16,
                                                     .autogating_threshold = 50,
                                                     .autogating_max_iterations = 1,
                                                     .autogating_cluster = 0.5,
                                                     .autogating_width = 0.25,
                                                     .autogating_taper = 0.25,
                                                     .autogating_pad = 16,
                                                     .psdvar_segment = 8,
                                                     .psdvar_short_segment = 0.25,
                                                     .psdvar_long_segment = 256,
                                                     .psdvar_psd_duration = 8,
                                                     .psdvar_psd_stride = 4,
                                                     .psdvar_low_freq = 30,
                                                     .psdvar_high_freq = 480}};
    const char *triggers = "simulated/H1-mixed.hdf";
    for (int d = 0; test_device(d); d++) {
        cs_chunk chunk = {0};
        read_first_chunk(test_device(d), "simulated/H-H1_SIM_2-1000000000-512.hdf5", options,
                         &chunk);
        int64_t count = 0;
        const double *gates =
            load(&chunk.pool, triggers, "H1/gating/auto/time", CS_HDF_DOUBLE, &count);
        assert_int_equal(chunk.auto_gate_count, count);
        assert_close(chunk.auto_gates[0].time - gates[0], 0, 1e-6);
        const double *times = load(&chunk.pool, triggers, "H1/end_time", CS_HDF_DOUBLE, &count);
        const float *values = load(&chunk.pool, triggers, "H1/psd_var_val", CS_HDF_FLOAT, &count);
        assert_true(count > 100);
        for (int64_t i = 0; i < count; i++)
            assert_close(cs_chunk_psd_variation(&chunk, llround(times[i] * 2048)), values[i], 2e-3);
        cs_pool_release(&chunk.pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(high_pass_and_resampling),
        cmocka_unit_test(welch_estimate),
        cmocka_unit_test(overwhitened_segments),
        cmocka_unit_test(gates_and_psd_variation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
