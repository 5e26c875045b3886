#include "lib/screen/cascade.h"

#include "kernels/shared/dismissal.h"
#include "lib/screen/probe.h"

enum { FIRST_BIN_STEP = 8, BUDGET_PARTS = 10, TAPERS = CS_MAX_SCREEN_OFFERS + 1 };

/* A screen must save at least a tenth. */
static const double worthwhile = 0.9;

typedef struct {
    bool known;
    float passing[BUDGET_PARTS + 1]; /* share of noise pairs, by the parts of the budget spent */
} stage_rating;

typedef struct {
    const cs_screen_menu *menu;
    const cs_profile_sample *sample;
    float snr, budget;
    cs_profile_moments moments[CS_CASCADE_SAMPLE];
    float below[CS_PROFILE_BANDS + 1]; /* the sample's power under each band */
    /* By offer, and by the first stage whose taper it has; the last has none. */
    stage_rating ratings[CS_MAX_SCREEN_OFFERS][TAPERS];
    int first_offer;
    cs_screen_plan trial, best;
    double best_ns;
} cascade_search;

static void sum_profiles(cascade_search *search) {
    const cs_profile_sample *sample = search->sample;
    for (int i = 0; i < sample->count; i++)
        search->moments[i] = cs_profile_moments_of(&sample->profiles[i]);
    for (int band = 0; band < CS_PROFILE_BANDS; band++) {
        search->below[band + 1] = search->below[band];
        for (int i = 0; i < sample->count; i++)
            if (search->moments[i].sums[0] > 0)
                search->below[band + 1] +=
                    sample->profiles[i].bands[band] / search->moments[i].sums[0];
    }
}

/* The start that puts most power into the offers' bands. */
static int32_t choose_first_bin(const cascade_search *search) {
    const int width = search->sample->shape.bins / CS_PROFILE_BANDS;
    int best = 0;
    double most = 0;
    for (int first = 0; first < CS_PROFILE_BANDS; first += CS_MAX(FIRST_BIN_STEP / width, 1)) {
        double power = 0;
        for (int offer = 0; offer < search->menu->offer_count; offer++) {
            const int end = first + search->menu->offers[offer].stage.bins / width;
            power += end <= CS_PROFILE_BANDS ? search->below[end] - search->below[first] : 0;
        }
        if (power > most) {
            most = power;
            best = first;
        }
    }
    return best * width;
}

/* The mean of the sample's power in the first stage's band, in bins from its start. */
static float choose_centre(const cascade_search *search, cs_screen_stage stage) {
    const int width = search->sample->shape.bins / CS_PROFILE_BANDS;
    const float *below = search->below + search->trial.cascade.first_bin / width;
    float sum = 0, moment = 0;
    for (int band = 0; band < stage.bins / width; band++) {
        sum += below[band + 1] - below[band];
        moment += (below[band + 1] - below[band]) * (band + 0.5F);
    }
    return sum > 0 ? width * moment / sum : 0;
}

static float noise_passing(cs_stage_view view, int length, float level) {
    return level > 0 ? 1 - cs_exp(-cs_noise_crossings(length, view.neighbours, level)) : 1;
}

/* A level is nearly linear in the root of the budget's logarithm, so two give the rest. */
static void rate_stage(const cascade_search *search, int depth, float rounding, float *passing) {
    const cs_profile_sample *sample = search->sample;
    const int length = search->trial.cascade.stages[depth].length;
    const float part = search->budget / BUDGET_PARTS;
    float roots[BUDGET_PARTS + 1];
    for (int parts = 1; parts <= BUDGET_PARTS; parts++)
        roots[parts] = sqrtf(-logf(parts * part));
    cs_stage_probe probe;
    cs_stage_probe_make(sample->shape, &search->trial.cascade, depth, sample->chance_lags, &probe);
    for (int i = 0; i < sample->count; i++) {
        const cs_stage_view view = cs_view_of(&probe, &sample->profiles[i], search->moments[i]);
        const float low = cs_level_for(view, search->snr, part);
        const float high = low > 0 ? cs_level_for(view, search->snr, search->budget) : 0;
        for (int parts = 1; parts <= BUDGET_PARTS; parts++) {
            const float along = (roots[1] - roots[parts]) / (roots[1] - roots[BUDGET_PARTS]);
            const float level = (1 - rounding) * (low + along * (high - low));
            passing[parts] += noise_passing(view, length, level) / sample->count;
        }
    }
}

/* Puts the offer into the trial, and rates it there. A back end that does not follow up goes on
 * from the first stage's samples where it can, so such a stage must keep the first one's taper. */
static const float *try_offer(cascade_search *search, int depth, int offer) {
    const cs_screen_menu *menu = search->menu;
    cs_cascade *cascade = &search->trial.cascade;
    const cs_screen_stage stage = cascade->stages[depth] = menu->offers[offer].stage;
    if (depth == 0) {
        search->first_offer = offer;
        cascade->centre = choose_centre(search, stage);
    }
    const bool tapered = depth == 0 || (!menu->follows_up && stage.bins == cascade->stages[0].bins);
    cascade->tapers[depth] = tapered ? menu->taper * (float)CS_PI / cascade->stages[0].length : 0;
    stage_rating *rating = &search->ratings[offer][tapered ? search->first_offer : TAPERS - 1];
    if (!rating->known)
        rate_stage(search, depth, menu->offers[offer].rounding, rating->passing);
    rating->known = true;
    return rating->passing;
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
    const double hits = depth > 0 ? -log1p(-passing) : 0;
    for (int offer = 0; offer < menu->offer_count; offer++) {
        const double each = depth ? menu->offers[offer].queued_ns : menu->offers[offer].first_ns;
        const bool ends = menu->offers[offer].after.bins > 0;
        const double runs = ends || (depth > 0 && menu->follows_up) ? hits : passing;
        if (!cs_offer_fits(menu, offer, &search->trial.cascade, depth) ||
            ns + runs * each >= search->best_ns ||
            !cs_stage_fits(search->sample->shape, search->trial.cascade.first_bin,
                           menu->offers[offer].stage))
            continue;
        const float *rated = try_offer(search, depth, offer);
        search->trial.ends_in_follow_up = ends;
        const int fewest = ends || depth + 1 == CS_MAX_SCREEN_STAGES ? parts_left : 1;
        for (int parts = parts_left; parts >= fewest; parts--) {
            search->trial.budgets[depth] = search->budget * parts / BUDGET_PARTS;
            if (rated[parts] < worthwhile * passing)
                extend(search, depth + 1, parts_left - parts, ns + runs * each, rated[parts]);
        }
    }
}

cs_screen_plan cs_cascade_choose(const cs_screen_menu *menu, const cs_profile_sample *sample,
                                 float snr, float budget) {
    cascade_search search = {.menu = menu,
                             .sample = sample,
                             .snr = snr,
                             .budget = budget,
                             .best_ns = worthwhile * menu->refine_all_ns};
    sum_profiles(&search);
    search.trial.cascade.first_bin = choose_first_bin(&search);
    extend(&search, 0, BUDGET_PARTS, 0, 1);
    return search.best;
}
