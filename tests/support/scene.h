/* Made-up banks and chunks for the searcher, and a way to search them. */
#ifndef CS_TESTS_SUPPORT_SCENE_H
#define CS_TESTS_SUPPORT_SCENE_H

#include "base/random.h"
#include "tests/support/plain_search.h"

typedef struct {
    cs_pool pool;
    cs_search_settings settings;
    cs_trigger_rules rules;
    cs_template *templates;
    int32_t template_count;
    cs_chunk chunk;
    cs_random random;
} scene;

/* Adds templates with both masses within `scatter` (a share) of the ones given, and 8 chi-squared
 * bins; the result is the first of them. */
cs_template *scene_add_templates(scene *world, const char *model, double mass1, double mass2,
                                 double scatter, int32_t count);

/* Gaussian noise in segments that analyse all but their first quarter and last eighth. Segments
 * change to a differently shaped PSD every `segments_per_psd`. */
void scene_make_noise(scene *world, int32_t segments, int32_t segments_per_psd);

/* Adds a template's own signal to a segment, with t = 0 at a sample that may be fractional. */
void scene_add_signal(scene *world, int32_t templ, int32_t segment, double sample, double snr);

/* An impulse in the whitened data. */
void scene_add_glitch(scene *world, int32_t segment, int32_t sample, double snr);

void scene_add_sine_gaussian(scene *world, int32_t segment, double sample, double hertz,
                             double quality, double snr);

/* A searcher for the scene's bank, with a copy of its settings as they are now. It may not move. */
typedef struct {
    cs_search_settings settings;
    cs_bank bank;
    cs_bank_plan plan;
    cs_search_job job;
    cs_searcher *searcher;
} scene_searcher;

void scene_searcher_open(scene *world, cs_device *device, int32_t slice_size,
                         scene_searcher *opened);
trigger_list scene_searcher_run(scene_searcher *opened, cs_pool *pool, const cs_chunk *chunk,
                                cs_stage_times *times);
void scene_searcher_close(scene_searcher *opened);

/* Plans the bank and searches every slice; `times` may be NULL. */
trigger_list scene_search(scene *world, cs_device *device, int32_t slice_size,
                          cs_stage_times *times);

#endif
