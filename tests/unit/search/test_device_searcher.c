/* Both modes of the searcher, against the plain search in double precision. */
#include <complex.h>
#include <string.h>

#include "tests/support/harness.h"
#include "tests/support/scene.h"

static scene start_scene(int32_t sample_rate, int32_t seconds, uint64_t seed) {
    return (scene){.settings = {.sample_rate = sample_rate,
                                .segment_samples = sample_rate * seconds,
                                .low_frequency_cutoff = 30,
                                .snr_threshold = 4.2,
                                .cluster_samples = sample_rate / 2 + 1},
                   .random = cs_random_stream(seed, 0)};
}

static void assert_matches(trigger_list found, trigger_list expected) {
    assert_int_equal(found.count, expected.count);
    double chisq_errors = 0;
    for (int64_t i = 0; i < expected.count; i++) {
        const cs_trigger *ours = &found.triggers[i], *plain = &expected.triggers[i];
        assert_int_equal(ours->templ, plain->templ);
        assert_int_equal(ours->sample, plain->sample);
        assert_int_equal(ours->chisq_bins, plain->chisq_bins);
        assert_close(ours->snr / plain->snr, 1, 1e-4);
        assert_close(remainder(ours->phase - plain->phase, 2 * CS_PI), 0, 5e-4);
        assert_close(ours->sigmasq / plain->sigmasq, 1, 1e-4);
        /* Rounding can move the edge of a chi-squared bin by one frequency. */
        assert_close(ours->chisq / plain->chisq, 1, 0.1);
        assert_close(ours->sg_chisq / plain->sg_chisq, 1, 0.1);
        chisq_errors +=
            fabsf(ours->chisq / plain->chisq - 1) + fabsf(ours->sg_chisq / plain->sg_chisq - 1);
    }
    assert_close(chisq_errors / CS_MAX(expected.count, 1), 0, 2e-3);
}

/* Returns the hierarchical search's counts of work. */
static cs_stage_times check_both_modes(scene *world, int64_t least_triggers) {
    const trigger_list expected = plain_search(&world->pool, &world->settings, &world->chunk,
                                               world->templates, world->template_count);
    assert_true(expected.count >= least_triggers);
    cs_stage_times times = {0};
    for (int i = 0; test_device(i); i++) {
        world->settings.mode = CS_MODE_DIRECT;
        const trigger_list direct = scene_search(world, test_device(i), 256, NULL);
        assert_matches(direct, expected);
        world->settings.mode = CS_MODE_HIERARCHICAL;
        times = (cs_stage_times){0};
        const trigger_list grouped = scene_search(world, test_device(i), 16, &times);
        assert_matches(grouped, expected);
        assert_true(direct.count == 0 || memcmp(grouped.triggers, direct.triggers,
                                                direct.count * sizeof(cs_trigger)) == 0);
    }
    cs_pool_release(&world->pool);
    return times;
}

static void long_inspirals_share_a_root(void **state) {
    (void)state;
    scene world = start_scene(2048, 128, 1);
    scene_add_templates(&world, "SPAtmplt", 1.4, 1.3, 0.001, 8);
    scene_make_noise(&world, 1, 1);
    scene_add_signal(&world, 3, 0, 150000.4, 15);
    assert_in_range(check_both_modes(&world, 15).items[CS_STAGE_ROOT], 1, 3);
}

/* Their phases bend so fast that the lowest cells are summed bin by bin, and the next are not. */
static void subsolar_binaries(void **state) {
    (void)state;
    scene world = start_scene(512, 512, 10);
    world.settings.low_frequency_cutoff = 66;
    scene_add_templates(&world, "TaylorF2", 0.12, 0.1, 1e-5, 3);
    scene_make_noise(&world, 1, 1);
    scene_add_signal(&world, 1, 0, 220000.3, 40);
    check_both_modes(&world, 5);
}

static void a_mixed_bank_under_changing_psds(void **state) {
    (void)state;
    const cs_tile tiles[] = {{20, 15}, {20, 60}, {10, 120}};
    const cs_tile_set sets[] = {{tiles, 1}, {tiles, 3}};
    scene world = start_scene(2048, 12, 2);
    world.settings.snr_threshold = 3.8;
    world.settings.tile_sets = sets;
    world.settings.tile_set_count = 2;
    world.settings.sg_snr_threshold = 3.9;
    scene_add_templates(&world, "TaylorF2", 5, 3, 0.01, 6);
    scene_add_templates(&world, "SPAtmplt", 2.5, 2.5, 0, 1);
    cs_template *heavy = scene_add_templates(&world, "IMRPhenomD", 30, 20, 0.6, 12);
    for (int i = 0; i < 12; i++) {
        heavy[i].tile_set = i % 2;
        heavy[i].chisq_bins = 4 + 3 * i;
        heavy[i].f_lower += i % 3 * 2.7;
    }
    scene_make_noise(&world, 3, 2);
    check_both_modes(&world, 50);
}

static void pycbcs_rounding_on_request(void **state) {
    (void)state;
    scene world = start_scene(2048, 64, 8);
    world.settings.pycbc_rounding = true;
    scene_add_templates(&world, "SPAtmplt", 2, 1.8, 0.001, 3);
    scene_add_templates(&world, "IMRPhenomD", 6, 5, 0.01, 3);
    scene_make_noise(&world, 1, 1);
    check_both_modes(&world, 6);
}

/* Every resolution, and one too fine for the cells. */
static void tables_of_any_resolution(void **state) {
    (void)state;
    scene world = start_scene(1024, 16, 9);
    world.settings.snr_threshold = 3.6;
    cs_template *templates = scene_add_templates(&world, "TaylorF2", 5, 4, 0.01, 6);
    for (int i = 0; i < 6; i++)
        templates[i].resolution = (int8_t)(CS_MIN_RESOLUTION + i);
    scene_make_noise(&world, 1, 1);
    check_both_modes(&world, 10);
}

static void signals_on_the_edges_of_a_span(void **state) {
    (void)state;
    scene world = start_scene(1024, 16, 3);
    scene_add_templates(&world, "IMRPhenomD", 9, 8, 0.05, 6);
    scene_make_noise(&world, 4, 4);
    for (int32_t s = 0; s < 4; s++) {
        scene_add_signal(&world, s, s, world.chunk.segments[s].analyse_begin + s - 2, 30);
        scene_add_signal(&world, s, s, world.chunk.segments[s].analyse_end + s - 2, 30);
    }
    check_both_modes(&world, 40);
}

static void loud_glitches_lose_nothing(void **state) {
    (void)state;
    for (int function = CS_CLUSTER_SYMMETRIC; function <= CS_CLUSTER_FINDCHIRP; function++) {
        scene world = start_scene(2048, 16, 4);
        world.settings.snr_threshold = 5;
        world.settings.cluster_function = function;
        scene_add_templates(&world, "SPAtmplt", 4, 3, 0.01, 6);
        scene_make_noise(&world, 4, 4);
        for (int32_t s = 0; s < 4; s++)
            scene_add_glitch(&world, s, 12000, 30 * pow(5, s));
        check_both_modes(&world, 20);
    }
}

static void findchirp_clustering_and_none(void **state) {
    (void)state;
    for (int32_t window = 0; window <= 300; window += 300) {
        scene world = start_scene(4096, 8, 5);
        world.settings.cluster_function = CS_CLUSTER_FINDCHIRP;
        world.settings.cluster_samples = window;
        world.settings.snr_threshold = window > 0 ? 3.2 : 4.5;
        scene_add_templates(&world, "IMRPhenomD", 12, 10, 0.05, 4);
        scene_make_noise(&world, 1, 1);
        scene_add_signal(&world, 0, 0, 20000, 7);
        check_both_modes(&world, 10);
    }
}

static void quiet_data_gives_no_triggers(void **state) {
    (void)state;
    scene world = start_scene(2048, 8, 6);
    world.settings.snr_threshold = 8;
    scene_add_templates(&world, "IMRPhenomD", 12, 10, 0.05, 4);
    scene_make_noise(&world, 1, 1);
    assert_int_equal(check_both_modes(&world, 0).items[CS_STAGE_EXACT], 0);
}

/* Every sample of a loud glitch is a trigger: far more than the list of candidates starts with. */
static void a_full_list_of_candidates_loses_nothing(void **state) {
    (void)state;
    scene world = start_scene(1024, 16, 7);
    world.settings.low_frequency_cutoff = 400; /* few frequencies, so that each trigger is quick */
    world.settings.cluster_samples = 0;
    world.settings.snr_threshold = 7;
    scene_add_templates(&world, "SPAtmplt", 1.4, 1.4, 0.1, 30);
    scene_make_noise(&world, 1, 1);
    for (int32_t k = 0; k < world.settings.segment_samples / 2; k++)
        world.chunk.spectra[k] = cs_scale(world.chunk.spectra[k], 1e5f);
    const cs_segment *segment = world.chunk.segments;
    const trigger_list found = scene_search(&world, test_device(0), 1024, NULL);
    assert_int_equal(found.count, 30 * (segment->analyse_end - segment->analyse_begin));
    cs_pool_release(&world.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_inspirals_share_a_root),
        cmocka_unit_test(subsolar_binaries),
        cmocka_unit_test(a_mixed_bank_under_changing_psds),
        cmocka_unit_test(pycbcs_rounding_on_request),
        cmocka_unit_test(tables_of_any_resolution),
        cmocka_unit_test(signals_on_the_edges_of_a_span),
        cmocka_unit_test(loud_glitches_lose_nothing),
        cmocka_unit_test(findchirp_clustering_and_none),
        cmocka_unit_test(quiet_data_gives_no_triggers),
        cmocka_unit_test(a_full_list_of_candidates_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
