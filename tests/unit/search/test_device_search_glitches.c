/* The screen looks at one band, so blocks with a glitch in another must skip it. */
#include <stdlib.h>

#include "tests/support/harness.h"
#include "tests/support/scene.h"

static scene make_scene(const char *model, double mass, double scatter) {
    scene world = {.settings = {.sample_rate = 2048,
                                .segment_samples = 2048 * 64,
                                .low_frequency_cutoff = 30,
                                .snr_threshold = 5.5,
                                .cluster_samples = 2048},
                   .random = cs_random_stream(1, (uint64_t)mass)};
    scene_add_templates(&world, model, mass, 0.8 * mass, scatter, 48);
    scene_make_noise(&world, 2, 1);
    return world;
}

/* Of any frequency and quality, from too faint to matter to very loud. */
static void add_glitches(scene *world, double loudest) {
    for (int32_t i = 0; i < 16; i++) {
        const double hertz = 35 * pow(25, cs_random_uniform(&world->random));
        const double quality = 2 * pow(20, cs_random_uniform(&world->random));
        scene_add_sine_gaussian(world, i % 2, 2048 * (17 + 4.7 * (i >> 1)), hertz, quality,
                                8 * pow(loudest / 8, i / 15.0));
    }
}

static void check_losses(scene *world) {
    for (int cut = 0; cut < 2; cut++) {
        world->rules.cuts.newsnr_threshold = cut ? 2.8 : 0;
        world->settings.false_dismissal = 0;
        const trigger_list all = scene_search(world, test_device(0), 256, NULL);
        world->settings.false_dismissal = 1e-3;
        const trigger_list screened = scene_search(world, test_device(0), 256, NULL);
        int64_t lost = 0;
        for (const cs_trigger *trigger = all.triggers; trigger < all.triggers + all.count;
             trigger++)
            if (!bsearch(trigger, screened.triggers, screened.count, sizeof *trigger,
                         cs_trigger_order)) {
                require(trigger->snr < 6.5, "a trigger of SNR %g was lost", trigger->snr);
                lost++;
            }
        require(all.count > 20 && lost <= 1 + all.count / 200, "%lld of %lld triggers were lost",
                (long long)lost, (long long)all.count);
    }
    cs_pool_release(&world->pool);
}

static void black_holes_keep_their_glitches(void **state) {
    (void)state;
    scene world = make_scene("IMRPhenomD", 13, 0.2);
    add_glitches(&world, 100);
    check_losses(&world);
}

static void neutron_stars_keep_theirs(void **state) {
    (void)state;
    scene world = make_scene("SPAtmplt", 2.8, 0.005);
    add_glitches(&world, 400);
    check_losses(&world);
}

static void so_does_the_one_member_that_reaches_them(void **state) {
    (void)state;
    scene world = make_scene("TaylorF2", 5, 0);
    for (int32_t i = 0; i < world.template_count; i++) {
        cs_template *templ = &world.templates[i];
        templ->mass1 += 0.004 * i;
        templ->spin1z = 0;
        templ->f_final = i == 43 ? 0 : 150;
        templ->chisq_bins = 0;
    }
    for (int32_t i = 0; i < 32; i++)
        scene_add_sine_gaussian(&world, i % 2, 2048 * (17 + 2.4 * (i >> 1)), 400, 20, 150);
    check_losses(&world);
}

static void noise_alone_is_screened(void **state) {
    (void)state;
    scene world = make_scene("IMRPhenomD", 13, 0.2);
    cs_stage_times times = {0};
    world.settings.false_dismissal = 1e-3;
    scene_search(&world, test_device(0), 256, &times);
    assert_true(times.items[CS_STAGE_REFINE] < times.items[CS_STAGE_SCREEN] / 10);
    cs_pool_release(&world.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(black_holes_keep_their_glitches),
        cmocka_unit_test(neutron_stars_keep_theirs),
        cmocka_unit_test(so_does_the_one_member_that_reaches_them),
        cmocka_unit_test(noise_alone_is_screened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
