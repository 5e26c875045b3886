/* The share of signals that one stage of the screen dismisses, and the threshold at which that is a
 * given budget. docs/screen.md derives the formula; it has no fitted constant. */
#ifndef CS_KERNELS_SHARED_DISMISSAL_H
#define CS_KERNELS_SHARED_DISMISSAL_H

#include "kernels/screen_view.h"
#include "kernels/shared/fast_math.h"

enum { CS_PEAK_PLACES = 8 }; /* between two samples, over which the loss is summed */

/* Of a standard normal z. */
typedef struct {
    float density;
    float beyond; /* the chance that z > q */
    float excess; /* the mean of max(z - q, 0) */
} cs_normal_tail;

/* beyond / excess is (q + sqrt(q^2 + c)) / 2, where c runs from 2 pi at 0 to 8 at infinity. With
 * the curve below between them, both are right to 0.2%. */
CS_INLINE cs_normal_tail cs_normal_tail_at(float q) {
    const float size = fabsf(q), c = 8 - (8 - CS_TURN) / (1 + size * (0.43F + 0.13F * size));
    const float ratio = (size + sqrtf(q * q + c)) / 2;
    const float density = 0.39894228F * cs_exp(-CS_MIN(q * q / 2, 40.0F));
    const float excess = density / (1 + size * ratio);
    const cs_normal_tail tail = {density, q < 0 ? 1 - ratio * excess : ratio * excess,
                                 q < 0 ? excess - q : excess};
    return tail;
}

/* The view's match as a polynomial in t^2, in Newton's form on the nodes 0, 1, 1, 4, 4. */
typedef struct {
    float terms[5];
} cs_match_curve;

CS_INLINE cs_match_curve cs_match_curve_of(cs_stage_view view) {
    const float chords[4] = {view.match[1] - view.match[0], view.slope[0] / 2,
                             (view.match[2] - view.match[1]) / 3, view.slope[1] / 4};
    const float second[3] = {chords[1] - chords[0], (chords[2] - chords[1]) / 3,
                             (chords[3] - chords[2]) / 3};
    const float third[2] = {(second[1] - second[0]) / 4, (second[2] - second[1]) / 3};
    const cs_match_curve curve = {
        {view.match[0], chords[0], second[0], third[0], (third[1] - third[0]) / 4}};
    return curve;
}

typedef struct {
    float value, slope, bend;
} cs_match;

CS_INLINE void cs_add_match_term(cs_match *sum, float from_node, float term) {
    sum->bend = sum->bend * from_node + 2 * sum->slope;
    sum->slope = sum->slope * from_node + sum->value;
    sum->value = sum->value * from_node + term;
}

CS_INLINE cs_match cs_match_at(const cs_match_curve *curve, float t) {
    cs_match in_square = {curve->terms[4], 0, 0};
    cs_add_match_term(&in_square, t * t - 4, curve->terms[3]);
    cs_add_match_term(&in_square, t * t - 1, curve->terms[2]);
    cs_add_match_term(&in_square, t * t - 1, curve->terms[1]);
    cs_add_match_term(&in_square, t * t, curve->terms[0]);
    const cs_match match = {in_square.value, 2 * t * in_square.slope,
                            2 * in_square.slope + 4 * t * t * in_square.bend};
    return match;
}

/* The mean number of times that noise alone rises to a level. Each sample reaches it with the
 * chance exp(-level^2 / 2), but neighbours do so together. The root is the share that are
 * independent: Rice's rate of upcrossings gives sqrt(4 apart / pi) for dense samples, and 1 holds
 * for sparse ones. */
CS_INLINE float cs_noise_crossings(float samples, float neighbours, float level) {
    const float half_power = level * level / 2, together = (1 + fabsf(neighbours)) / 2;
    const float apart = half_power * CS_MAX(1 - together, 1e-4F) / together;
    return samples * sqrtf(apart / (apart + (float)CS_PI / 4)) * cs_exp(-half_power);
}

/* The mean square distance, in half steps, from a place to the nearest lag. Where a step is not a
 * whole number of lags, the lags fall anywhere. */
CS_INLINE float cs_square_to_lag(cs_stage_grid grid, float from_sample) {
    const float half_step = grid.lags_a_step / 2, lags = from_sample * half_step;
    const float apart = lags - cs_nearest(lags);
    const bool whole = grid.lags_a_step == cs_nearest(grid.lags_a_step);
    return (whole ? apart * apart : 1.0F / 12) / (half_step * half_step);
}

/* Given a peak of height x, the nearer sample is near x + deviation n along the peak's phase, and
 * the other is far x + lean deviation n + own n', for standard normal n and n'. */
typedef struct {
    float snr;
    float ripples;   /* by how much the stage's peaks are wider than the full series', less 1 */
    float band_part; /* of the full series' peak, for each unit of a sample midway */
    float chance_samples, neighbours;
    float weight[CS_PEAK_PLACES];
    float overshoot[CS_PEAK_PLACES]; /* of a peak between lags, as the nearer sample sees it */
    float near[CS_PEAK_PLACES], deviation[CS_PEAK_PLACES];
    float far[CS_PEAK_PLACES], lean[CS_PEAK_PLACES], own_variance[CS_PEAK_PLACES];
    float sharpening[CS_PEAK_PLACES]; /* of the peak, for each unit by which n is low */
} cs_dismissal_model;

CS_INLINE void cs_dismissal_model_make(cs_stage_view view, float snr, cs_dismissal_model *model) {
    const float least_variance = 1e-4F; /* far above the rounding of the differences below */
    const cs_match_curve curve = cs_match_curve_of(view);
    const float pull = -cs_match_at(&curve, 0).bend * view.match[0] / view.turn_variance;
    const float just_reported = 0.39894228F / (0.5F + 0.39894228F / snr);
    model->snr = snr;
    model->chance_samples = view.grid.chance_samples;
    model->neighbours = view.neighbours;
    model->ripples = 1 / sqrtf(CS_MIN(CS_MAX(pull, 1e-6F), 1.0F)) - 1;
    model->band_part = view.match[0] * view.match[0] / view.match[1];
    /* The places crowd where the losses do: midway between the samples. */
    for (int i = 0; i < CS_PEAK_PLACES; i++) {
        const float root = ((float)i + 0.5F) / CS_PEAK_PLACES;
        const cs_match near = cs_match_at(&curve, 1 - root * root),
                       far = cs_match_at(&curve, 1 + root * root);
        const float left =
            1 - near.value * near.value - near.slope * near.slope / view.turn_variance;
        const float far_left =
            1 - far.value * far.value - far.slope * far.slope / view.turn_variance;
        const float variance = CS_MAX(left, 0.0F) + least_variance;
        const float shared =
            view.neighbours - near.value * far.value + near.slope * far.slope / view.turn_variance;
        const float lean = CS_MIN(CS_MAX(shared / variance, -4.0F), 4.0F);
        const float sharpening = near.value + near.bend / view.turn_variance;
        model->weight[i] = just_reported * 2 * root / CS_PEAK_PLACES;
        model->overshoot[i] = near.value * snr * view.turn_variance / 2 *
                              cs_square_to_lag(view.grid, 1 - root * root);
        model->near[i] = near.value;
        model->deviation[i] = sqrtf(variance);
        model->far[i] = far.value;
        model->lean[i] = lean;
        model->own_variance[i] = CS_MAX(far_left - lean * shared, 0.0F) + least_variance;
        model->sharpening[i] = CS_MAX(sharpening, 0.0F) / (sqrtf(variance) * snr);
    }
}

typedef struct {
    float share, slope;
} cs_loss;

CS_INLINE cs_loss cs_loss_at_place(const cs_dismissal_model *model, int i, float level,
                                   float hump) {
    const float near = model->near[i], deviation = model->deviation[i], lean = model->lean[i];
    const float q = (near * model->snr - level) / deviation;
    const cs_normal_tail low = cs_normal_tail_at(q);
    /* Among the signals whose nearer sample fails, -n has the mean `depth`. */
    const float depth = low.beyond / low.excess, steepness = depth / deviation;
    const float past = CS_MAX(depth - q, 0.0F), past_square = CS_MAX(2 - q * past, past * past);
    const float ratio = model->far[i] / near, mix = lean - ratio / 2;
    const float gap = level - model->far[i] * model->snr + deviation * (lean * q + mix * past);
    const float gap_deviation =
        sqrtf(model->own_variance[i] +
              deviation * deviation *
                  (past_square * (mix * mix + ratio * ratio / 12) - past * past * mix * mix));
    const cs_normal_tail other = cs_normal_tail_at(-gap / gap_deviation);
    const float chances = sqrtf(1 + model->sharpening[i] * depth) + hump;
    const float across = 1 + steepness * CS_MAX(1 - near * near, 0.0F) / level;
    const float between_lags = 1 + 2 * steepness * model->overshoot[i];
    const float share = model->weight[i] * deviation / near * low.excess * other.beyond * chances /
                        sqrtf(across * between_lags);
    const float other_steepness =
        other.density / other.beyond * CS_MAX(1 - lean, 0.0F) / gap_deviation;
    const cs_loss loss = {share, share * (steepness + other_steepness)};
    return loss;
}

/* At a threshold of `level` x view.scale. */
CS_INLINE cs_loss cs_loss_at(const cs_dismissal_model *model, float level) {
    const float spike = CS_MAX(model->snr - level * model->band_part, 0.0F);
    const float hump = model->ripples * cs_exp(-model->snr * spike);
    float shares[CS_PEAK_PLACES], slopes[CS_PEAK_PLACES];
    for (int i = 0; i < CS_PEAK_PLACES; i++) {
        const cs_loss place = cs_loss_at_place(model, i, level, hump);
        shares[i] = place.share;
        slopes[i] = place.slope;
    }
    cs_loss loss = {1e-30F, 1e-30F};
    for (int i = 0; i < CS_PEAK_PLACES; i++) {
        loss.share += shares[i];
        loss.slope += slopes[i];
    }
    const float most_crossings = 2; /* a stage that noise passes more often is of no use */
    const float crossings = cs_noise_crossings(model->chance_samples, model->neighbours, level);
    const float unrescued = cs_exp(-CS_MIN(crossings, most_crossings));
    loss.slope += crossings < most_crossings ? loss.share * crossings * level : 0;
    loss.slope *= unrescued;
    loss.share *= unrescued;
    return loss;
}

/* The level that loses the budget, or 0 where the stage sees too little to dismiss anything. The
 * logarithm of the loss is concave, so Newton's steps come at the level from below. */
CS_INLINE float cs_level_for(cs_stage_view view, float snr, float budget) {
    const float least_match = 0.5F, least_level = 1, close_enough = 0.15F;
    const int most_steps = 12;
    if (!(view.match[0] >= least_match && view.match[1] >= least_match))
        return 0;
    cs_dismissal_model model;
    cs_dismissal_model_make(view, snr, &model);
    const float aim = logf(budget);
    float level = view.match[1] * snr - (sqrtf(-2 * aim) - 2) * model.deviation[0];
    for (int step = 0; step < most_steps && level >= least_level; step++) {
        const cs_loss loss = cs_loss_at(&model, level);
        const float miss = aim - logf(loss.share);
        const float change = CS_MIN(miss * loss.share / loss.slope, 0.5F);
        /* The slope is rough, so the last step errs low. */
        if (fabsf(miss) < close_enough)
            return level + change - fabsf(change) / 3;
        level += change;
    }
    return 0;
}

CS_INLINE float cs_threshold_for(cs_stage_view view, float snr, float budget) {
    const float level = cs_level_for(view, snr, budget);
    return level > 0 ? level * view.scale : 0;
}

#endif
