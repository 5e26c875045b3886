#include "tests/support/scene.h"

#include <stdlib.h>
#include <string.h>

#include "lib/bank/geometry.h"
#include "lib/waveform/evaluate.h"
#include "tests/support/harness.h"

static double scattered(scene *world, double scatter) {
    return scatter * (2 * cs_random_uniform(&world->random) - 1);
}

cs_template *scene_add_templates(scene *world, const char *model, double mass1, double mass2,
                                 double scatter, int32_t count) {
    assert_ok(CS_GROW_HOST_ARRAY(&world->pool, world->templates, world->template_count + count));
    cs_template *added = world->templates + world->template_count;
    for (int32_t i = 0; i < count; i++) {
        added[i] = (cs_template){
            .f_lower = world->settings.low_frequency_cutoff, .chisq_bins = 8, .tile_set = -1};
        added[i].mass1 = mass1 * (1 + scattered(world, scatter));
        added[i].mass2 = mass2 * (1 + scattered(world, scatter));
        added[i].spin1z = scattered(world, 0.3);
        assert_ok(cs_template_make(&added[i], model));
    }
    world->template_count += count;
    return added;
}

static int64_t row_length(const scene *world) {
    return world->settings.segment_samples / 2 + 1;
}

/* A bucket with a line at 60 Hz, whose low-frequency wall moves with `variant`. */
static double inverse_psd_at(double f, int32_t variant) {
    const double wall = 35 + 10 * variant;
    return 3e4 / (1 + pow(wall / f, 5) + pow(f / 400, 2) + 100 * exp(-pow((f - 60) / 0.3, 2)));
}

void scene_make_noise(scene *world, int32_t segments, int32_t segments_per_psd) {
    const int32_t samples = world->settings.segment_samples;
    const int64_t row = row_length(world);
    const double delta_f = cs_search_spectrum(&world->settings).delta_f;
    cs_chunk *chunk = &world->chunk;
    chunk->segment_count = segments;
    chunk->psd_count = cs_divide_up(segments, segments_per_psd);
    assert_ok(CS_HOST_ARRAY(&world->pool, chunk->segments, segments));
    assert_ok(CS_HOST_ARRAY(&world->pool, chunk->spectra, segments * row));
    assert_ok(CS_HOST_ARRAY(&world->pool, chunk->inverse_psds, chunk->psd_count * row));
    for (int32_t s = 0; s < segments; s++) {
        const int32_t psd = s / segments_per_psd;
        chunk->segments[s] = (cs_segment){.first_sample = (int64_t)s * samples,
                                          .analyse_begin = samples / 4 + s,
                                          .analyse_end = samples / 8 * 7,
                                          .psd = psd};
        for (int64_t k = cs_first_bin(&world->settings); k < row - 1; k++) {
            const double weight = inverse_psd_at(k * delta_f, psd);
            double pair[2];
            cs_random_normals(&world->random, pair);
            chunk->inverse_psds[psd * row + k] = weight;
            chunk->spectra[s * row + k] =
                cs_scale(cs_make_complex(pair[0], pair[1]), sqrt(weight / (4 * delta_f)));
        }
    }
}

static void add_scaled(scene *world, const double complex *h, int32_t segment, double sample,
                       double snr) {
    const int64_t row = row_length(world);
    const float *weights = world->chunk.inverse_psds + world->chunk.segments[segment].psd * row;
    cs_complex *spectrum = world->chunk.spectra + segment * row;
    double sigmasq = 0;
    for (int64_t k = 0; k < row; k++)
        sigmasq +=
            4 * cs_search_spectrum(&world->settings).delta_f * pow(cabs(h[k]), 2) * weights[k];
    for (int64_t k = 0; k < row; k++) {
        const double complex value =
            snr / sqrt(sigmasq) * h[k] * weights[k] *
            cexp(-2 * CS_PI * I * k * sample / world->settings.segment_samples);
        spectrum[k] = cs_add(spectrum[k], cs_make_complex(creal(value), cimag(value)));
    }
}

void scene_add_signal(scene *world, int32_t templ, int32_t segment, double sample, double snr) {
    double complex *h = NULL;
    assert_ok(CS_HOST_ARRAY(&world->pool, h, row_length(world)));
    assert_ok(
        cs_waveform_spectrum(&world->templates[templ], cs_search_spectrum(&world->settings), h));
    add_scaled(world, h, segment, sample, snr);
}

void scene_add_glitch(scene *world, int32_t segment, int32_t sample, double snr) {
    double complex *h = NULL;
    assert_ok(CS_HOST_ARRAY(&world->pool, h, row_length(world)));
    for (int64_t k = 0; k < row_length(world); k++)
        h[k] = 1;
    add_scaled(world, h, segment, sample, snr);
}

void scene_add_sine_gaussian(scene *world, int32_t segment, double sample, double hertz,
                             double quality, double snr) {
    const double delta_f = cs_search_spectrum(&world->settings).delta_f;
    double complex *h = NULL;
    assert_ok(CS_HOST_ARRAY(&world->pool, h, row_length(world)));
    for (int64_t k = 0; k < row_length(world); k++)
        h[k] = exp(-pow(quality * (k * delta_f / hertz - 1) / 2, 2));
    add_scaled(world, h, segment, sample, snr);
}

void scene_searcher_open(scene *world, cs_device *device, int32_t slice_size,
                         scene_searcher *opened) {
    cs_bank_delays delays;
    opened->settings = world->settings;
    opened->bank = cs_bank_of(world->templates, world->template_count);
    assert_ok(
        cs_delays_measure(&opened->settings, &opened->bank, (cs_bank_share){0, 1, 1}, &delays));
    assert_ok(cs_plan_group(&delays, &opened->plan));
    assert_ok(cs_plan_cut(&opened->plan, slice_size));
    cs_pool_release(&delays.pool);
    opened->job = (cs_search_job){.settings = &opened->settings,
                                  .bank = &opened->bank,
                                  .plan = &opened->plan,
                                  .rules = world->rules,
                                  .keep_slices = true};
    assert_ok(cs_searcher_create(device, &opened->job, &opened->searcher));
}

trigger_list scene_searcher_run(scene_searcher *opened, cs_pool *pool, const cs_chunk *chunk,
                                cs_stage_times *times) {
    cs_searcher_set_chunk(opened->searcher, chunk);
    trigger_list list = {0};
    assert_ok(CS_HOST_ARRAY(pool, list.triggers, 0));
    for (int32_t slice = 0; slice < opened->plan.slice_count; slice++) {
        cs_unit_result result;
        assert_ok(cs_searcher_run(opened->searcher, slice, &result));
        assert_ok(CS_GROW_HOST_ARRAY(pool, list.triggers, list.count + result.trigger_count));
        for (int64_t i = 0; i < result.trigger_count; i++) {
            assert_true(i == 0 ||
                        cs_trigger_order(&result.triggers[i - 1], &result.triggers[i]) < 0);
            list.triggers[list.count++] = result.triggers[i];
        }
        for (int stage = 0; times && stage < CS_STAGE_COUNT; stage++)
            times->items[stage] += result.times.items[stage];
    }
    qsort(list.triggers, list.count, sizeof *list.triggers, cs_trigger_order);
    return list;
}

void scene_searcher_close(scene_searcher *opened) {
    cs_searcher_destroy(opened->searcher);
    cs_pool_release(&opened->plan.pool);
}

trigger_list scene_search(scene *world, cs_device *device, int32_t slice_size,
                          cs_stage_times *times) {
    scene_searcher opened;
    scene_searcher_open(world, device, slice_size, &opened);
    const trigger_list list = scene_searcher_run(&opened, &world->pool, &world->chunk, times);
    scene_searcher_close(&opened);
    return list;
}
