#include "lib/screen/cascade.h"

#include <math.h>

enum { FIRST_BIN_STEP = 8, MIN_STAGE_BANDS = 8 };

/* A screen must save at least a tenth. */
static const double worthwhile = 0.9;

typedef struct {
    const cs_screen_menu *menu;
    bool usable[CS_MAX_SCREEN_OFFERS];
    double passing[CS_MAX_SCREEN_OFFERS][CS_BUDGET_PARTS + 1]; /* share of noise pairs */
    cs_screen_plan trial, best;
    double best_ns;
} cascade_search;

bool cs_stage_probe_make(cs_filter_shape shape, int32_t first_bin, cs_screen_stage stage,
                         cs_stage_probe *probe) {
    const int width = shape.bins / CS_PROFILE_BANDS;
    if (first_bin + stage.bins > shape.bins || stage.bins < MIN_STAGE_BANDS * width)
        return false;
    probe->first = first_bin / width;
    probe->count = stage.bins / width;
    probe->turn_per_band = CS_PI * width / stage.length;
    for (int half_steps = 1; half_steps <= 2; half_steps++) {
        const float turn = half_steps * probe->turn_per_band;
        const float within_band = sinf(turn / 2) / (turn / 2);
        for (int band = 0; band < probe->count; band++) {
            probe->weights[2 * half_steps - 2][band] = within_band * cosf(turn * band);
            probe->weights[2 * half_steps - 1][band] = within_band * sinf(turn * band);
        }
    }
    return true;
}

/* The start that puts most power into the offers' bands. */
static int32_t choose_first_bin(const cs_screen_menu *menu, const cs_profile_sample *sample,
                                const cs_profile_moments *moments) {
    double below[CS_PROFILE_BANDS + 1] = {0};
    for (int band = 0; band < CS_PROFILE_BANDS; band++) {
        below[band + 1] = below[band];
        for (int i = 0; i < sample->count; i++)
            if (moments[i].power > 0)
                below[band + 1] += sample->profiles[i].bands[band] / moments[i].power;
    }
    const int width = sample->shape.bins / CS_PROFILE_BANDS;
    int best = 0;
    double most = 0;
    for (int first = 0; first < CS_PROFILE_BANDS; first += CS_MAX(FIRST_BIN_STEP / width, 1)) {
        double power = 0;
        for (int offer = 0; offer < menu->offer_count; offer++) {
            const int end = first + menu->offers[offer].stage.bins / width;
            power += end <= CS_PROFILE_BANDS ? below[end] - below[first] : 0;
        }
        if (power > most) {
            most = power;
            best = first;
        }
    }
    return best * width;
}

/* Each sample of noise passes with probability exp(-half_power), but neighbours pass together:
 * the root is the share that are independent. See "Fitted constants" in docs/screen.md. */
static float noise_passing(cs_stage_view view, int length, float threshold) {
    if (threshold <= 0)
        return 1;
    const float half_power = threshold * threshold / (2 * view.share);
    const float together = view.spread + view.scallop * view.scallop;
    const float apart = half_power * CS_MAX(1 - together, 1e-4F) / together;
    return -expm1f(-length * sqrtf(apart / (apart + 0.7F)) * expf(-half_power));
}

static cs_status rate_offer(cs_calibration *calibration, const cs_stage_probe *probe, int offer,
                            const cs_profile_sample *sample, const cs_profile_moments *moments,
                            int threads, cascade_search *search) {
    const int count = sample->count;
    cs_stage_view views[CS_CASCADE_SAMPLE];
    cs_screen_class classes[CS_CASCADE_SAMPLE];
    int32_t indices[CS_CASCADE_SAMPLE] = {0};
    for (int i = 0; i < count; i++) {
        views[i] = cs_view_of(probe, &sample->profiles[i], moments[i]);
        classes[i] = cs_screen_class_of(views[i], true);
        indices[i] = classes[i].index;
    }
    CS_TRY(cs_calibration_learn(calibration, indices, count, threads));
    const float kept = 1 - search->menu->offers[offer].rounding;
    const int length = search->menu->offers[offer].stage.length;
    for (int i = 0; i < count; i++) {
        const float *levels = cs_levels_of(cs_calibration_table(calibration), classes[i].index);
        for (int parts = 1; levels && parts <= CS_BUDGET_PARTS; parts++) {
            const float threshold = kept * (classes[i].scale * levels[parts - 1]);
            search->passing[offer][parts] += noise_passing(views[i], length, threshold) / count;
        }
    }
    return CS_OK;
}

/* Tries each way to go on from `depth` stages, which cost `ns` and leave `passing` of the pairs.
 * Stages see much the same noise, so one that follows leaves about what it would leave alone. */
// NOLINTNEXTLINE(misc-no-recursion): CS_MAX_SCREEN_STAGES deep at most
static void extend(cascade_search *search, int depth, int parts_left, double ns, double passing) {
    const cs_screen_menu *menu = search->menu;
    if (parts_left == 0) {
        if (ns + passing * menu->refine_queued_ns < search->best_ns) {
            search->best_ns = ns + passing * menu->refine_queued_ns;
            search->best = search->trial;
            search->best.cascade.stage_count = depth;
        }
        return;
    }
    const double runs = depth > 0 && menu->follows_up ? -log1p(-passing) : passing;
    for (int offer = 0; offer < menu->offer_count; offer++) {
        const double each = depth ? menu->offers[offer].queued_ns : menu->offers[offer].first_ns;
        if (!search->usable[offer] || each <= 0 || ns + runs * each >= search->best_ns)
            continue;
        search->trial.cascade.stages[depth] = menu->offers[offer].stage;
        const int fewest = depth + 1 == CS_MAX_SCREEN_STAGES ? parts_left : 1;
        for (int parts = parts_left; parts >= fewest; parts--) {
            search->trial.parts[depth] = parts;
            if (search->passing[offer][parts] < worthwhile * passing)
                extend(search, depth + 1, parts_left - parts, ns + runs * each,
                       search->passing[offer][parts]);
        }
    }
}

cs_status cs_cascade_choose(cs_calibration *calibration, const cs_screen_menu *menu,
                            const cs_profile_sample *sample, int threads, cs_screen_plan *plan) {
    cs_profile_moments moments[CS_CASCADE_SAMPLE] = {{0}};
    for (int i = 0; i < sample->count; i++)
        moments[i] = cs_profile_moments_of(&sample->profiles[i]);
    cascade_search search = {.menu = menu, .best_ns = worthwhile * menu->refine_all_ns};
    const int32_t first_bin = choose_first_bin(menu, sample, moments);
    for (int offer = 0; offer < menu->offer_count; offer++) {
        cs_stage_probe probe;
        search.usable[offer] =
            cs_stage_probe_make(sample->shape, first_bin, menu->offers[offer].stage, &probe);
        if (search.usable[offer])
            CS_TRY(rate_offer(calibration, &probe, offer, sample, moments, threads, &search));
    }
    search.trial.cascade.first_bin = first_bin;
    extend(&search, 0, CS_BUDGET_PARTS, 0, 1);
    *plan = search.best;
    for (int stage = plan->cascade.stage_count; stage < CS_MAX_SCREEN_STAGES; stage++)
        plan->cascade.stages[stage] = (cs_screen_stage){0};
    return CS_OK;
}
