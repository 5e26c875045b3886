#include "lib/screen/cascade.h"

#include <math.h>

/* The cost model looks at this many templates, evenly spaced. */
enum { SAMPLE_SIZE = 24, FIRST_BIN_STEP = 8, TEMPLATES_PER_THREAD = 256 };

/* A screen must save at least a tenth. */
static const double worthwhile = 0.9;

typedef struct {
    const cs_screen_menu *menu;
    bool usable[CS_MAX_SCREEN_OFFERS];
    double passing[CS_MAX_SCREEN_OFFERS][CS_BUDGET_PARTS + 1]; /* share of noise pairs */
    cs_screen_plan trial, best;
    double best_ns;
} cascade_search;

static cs_profile profile_of(const cs_profile_set *set, int64_t templ) {
    return cs_profile_summarise(set->band_powers + templ * CS_PROFILE_BANDS,
                                set->missing_power ? set->missing_power[templ] : 0);
}

/* The start that puts most power into the offers' bands. */
static int32_t choose_first_bin(const cs_screen_menu *menu, cs_filter_shape shape,
                                const cs_profile *sample, int count) {
    double below[CS_PROFILE_BANDS + 1] = {0};
    for (int band = 0; band < CS_PROFILE_BANDS; band++) {
        below[band + 1] = below[band];
        for (int i = 0; i < count; i++)
            below[band + 1] += sample[i].power > 0 ? sample[i].bands[band] / sample[i].power : 0;
    }
    const int width = shape.bins / CS_PROFILE_BANDS;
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

/* Neighbouring samples pass together, which lowers the number of independent chances. */
static float noise_passing(cs_stage_view view, int length, float threshold) {
    if (threshold <= 0)
        return 1;
    const float half_power = threshold * threshold / (2 * view.share);
    const float together = view.spread + view.scallop * view.scallop;
    const float apart = half_power * CS_MAX(1 - together, 1e-4F) / together;
    return -expm1f(-length * sqrtf(apart / (apart + 0.7F)) * expf(-half_power));
}

static cs_status rate_offer(cs_calibration *calibration, const cs_stage_probe *probe, int offer,
                            const cs_profile *sample, int count, int threads,
                            cascade_search *search) {
    cs_stage_view views[SAMPLE_SIZE];
    cs_screen_class classes[SAMPLE_SIZE] = {{0}};
    for (int i = 0; i < count; i++) {
        views[i] = cs_stage_probe_view(probe, &sample[i]);
        classes[i] = cs_screen_class_of(views[i], true);
    }
    CS_TRY(cs_calibration_learn(calibration, classes, count, threads));
    const float kept = 1 - search->menu->offers[offer].rounding;
    const int length = search->menu->offers[offer].stage.length;
    for (int parts = 1; parts <= CS_BUDGET_PARTS; parts++) {
        for (int i = 0; i < count; i++) {
            const float threshold = kept * cs_calibration_threshold(calibration, classes[i], parts);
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
    const double runs = depth > 0 && menu->zooms ? -log1p(-passing) : passing;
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
                            const cs_profile_set *set, int threads, cs_screen_plan *plan) {
    const int count = CS_MIN(set->count, SAMPLE_SIZE);
    cs_profile sample[SAMPLE_SIZE];
    for (int i = 0; i < count; i++)
        sample[i] = profile_of(set, (2 * i + 1) * (int64_t)set->count / (2 * count));
    cascade_search search = {.menu = menu, .best_ns = worthwhile * menu->refine_all_ns};
    const int32_t first_bin = choose_first_bin(menu, set->shape, sample, count);
    for (int offer = 0; offer < menu->offer_count; offer++) {
        cs_stage_probe probe;
        search.usable[offer] =
            cs_stage_probe_make(set->shape, first_bin, menu->offers[offer].stage, &probe);
        if (search.usable[offer])
            CS_TRY(rate_offer(calibration, &probe, offer, sample, count, threads, &search));
    }
    search.trial.cascade.first_bin = first_bin;
    extend(&search, 0, CS_BUDGET_PARTS, 0, 1);
    *plan = search.best;
    for (int stage = plan->cascade.stage_count; stage < CS_MAX_SCREEN_STAGES; stage++)
        plan->cascade.stages[stage] = (cs_screen_stage){0};
    return CS_OK;
}

cs_status cs_cascade_thresholds(cs_calibration *calibration, const cs_screen_plan *plan,
                                const cs_profile_set *set, int threads, cs_screen_class *classes,
                                float *thresholds) {
    const int stages = plan->cascade.stage_count;
    cs_stage_probe probes[CS_MAX_SCREEN_STAGES];
    for (int stage = 0; stage < stages; stage++)
        cs_stage_probe_make(set->shape, plan->cascade.first_bin, plan->cascade.stages[stage],
                            &probes[stage]);
#pragma omp parallel for num_threads(threads) if (set->count > TEMPLATES_PER_THREAD)
    for (int64_t templ = 0; templ < set->count; templ++) {
        const cs_profile profile = profile_of(set, templ);
        /* A template a little under unit norm has a series that is lower by as much. */
        const float norm = sqrtf(profile.power < 1 ? profile.power : 1);
        for (int stage = 0; stage < stages; stage++) {
            cs_screen_class *found = &classes[templ * stages + stage];
            *found = cs_screen_class_of(cs_stage_probe_view(&probes[stage], &profile), false);
            found->scale *= norm;
        }
    }
    CS_TRY(cs_calibration_learn(calibration, classes, (int64_t)set->count * stages, threads));
    for (int64_t templ = 0; templ < set->count; templ++)
        for (int stage = 0; stage < stages; stage++)
            thresholds[templ * stages + stage] = cs_calibration_threshold(
                calibration, classes[templ * stages + stage], plan->parts[stage]);
    return CS_OK;
}
