#include "lib/screen/planner.h"

#include "lib/screen/cascade.h"
#include "lib/screen/probe.h"

/* Under these, the formula is untested. */
static const double least_snr = 4, least_budget = 1e-9;

/* Leaves room for the formula's own error, which is larger at a low SNR. */
static double share_spent(double snr) {
    return CS_MIN(0.7 + 0.2 * (snr - least_snr), 0.9);
}

/* Of a window, what is surely far enough from a signal for its noise to be independent. */
static const double far_share = 0.9;

struct cs_screen_planner {
    cs_pool *pool;
    cs_screen_menu menu;
    float budget;
    int32_t chance_lags;
    cs_power_profile *sample; /* mapped */
    cs_threshold_job job;
};

cs_status cs_screen_planner_create(cs_pool *pool, const cs_engine_settings *settings,
                                   cs_screen_planner **planner) {
    const cs_filter_shape shape = settings->shape;
    const double snr = settings->snr_threshold, budget = settings->false_dismissal;
    cs_screen_menu menu;
    pool->device->filter->menu(pool->device, shape, &menu);
    *planner = NULL;
    if (menu.offer_count == 0 || shape.bins < CS_PROFILE_BANDS ||
        !(budget >= least_budget && snr >= least_snr && isfinite(snr)))
        return CS_OK;
    /* A follow-up looks only at the noise that passed the first stage, and so rescues nothing. */
    const int32_t chance_lags = menu.follows_up ? 0 : far_share * settings->least_lags;
    cs_screen_planner *made = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, made, 1));
    *made = (cs_screen_planner){.pool = pool,
                                .menu = menu,
                                .budget = share_spent(snr) * budget,
                                .chance_lags = chance_lags,
                                .job = {.shape = shape, .snr = snr}};
    CS_TRY(CS_MAPPED_ARRAY(pool, made->sample, CS_CASCADE_SAMPLE));
    *planner = made;
    return CS_OK;
}

static cs_status choose_cascade(cs_screen_planner *planner, cs_screen_plan *plan) {
    cs_device *device = planner->pool->device;
    const cs_threshold_job *job = &planner->job;
    const cs_profile_sample sample = {job->shape, planner->sample,
                                      CS_MIN(job->templates.count, CS_CASCADE_SAMPLE),
                                      planner->chance_lags};
    CS_TRY(device->filter->profile(device, job->shape, &job->templates, sample.count,
                                   planner->sample));
    CS_TRY(cs_device_wait(device));
    *plan = cs_cascade_choose(&planner->menu, &sample, job->snr, planner->budget);
    return CS_OK;
}

static cs_status set_thresholds(cs_screen_planner *planner, const cs_screen_plan *plan) {
    cs_pool *pool = planner->pool;
    cs_threshold_job *job = &planner->job;
    cs_stage_probe probes[CS_MAX_SCREEN_STAGES] = {{0}};
    job->stage_count = plan->cascade.stage_count;
    for (int stage = 0; stage < job->stage_count; stage++) {
        const bool local = plan->ends_in_follow_up && stage + 2 >= job->stage_count;
        cs_stage_probe_make(job->shape, &plan->cascade, stage, local ? 0 : planner->chance_lags,
                            &probes[stage]);
        job->budgets[stage] = plan->budgets[stage];
    }
    const size_t values =
        (size_t)cs_noise_count(&job->templates) * job->templates.count * CS_MAX_SCREEN_STAGES;
    CS_TRY(CS_UPLOAD_ARRAY(pool, job->probes, probes, CS_MAX_SCREEN_STAGES));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, job->thresholds, values));
    if (pool->device->kind == CS_DEVICE_GPU)
        CS_TRY(CS_GROW_DEVICE_ARRAY(pool, job->views, values));
    return pool->device->filter->set_thresholds(pool->device, job);
}

cs_status cs_screen_planner_run(cs_screen_planner *planner, const cs_filter_templates *templates,
                                cs_cascade *cascade, const float **thresholds) {
    cs_screen_plan plan;
    planner->job.templates = *templates;
    CS_TRY(choose_cascade(planner, &plan));
    if (plan.cascade.stage_count > 0)
        CS_TRY(set_thresholds(planner, &plan));
    *cascade = plan.cascade;
    *thresholds = planner->job.thresholds;
    return CS_OK;
}
