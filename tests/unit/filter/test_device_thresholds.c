/* The thresholds that a device finds, against the formula; and the formula's own arithmetic. The
 * formula's truth is test_device_dismissal's concern. */
#include "base/random.h"
#include "kernels/shared/dismissal.h"
#include "lib/screen/probe.h"
#include "tests/support/filter_case.h"

static const cs_cascade cascade = {3, 32, {{256, 256}, {496, 992}, {992, 1984}}, {0.008F}, 70};

static void the_normal_tail_is_close(void **state) {
    (void)state;
    for (int i = -80; i <= 80; i++) {
        const double q = i / 10.0, beyond = erfc(q * M_SQRT1_2) / 2;
        const double excess = exp(-q * q / 2) / sqrt(2 * CS_PI) - q * beyond;
        const cs_normal_tail tail = cs_normal_tail_at((float)q);
        assert_close(tail.beyond / beyond, 1, 2e-3);
        assert_close(tail.excess / excess, 1, 2e-3);
    }
}

/* A hump of any width, on a floor of any height. */
static cs_power_profile draw_profile(cs_random *random) {
    const double centre = 6 + 30 * cs_random_uniform(random);
    const double width = 0.3 * pow(100, cs_random_uniform(random));
    const double floor = pow(1e-6, cs_random_uniform(random)) / 20 * width / CS_PROFILE_BANDS;
    cs_power_profile profile = {.missing_power = 0.01F * (cs_random_bits(random) % 2)};
    double sum = 0;
    for (int band = 0; band < CS_PROFILE_BANDS; band++)
        sum += profile.bands[band] = exp(-pow((band - centre) / width, 2)) + floor;
    for (int band = 0; band < CS_PROFILE_BANDS; band++)
        profile.bands[band] /= sum;
    return profile;
}

static void a_level_loses_its_budget(void **state) {
    (void)state;
    cs_random random = cs_random_stream(5, 0);
    static cs_stage_probe probe;
    for (int stage = 0; stage < cascade.stage_count; stage++) {
        cs_stage_probe_make((cs_filter_shape){4096, 2048}, &cascade, stage, 3000, &probe);
        for (int trial = 0; trial < 3000; trial++) {
            const cs_power_profile profile = draw_profile(&random);
            const cs_stage_view view =
                cs_view_of(&probe, &profile, cs_profile_moments_of(&profile));
            const float snr = 4 * pow(4.5, cs_random_uniform(&random));
            const float budget = 0.1 * pow(1e-9, cs_random_uniform(&random));
            const float level = cs_level_for(view, snr, budget);
            require(level > 0 || view.match[1] < 0.95F, "stage %d, trial %d: no level", stage,
                    trial);
            if (level == 0)
                continue;
            cs_dismissal_model model;
            cs_dismissal_model_make(view, snr, &model);
            const float spent = cs_loss_at(&model, level).share / budget;
            require(spent > 0.8F && spent < 1.05F,
                    "stage %d, trial %d, SNR %g: a level of %g spends %g of %g", stage, trial, snr,
                    level, spent, budget);
        }
    }
}

static void check_thresholds(cs_device *device, filter_layout layout) {
    enum { MOST = 16 };
    const int32_t first_bins[MOST] = {0, 41, 50, 0, 77};
    const float missing[MOST] = {0.02F, 0, 0.001F};
    static cs_stage_probe probes[CS_MAX_SCREEN_STAGES];
    filter_case c;
    filter_case_open(&c, device, layout);
    filter_case_load(&c, NULL, NULL);
    assert_ok(CS_UPLOAD_ARRAY(&c.pool, c.templates.first_bins, first_bins, MOST));
    assert_ok(CS_UPLOAD_ARRAY(&c.pool, c.templates.missing_power, missing, MOST));
    cs_threshold_job job = {.shape = layout.shape,
                            .templates = c.templates,
                            .stage_count = cascade.stage_count,
                            .snr = 6,
                            .budgets = {1e-2F, 1e-3F, 1e-4F}};
    for (int stage = 0; stage < cascade.stage_count; stage++)
        cs_stage_probe_make(layout.shape, &cascade, stage, 1500, &probes[stage]);
    cs_power_profile *profiles = NULL;
    assert_ok(CS_UPLOAD_ARRAY(&c.pool, job.probes, probes, CS_MAX_SCREEN_STAGES));
    assert_ok(CS_DEVICE_ARRAY(&c.pool, job.views, MOST * CS_MAX_SCREEN_STAGES));
    assert_ok(CS_MAPPED_ARRAY(&c.pool, job.thresholds, MOST * CS_MAX_SCREEN_STAGES));
    assert_ok(CS_MAPPED_ARRAY(&c.pool, profiles, MOST));
    assert_ok(device->filter->set_thresholds(device, &job));
    assert_ok(
        device->filter->profile(device, job.shape, &c.templates, c.templates.count, profiles));
    assert_ok(cs_device_wait(device));
    for (int i = 0; i < layout.template_count * job.stage_count; i++) {
        const cs_power_profile *profile = &profiles[i / job.stage_count];
        const int stage = i % job.stage_count;
        const float expected =
            cs_threshold_for(cs_view_of(&probes[stage], profile, cs_profile_moments_of(profile)),
                             job.snr, job.budgets[stage]);
        assert_true(expected > 1);
        assert_close(job.thresholds[i], expected, 3e-3);
    }
    filter_case_close(&c);
}

static void devices_follow_the_formula(void **state) {
    (void)state;
    for (int device = 0; test_device(device); device++) {
        check_thresholds(test_device(device), (filter_layout){{4096, 2048}, 1, 11, true, false});
        check_thresholds(test_device(device), (filter_layout){{2048, 2048}, 1, 5, false, false});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_normal_tail_is_close),
        cmocka_unit_test(a_level_loses_its_budget),
        cmocka_unit_test(devices_follow_the_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
