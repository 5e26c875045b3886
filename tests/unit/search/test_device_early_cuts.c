/* Cutting early gives what computing everything and cutting afterwards does. */
#include <stdlib.h>
#include <string.h>

#include "lib/cluster/thinning.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

static trigger_list thin(scene *world, cs_trigger_rules rules, trigger_list found) {
    const cs_bank bank = cs_bank_of(world->templates, world->template_count);
    trigger_list kept = {0};
    assert_ok(CS_HOST_ARRAY(&world->pool, kept.triggers, found.count));
    memcpy(kept.triggers, found.triggers, found.count * sizeof *kept.triggers);
    kept.count = cs_cluster_and_cut(&rules.cuts, world->settings.cluster_samples, kept.triggers,
                                    found.count);
    if (rules.cuts.keep_loudest_interval > 0)
        assert_ok(cs_keep_loudest(&rules, &bank, kept.triggers, &kept.count));
    qsort(kept.triggers, kept.count, sizeof *kept.triggers, cs_trigger_order);
    return kept;
}

/* Short segments whose spans meet, so that many triggers cluster across two. */
static scene make_scene(cs_cluster_function function) {
    static double variation[64];
    scene world = {.settings = {.sample_rate = 1024,
                                .segment_samples = 8192,
                                .low_frequency_cutoff = 30,
                                .snr_threshold = 3,
                                .chisq_snr_threshold = 3.3,
                                .cluster_samples = 400,
                                .cluster_function = function},
                   .random = cs_random_stream(1, function)};
    scene_add_templates(&world, "IMRPhenomD", 30, 25, 0.5, 40);
    scene_add_templates(&world, "SPAtmplt", 7, 6, 0.3, 30);
    scene_make_noise(&world, 5, 2);
    cs_segment *segments = world.chunk.segments;
    for (int32_t s = 1; s < 5; s++) {
        segments[s].first_sample =
            segments[s - 1].first_sample + segments[s - 1].analyse_end - segments[s].analyse_begin;
        scene_add_glitch(&world, s, segments[s].analyse_begin + 500 * (s - 1), 25);
    }
    for (int i = 0; i < CS_COUNT_OF(variation); i++)
        variation[i] = 0.6 + cs_random_uniform(&world.random);
    world.chunk.sample_rate = 1024;
    world.chunk.variation = (cs_variation_series){variation, CS_COUNT_OF(variation), 0};
    return world;
}

static void check_cuts(scene *world, trigger_list all, cs_trigger_cuts cuts) {
    world->rules = (cs_trigger_rules){cuts, 1024, -300};
    const trigger_list fewer = scene_search(world, test_device(0), 8, NULL);
    const trigger_list expected = thin(world, world->rules, all),
                       found = thin(world, world->rules, fewer);
    assert_true(expected.count > 20 && fewer.count < 0.9 * all.count);
    assert_int_equal(found.count, expected.count);
    assert_memory_equal(found.triggers, expected.triggers, found.count * sizeof(cs_trigger));
}

static void early_cuts_leave_the_same_triggers(void **state) {
    (void)state;
    const cs_trigger_cuts choices[] = {
        {.newsnr_threshold = 3.6},
        {.chisq_threshold = 1, .chisq_delta = 0.01},
        {.keep_loudest_interval = 1.072, .keep_loudest_num = 3, .keep_loudest_stat = CS_RANK_SNR},
        {.newsnr_threshold = 3.1,
         .keep_loudest_interval = 0.7,
         .keep_loudest_num = 2,
         .keep_loudest_stat = CS_RANK_NEWSNR,
         .keep_loudest_log_chirp_window = 0.4},
        {.keep_loudest_interval = 3, .keep_loudest_num = 4, .keep_loudest_stat = CS_RANK_PSDVAR},
    };
    for (int function = CS_CLUSTER_SYMMETRIC; function <= CS_CLUSTER_FINDCHIRP; function++) {
        scene world = make_scene(function);
        const trigger_list all = scene_search(&world, test_device(0), 8, NULL);
        for (int i = 0; i < CS_COUNT_OF(choices); i++)
            check_cuts(&world, all, choices[i]);
        cs_pool_release(&world.pool);
    }
}

/* Glitches of every size, so that many triggers lie just either side of each threshold. */
static void the_bound_on_chisq_vetoes_only_what_the_cut_would(void **state) {
    (void)state;
    for (int function = CS_CLUSTER_SYMMETRIC; function <= CS_CLUSTER_FINDCHIRP; function++) {
        scene world = make_scene(function);
        world.settings.mode = CS_MODE_HIERARCHICAL;
        world.settings.false_dismissal = 1e-3;
        world.settings.snr_threshold = 5;
        for (int32_t i = 0; i < world.template_count; i++)
            world.templates[i].chisq_bins = 2 + 7 * (i % 16);
        for (int32_t i = 0; i < 30; i++)
            scene_add_sine_gaussian(&world, i % 5, 2048 + 5120 * cs_random_uniform(&world.random),
                                    40 + 160 * cs_random_uniform(&world.random), 2 + i % 7,
                                    8 + 2 * i);
        const trigger_list all = scene_search(&world, test_device(0), 32, NULL);
        for (int i = 0; i < 3; i++)
            check_cuts(&world, all, (cs_trigger_cuts){.newsnr_threshold = 3.5 + i});
        cs_pool_release(&world.pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(early_cuts_leave_the_same_triggers),
        cmocka_unit_test(the_bound_on_chisq_vetoes_only_what_the_cut_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
