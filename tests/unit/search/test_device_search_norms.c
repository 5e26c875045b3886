/* In noise, the mean of SNR^2 is 2, however long the segment. */
#include "lib/bank/geometry.h"
#include "lib/search/psd_tables.h"
#include "lib/search/slice_store.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

enum { TEMPLATES = 2 };

/* Each frequency gets exactly its expected power, so the mean over a segment has no scatter. */
static void flatten_noise(scene *world) {
    const double delta_f = cs_search_spectrum(&world->settings).delta_f;
    for (int32_t k = cs_first_bin(&world->settings); k < world->settings.segment_samples / 2; k++) {
        cs_complex *bin = &world->chunk.spectra[k];
        *bin = cs_scale(*bin, sqrt(world->chunk.inverse_psds[k] / (2 * delta_f) / cs_power(*bin)));
    }
}

static double mean_power(cs_pool *pool, const cs_complex *on_device, int64_t count) {
    cs_complex *series = NULL;
    assert_ok(CS_HOST_ARRAY(pool, series, count));
    assert_ok(cs_download(pool->device, series, on_device, count * sizeof *series));
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += cs_power(series[i]);
    cs_pool_drop(pool, series);
    return sum / (double)count;
}

static void measure_mean_snr_squared(scene *world, double means[TEMPLATES]) {
    cs_device *device = test_device(0);
    const int32_t samples = world->settings.segment_samples;
    cs_pool pool = {.device = device};
    cs_psd_tables psds = {.pool = pool};
    cs_segment_set data = {.samples = samples,
                           .first_bin = cs_first_bin(&world->settings),
                           .count = 1,
                           .psd_count = 1,
                           .delta_f = cs_search_spectrum(&world->settings).delta_f,
                           .pycbc_rounding = world->settings.pycbc_rounding};
    assert_ok(CS_UPLOAD_ARRAY(&pool, data.spectra, world->chunk.spectra, samples / 2 + 1));
    assert_ok(cs_psd_tables_load(&psds, &world->settings, world->chunk.inverse_psds, data.first_bin,
                                 &data));
    scene_searcher opened;
    cs_slice_store store;
    const cs_loaded_slice *slice = NULL;
    int64_t built = 0;
    scene_searcher_open(world, device, 256, &opened);
    assert_ok(cs_slice_store_open(&store, device, &opened.job, 0));
    assert_ok(cs_slice_store_get(&store, 0, &slice, &built));

    cs_norm_set norms = {0};
    cs_correlation job = {
        .count = 1, .segment_count = 1, .row_length = samples / 2, .scale = 4 * data.delta_f};
    float sigmasq[TEMPLATES];
    assert_ok(CS_DEVICE_ARRAY(&pool, norms.sigmasq, TEMPLATES));
    assert_ok(CS_DEVICE_ARRAY(&pool, norms.unusable, 1));
    assert_ok(CS_DEVICE_ARRAY(&pool, job.rows, job.row_length));
    assert_ok(device->search->measure_norms(device, &slice->table, &data, &norms));
    assert_ok(cs_download(device, sigmasq, norms.sigmasq, sizeof sigmasq));
    for (; job.first < TEMPLATES; job.first++) {
        assert_ok(device->search->filter_segments(device, &slice->table, &data, &job));
        means[job.first] = mean_power(&pool, job.rows, job.row_length) / sigmasq[job.first];
    }
    cs_slice_store_close(&store);
    scene_searcher_close(&opened);
    cs_pool_release(&psds.pool);
    cs_pool_release(&pool);
}

static void noise_has_a_mean_snr_squared_of_two(void **state) {
    (void)state;
    for (int32_t seconds = 32; seconds <= 8192; seconds *= 4) {
        scene world = {.settings = {.mode = CS_MODE_DIRECT,
                                    .sample_rate = 1024,
                                    .segment_samples = 1024 * seconds,
                                    .low_frequency_cutoff = 20},
                       .random = cs_random_stream(1, seconds)};
        scene_add_templates(&world, "SPAtmplt", 1.4, 1.4, 0, 1);
        scene_add_templates(&world, "IMRPhenomD", 8, 5, 0, 1);
        scene_make_noise(&world, 1, 1);
        flatten_noise(&world);
        double means[TEMPLATES];
        measure_mean_snr_squared(&world, means);
        /* As in PyCBC, SPAtmplt's norm leaves out its first frequency. */
        assert_close(means[0], 2, 5e-5 + 0.02 / seconds);
        assert_close(means[1], 2, 5e-5);
        if (seconds == 8192) {
            world.settings.pycbc_rounding = true;
            measure_mean_snr_squared(&world, means);
            assert_true(fabs(means[0] - 2) > 5e-3);
        }
        cs_pool_release(&world.pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(noise_has_a_mean_snr_squared_of_two)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
