#include "lib/screen/planner.h"

#include "lib/screen/cascade.h"

/* Under this SNR noise passes any screen, and under this budget the calibration is untested. */
static const double least_snr = 4.5, least_budget = 1e-9;

struct cs_screen_planner {
    cs_pool *pool;
    cs_filter_shape shape;
    cs_screen_menu menu;
    cs_calibration *calibration;
    cs_power_profile *sample; /* mapped */
    cs_power_profile *profiles;
    cs_threshold_job job;
    int32_t *host_classes;
};

cs_status cs_screen_planner_create(cs_pool *pool, cs_filter_shape shape, double snr, double budget,
                                   cs_screen_planner **planner) {
    cs_screen_menu menu;
    pool->device->filter->menu(pool->device, shape, &menu);
    *planner = NULL;
    if (menu.offer_count == 0 || shape.bins < CS_PROFILE_BANDS ||
        !(budget >= least_budget && snr >= least_snr && isfinite(snr)))
        return CS_OK;
    cs_screen_planner *made = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, made, 1));
    *made = (cs_screen_planner){.pool = pool, .shape = shape, .menu = menu};
    CS_TRY(CS_MAPPED_ARRAY(pool, made->sample, CS_CASCADE_SAMPLE));
    CS_TRY(CS_DEVICE_ARRAY(pool, made->job.new_count, 1));
    CS_TRY(cs_calibration_create(pool, snr, budget, &made->calibration));
    *planner = made;
    return CS_OK;
}

static cs_status choose_cascade(cs_screen_planner *planner, const cs_filter_templates *templates,
                                cs_screen_plan *plan) {
    cs_device *device = planner->pool->device;
    const cs_profile_sample sample = {planner->shape, planner->sample,
                                      CS_MIN(templates->count, CS_CASCADE_SAMPLE)};
    CS_TRY(device->filter->profile(device, sample.shape, templates, sample.count, planner->sample));
    CS_TRY(cs_device_wait(device));
    return cs_cascade_choose(planner->calibration, &planner->menu, &sample, device->threads, plan);
}

static cs_status prepare_job(cs_screen_planner *planner, const cs_filter_templates *templates,
                             const cs_screen_plan *plan) {
    cs_pool *pool = planner->pool;
    cs_threshold_job *job = &planner->job;
    cs_stage_probe probes[CS_MAX_SCREEN_STAGES] = {{0}};
    job->template_count = templates->count;
    job->stage_count = plan->cascade.stage_count;
    for (int stage = 0; stage < job->stage_count; stage++) {
        cs_stage_probe_make(planner->shape, plan->cascade.first_bin, plan->cascade.stages[stage],
                            &probes[stage]);
        job->parts[stage] = plan->parts[stage];
    }
    const size_t values =
        (size_t)cs_noise_count(templates) * templates->count * CS_MAX_SCREEN_STAGES;
    CS_TRY(CS_UPLOAD_ARRAY(pool, job->probes, probes, CS_MAX_SCREEN_STAGES));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, job->thresholds, values));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, job->new_classes, values));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, planner->profiles, templates->count));
    job->profiles = planner->profiles;
    return CS_OK;
}

static cs_status set_for_noise(cs_screen_planner *planner, cs_filter_templates templates,
                               int64_t noise) {
    cs_device *device = planner->pool->device;
    cs_threshold_job job = planner->job;
    job.thresholds += noise * templates.count * job.stage_count;
    if (templates.gains)
        templates.gains += noise * templates.count;
    if (templates.missing_power)
        templates.missing_power += noise * templates.count;
    if (templates.noise_power)
        templates.noise_power += noise * planner->shape.bins;
    CS_TRY(device->filter->profile(device, planner->shape, &templates, templates.count,
                                   planner->profiles));
    return device->filter->set_thresholds(device, &job);
}

/* The device's table has room to spare, since a GPU is slow to allocate. */
static cs_status update_table(cs_screen_planner *planner) {
    enum { ROOM_STEP = 4096 };
    const cs_class_table table = cs_calibration_table(planner->calibration);
    if (table.count == planner->job.table.count)
        return CS_OK;
    cs_class_levels *classes = (cs_class_levels *)planner->job.table.classes;
    planner->job.table = (cs_class_table){0};
    CS_TRY(CS_GROW_DEVICE_ARRAY(planner->pool, classes,
                                cs_divide_up(table.count, ROOM_STEP) * ROOM_STEP));
    CS_TRY(cs_upload(planner->pool->device, classes, table.classes, table.count * sizeof *classes));
    planner->job.table = (cs_class_table){classes, table.count};
    return CS_OK;
}

/* A second round follows if the first meets new classes. */
static cs_status set_thresholds(cs_screen_planner *planner, const cs_filter_templates *templates) {
    cs_device *device = planner->pool->device;
    const cs_threshold_job *job = &planner->job;
    for (;;) {
        int32_t count = 0;
        CS_TRY(update_table(planner));
        CS_TRY(cs_clear(device, job->new_count, sizeof count));
        for (int32_t noise = 0; noise < cs_noise_count(templates); noise++)
            CS_TRY(set_for_noise(planner, *templates, noise));
        CS_TRY(cs_download(device, &count, job->new_count, sizeof count));
        if (count == 0)
            return CS_OK;
        CS_TRY(CS_GROW_HOST_ARRAY(planner->pool, planner->host_classes, count));
        CS_TRY(
            cs_download(device, planner->host_classes, job->new_classes, count * sizeof(int32_t)));
        CS_TRY(cs_calibration_learn(planner->calibration, planner->host_classes, count,
                                    device->threads));
    }
}

cs_status cs_screen_planner_run(cs_screen_planner *planner, const cs_filter_templates *templates,
                                cs_cascade *cascade, const float **thresholds) {
    cs_screen_plan plan;
    CS_TRY(choose_cascade(planner, templates, &plan));
    if (plan.cascade.stage_count > 0) {
        CS_TRY(prepare_job(planner, templates, &plan));
        CS_TRY(set_thresholds(planner, templates));
    }
    *cascade = plan.cascade;
    *thresholds = planner->job.thresholds;
    return CS_OK;
}
