#include "lib/rank/p_astro.h"

enum { COUNTS = 48, SHAPES = 15, MODELS = COUNTS * SHAPES };

static const double listed_per_year = CS_SECONDS_PER_YEAR / 300;
static const double least_noise_fitted = 30; /* candidates */
static const double tail_events = 10;
/* Candidates of which noise gives fewer than this are only counted. Where glitches are likely, loud
 * signals' ranks are pressed together, and their spread says nothing of the quiet ones'. */
static const double few_false_alarms = 0.03;

/* Sources spread through space give (1 + x / scale)^-1.5 above a rank x over the threshold, where
 * the scale is half the threshold's squared SNR. Glitches and other populations bend that. */
static const double usual_index = 1.5, usual_scale = 24;
/* Of the volume that two detectors reach, about what one reaches. */
static const double share_of_one_detector = 0.35;

typedef struct {
    double count, index, scale; /* of the signals above the threshold */
    double weight;              /* its posterior probability */
} signal_model;

typedef struct {
    const cs_candidates *result;
    double threshold, years;
    double loud;        /* noise seldom reaches this rank */
    int64_t tail, last; /* the curve's points from which few events are left, and one */
    double tail_slope;
    signal_model models[MODELS];
} mixture;

static double signal_density(const signal_model *model, double above_threshold) {
    return model->count * model->index / model->scale *
           pow(1 + fmax(above_threshold, 0) / model->scale, -model->index - 1);
}

static double share_above(const signal_model *model, double above_threshold) {
    return pow(1 + fmax(above_threshold, 0) / model->scale, -model->index);
}

/* The first point of the curve whose rate is at most this. */
static int64_t first_as_rare(const cs_candidates *result, double per_year) {
    int64_t low = 0, high = result->curve_count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (result->curve[middle].per_year > per_year)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The gap between the loudest two events is mere chance, so the background's end is one
 * exponential, fitted to several: its slope is 1 / their mean excess. With nothing to measure, a
 * likelihood ratio's background falls by e for each unit, which counts as one event more. */
static void fit_tail(mixture *mix) {
    const cs_rate_point *curve = mix->result->curve;
    mix->last = first_as_rare(mix->result, 0) - 1;
    if (mix->last < 0)
        return;
    const double one_event = curve[mix->last].per_year;
    mix->tail = first_as_rare(mix->result, tail_events * one_event);
    double excess = one_event;
    for (int64_t i = mix->tail; i < mix->last; i++)
        excess += curve[i].per_year * (curve[i + 1].stat - curve[i].stat);
    mix->tail_slope = (curve[mix->tail].per_year + one_event) / excess;
}

/* Before the tail: while the rate halves either way. */
static double slope_at(const mixture *mix, int64_t at) {
    const cs_rate_point *curve = mix->result->curve;
    if (at >= mix->tail)
        return mix->tail_slope;
    const int64_t before = CS_MAX(first_as_rare(mix->result, curve[at].per_year * 2) - 1, 0);
    const int64_t after = CS_MIN(first_as_rare(mix->result, curve[at].per_year / 2), mix->last);
    return log(curve[before].per_year / curve[after].per_year) /
           (curve[after].stat - curve[before].stat);
}

/* Noise events a unit of rank. */
static double noise_density(const mixture *mix, double stat) {
    const cs_rate_point *curve = mix->result->curve;
    if (mix->last < 0)
        return mix->years * CS_SECONDS_PER_YEAR / fmax(mix->result->background_seconds, 1) *
               exp(mix->threshold - stat);
    int64_t at = 0;
    for (int64_t step = (int64_t)1 << 30; step > 0; step /= 2)
        if (at + step <= mix->last && curve[at + step].stat <= stat)
            at += step;
    const double slope = slope_at(mix, at);
    return mix->years * curve[at].per_year * slope * exp(-slope * fmax(stat - curve[at].stat, 0));
}

/* Jeffreys's prior is even in the root of the count. */
static void lay_out_models(mixture *mix, double least_count, double most_count) {
    for (int i = 0; i < MODELS; i++) {
        const int step = i % COUNTS, index_step = i / COUNTS / 3 - 3,
                  scale_step = i / COUNTS % 3 - 1;
        const double root =
            sqrt(least_count) + (sqrt(most_count) - sqrt(least_count)) * (step + 0.5) / COUNTS;
        mix->models[i] = (signal_model){root * root, usual_index * pow(1.6, index_step),
                                        usual_scale * pow(1.5, scale_step),
                                        -(index_step * index_step + scale_step * scale_step)};
    }
}

/* Adds to `weight` as a logarithm, then turns it into a probability. */
static void weigh_models(mixture *mix) {
    const cs_candidates *result = mix->result;
    for (int64_t c = 0; c < result->count; c++) {
        if (result->candidates[c].single_detector || result->candidates[c].stat < mix->threshold)
            continue;
        const double stat = result->candidates[c].stat;
        const bool is_loud = stat >= mix->loud;
        const double noise = is_loud ? few_false_alarms : noise_density(mix, stat);
        for (signal_model *shape = mix->models; shape < mix->models + MODELS; shape += COUNTS) {
            const double each = is_loud
                                    ? share_above(shape, mix->loud - mix->threshold)
                                    : signal_density(shape, stat - mix->threshold) / shape->count;
            for (signal_model *model = shape; model < shape + COUNTS; model++)
                model->weight += log(noise + model->count * each);
        }
    }
    double best = -INFINITY, total = 0;
    for (signal_model *model = mix->models; model < mix->models + MODELS; model++)
        best = fmax(best, model->weight -= model->count);
    for (signal_model *model = mix->models; model < mix->models + MODELS; model++)
        total += model->weight = exp(model->weight - best);
    for (signal_model *model = mix->models; model < mix->models + MODELS; model++)
        model->weight /= total;
}

/* A coarse grid of counts finds where a fine one is needed. */
static void fit(mixture *mix) {
    const double most = pow(sqrt((double)mix->result->count) + 3, 2);
    lay_out_models(mix, 0, most);
    weigh_models(mix);
    double root = 0;
    for (int i = 0; i < MODELS; i++)
        root += mix->models[i].weight * sqrt(mix->models[i].count);
    const double reach = 4 + 0.1 * root + sqrt(most) / COUNTS;
    lay_out_models(mix, pow(fmax(root - reach, 0), 2), pow(root + reach, 2));
    weigh_models(mix);
}

static double mean_signal_density(const mixture *mix, double above_threshold) {
    double density = 0;
    for (const signal_model *model = mix->models; model < mix->models + MODELS; model++)
        if (model->weight > 1e-9)
            density += model->weight * signal_density(model, above_threshold);
    return density;
}

static double of_member(const mixture *mix, double stat) {
    const double noise = noise_density(mix, stat);
    double p = 0;
    for (const signal_model *shape = mix->models; shape < mix->models + MODELS; shape += COUNTS) {
        const double each = signal_density(shape, stat - mix->threshold) / shape->count;
        for (const signal_model *model = shape; model < shape + COUNTS; model++)
            p += model->weight / (1 + noise / (model->count * each));
    }
    return fmin(p, 1);
}

static double of_newcomer(const mixture *mix, double stat) {
    return 1 / (1 + noise_density(mix, stat) / mean_signal_density(mix, stat - mix->threshold));
}

/* Such a candidate has a background of its own, of which only its false-alarm rate is known. */
static double of_single(const mixture *mix, double ifar_years) {
    if (!(ifar_years > 0))
        return 0;
    const double live_years = cs_intervals_seconds(mix->result->live) / CS_SECONDS_PER_YEAR;
    const double signals = mean_signal_density(mix, log(ifar_years * listed_per_year));
    const double per_year =
        mix->years > 0 ? share_of_one_detector * signals / mix->years : signals / live_years;
    return 1 / (1 + 1 / (ifar_years * per_year));
}

/* Where noise far outnumbers the signals, the background's own error would be taken for them. So
 * the fit stops short of that, and the signals' density is held level below. */
static void raise_threshold(mixture *mix) {
    const cs_candidates *result = mix->result;
    const int64_t once =
        mix->years > 0 ? first_as_rare(result, 1 / mix->years) : result->curve_count;
    if (once == result->curve_count)
        return;
    double rare = 0;
    for (int64_t i = 0; i < result->count; i++)
        rare += !result->candidates[i].single_detector &&
                result->candidates[i].stat >= result->curve[once].stat;
    const int64_t first = first_as_rare(result, fmax(least_noise_fitted, 1.5 * rare) / mix->years);
    if (first > 0)
        mix->threshold = fmax(mix->threshold, result->curve[first].stat);
}

void cs_p_astro_assign(cs_candidates *result) {
    mixture mix = {.result = result,
                   .threshold = INFINITY,
                   .years = result->coincident_seconds / CS_SECONDS_PER_YEAR};
    const int64_t listed = first_as_rare(result, listed_per_year);
    if (listed < result->curve_count)
        mix.threshold = result->curve[listed].stat;
    for (int64_t i = 0; i < result->count; i++)
        if (!result->candidates[i].single_detector)
            mix.threshold = fmin(mix.threshold, result->candidates[i].stat);
    raise_threshold(&mix);
    fit_tail(&mix);
    const int64_t loud = first_as_rare(result, few_false_alarms / mix.years);
    mix.loud = result->curve_count > 0 ? result->curve[CS_MIN(loud, result->curve_count - 1)].stat
                                       : INFINITY;
    fit(&mix);
    /* A thin background's slope is noisy, yet a better rank cannot make a signal less likely. */
    double least = 0;
    for (int64_t i = result->count - 1; i >= 0; i--) {
        cs_candidate *candidate = &result->candidates[i];
        if (!candidate->single_detector)
            least = fmax(least, of_member(&mix, candidate->stat));
        candidate->p_astro =
            candidate->single_detector ? of_single(&mix, candidate->ifar_years) : least;
    }
    for (int64_t i = 0; i < result->injection_count; i++) {
        cs_found_injection *found = &result->injections[i];
        found->p_astro = found->single_detector || found->ifar_years == 0
                             ? of_single(&mix, found->ifar_years)
                             : of_newcomer(&mix, found->stat);
    }
}
