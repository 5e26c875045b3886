/* Units too large for the device to take at once: too many segments, or too many candidates. */
#include "lib/search/segment_batch.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

static scene start_scene(int32_t seconds, uint64_t seed) {
    return (scene){.settings = {.sample_rate = 1024,
                                .segment_samples = 1024 * seconds,
                                .low_frequency_cutoff = 30,
                                .snr_threshold = 4.5,
                                .cluster_samples = 512},
                   .random = cs_random_stream(seed, 0)};
}

static void assert_same_trigger(const cs_trigger *found, const cs_trigger *expected) {
    assert_int_equal(found->templ, expected->templ);
    assert_int_equal(found->sample, expected->sample);
    assert_close(found->snr / expected->snr, 1, 1e-4);
    assert_close(found->sigmasq / expected->sigmasq, 1, 1e-4);
}

/* One PSD straddles the two batches, and there are two slices, so each batch is loaded twice. */
static void a_chunk_of_several_batches_loses_nothing(void **state) {
    (void)state;
    scene world = start_scene(8, 1);
    const int32_t batch = cs_batch_capacity(&world.settings), segments = batch + 8;
    scene_add_templates(&world, "IMRPhenomD", 12, 10, 0.02, 2);
    scene_add_templates(&world, "IMRPhenomD", 40, 30, 0.02, 1);
    scene_make_noise(&world, segments, (batch + 4) / 2);
    const int32_t with_signals[] = {0, batch - 1, batch, segments - 1};
    for (int i = 0; i < CS_COUNT_OF(with_signals); i++)
        scene_add_signal(&world, i % world.template_count, with_signals[i], 5000.3, 12);
    const trigger_list expected = plain_search(&world.pool, &world.settings, &world.chunk,
                                               world.templates, world.template_count);
    assert_true(expected.count > 50);
    for (cs_search_mode mode = CS_MODE_HIERARCHICAL; mode <= CS_MODE_DIRECT; mode++) {
        world.settings.mode = mode;
        scene_searcher opened;
        scene_searcher_open(&world, test_device(0), 2, &opened);
        assert_true(opened.plan.slice_count > 1);
        const trigger_list found = scene_searcher_run(&opened, &world.pool, &world.chunk, NULL);
        scene_searcher_close(&opened);
        assert_int_equal(found.count, expected.count);
        for (int64_t i = 0; i < found.count; i++)
            assert_same_trigger(&found.triggers[i], &expected.triggers[i]);
    }
    cs_pool_release(&world.pool);
}

/* Every sample is a candidate. The whole bank's are more than the 2^22 that a list holds in this
 * much memory, so it is halved; those of a small slice are not. */
static void halving_a_batch_loses_nothing(void **state) {
    (void)state;
    enum { TEMPLATES = 420 };
    test_device(0)->memory_limit = test_device(0)->memory_used + 1600000000;
    scene world = start_scene(16, 2);
    world.settings.low_frequency_cutoff = 510; /* few frequencies, so that each is quick */
    world.settings.cluster_function = CS_CLUSTER_FINDCHIRP;
    world.settings.cluster_samples = 90; /* too short for valleys to be left out */
    world.settings.snr_threshold = 7;
    scene_add_templates(&world, "SPAtmplt", 1.4, 1.4, 0.1, TEMPLATES);
    scene_make_noise(&world, 1, 1);
    for (int32_t k = 0; k < world.settings.segment_samples / 2; k++)
        world.chunk.spectra[k] = cs_scale(world.chunk.spectra[k], 1e5f);
    cs_stage_times times = {0};
    const trigger_list halved = scene_search(&world, test_device(0), TEMPLATES, &times);
    const trigger_list expected = scene_search(&world, test_device(0), TEMPLATES / 8, NULL);
    assert_true(times.items[CS_STAGE_EXACT] > 1 << 22);
    assert_true(expected.count >= TEMPLATES);
    assert_int_equal(halved.count, expected.count);
    for (int64_t i = 0; i < halved.count; i++)
        assert_same_trigger(&halved.triggers[i], &expected.triggers[i]);
    cs_pool_release(&world.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_chunk_of_several_batches_loses_nothing),
                                       cmocka_unit_test(halving_a_batch_loses_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
