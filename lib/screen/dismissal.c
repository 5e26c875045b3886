#include "lib/screen/dismissal.h"

#include <math.h>

#include "base/random.h"

enum { SEED = 0x6a7e, HISTOGRAM_BINS = 4096 };

/* The trials reach this many standard deviations to the side where nothing is dismissed. */
static const double upper_reach = 3.5;

/* Steps of an additive sequence that fills a cube evenly: powers of the root of x^4 + x^3 = 1. */
static const double cube_steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};

static double normal_density(double x) {
    return exp(-x * x / 2) / sqrt(2 * CS_PI);
}

void cs_dismissal_draw(double snr, double rarest, cs_dismissal_trials *trials) {
    const double lower_reach = sqrt(-2 * log(rarest)) + 0.5, width = lower_reach + upper_reach;
    /* A peak is maximised over phase and time, so its density is (x / snr) N(x - snr). */
    const double reported = 0.5 + normal_density(0) / snr;
    cs_random random = cs_random_stream(SEED, 0);
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = cs_random_uniform(&random);
    trials->snr = snr;
    for (int i = 0; i < CS_TRIAL_OFFSETS; i++) {
        /* Trials crowd where dismissals do: midway between samples, and just over the threshold. */
        struct cs_offset_trials *at = &trials->at[i];
        const double from_middle = (i + 0.5) / CS_TRIAL_OFFSETS;
        const double each = 2 * from_middle / (CS_TRIAL_OFFSETS * CS_TRIALS_PER_OFFSET);
        at->offset = 1 - from_middle * from_middle;
        for (int trial = 0; trial < CS_TRIALS_PER_OFFSET; trial++) {
            for (int axis = 0; axis < 3; axis++)
                point[axis] += cube_steps[axis] - (point[axis] + cube_steps[axis] >= 1);
            const double excess = upper_reach * point[0] * point[0] * point[0];
            double weight = each * 3 * upper_reach * point[0] * point[0] * (1 + excess / snr) *
                            normal_density(excess) / reported;
            for (int side = 0; side < 2; side++) {
                at->noise[side][trial] = upper_reach - width * point[1 + side];
                weight *= width * normal_density(at->noise[side][trial]);
            }
            at->peak[trial] = snr + excess;
            at->weight[trial] = weight;
        }
    }
}

/* Stands for the band: `wing` of its power at the turns +-`turn`, and the rest at 0. These two
 * numbers reproduce the view's scallop and spread. */
typedef struct {
    double share, pull, wing, turn;
} band_model;

static band_model model_band(cs_stage_view view) {
    const double drop = fmax(1 - view.scallop, 1e-6);
    const double wing_drop = fmin(drop + view.spread / drop, 2);
    return (band_model){view.share, view.pull, drop / wing_drop, acos(1 - wing_drop)};
}

/* Of the band's series, `t` half steps from a peak of 1 in the full series. */
static double mean_at(const band_model *band, double t) {
    return band->share * (1 - band->wing + band->wing * cos(band->turn * t));
}

/* Along the signal's phase, given the full series' value at the peak and its zero slope there. */
static double covariance(const band_model *band, double s, double t) {
    return mean_at(band, s - t) - mean_at(band, s) * mean_at(band, t) -
           band->pull * band->share * band->wing * sin(band->turn * s) * sin(band->turn * t);
}

static void add_trials(const struct cs_offset_trials *at, const band_model *band, double to_bins,
                       float *histogram) {
    const double near = -at->offset, far = 2 - at->offset;
    const double deviation = sqrt(fmax(covariance(band, near, near), 1e-12));
    const double shared = covariance(band, near, far) / deviation;
    const double own = sqrt(fmax(covariance(band, far, far) - shared * shared, 0));
    const float near_terms[2] = {to_bins * mean_at(band, near), to_bins * deviation};
    const float far_terms[3] = {to_bins * mean_at(band, far), to_bins * shared, to_bins * own};
    int bins[CS_TRIALS_PER_OFFSET];
#pragma omp simd
    for (int i = 0; i < CS_TRIALS_PER_OFFSET; i++) {
        const float a = near_terms[0] * at->peak[i] + near_terms[1] * at->noise[0][i];
        const float b = far_terms[0] * at->peak[i] + far_terms[1] * at->noise[0][i] +
                        far_terms[2] * at->noise[1][i];
        const int bin = (int)(a > b ? a : b);
        bins[i] = CS_MIN(CS_MAX(bin, 0), HISTOGRAM_BINS - 1);
    }
    for (int i = 0; i < CS_TRIALS_PER_OFFSET; i++)
        histogram[bins[i]] += at->weight[i];
}

/* Power far outside the band ripples the full series quickly, so that one hump of the band's series
 * has several chances to be reported, where the trials count one. The form is that of a first-order
 * expansion; the constant covers what whole-band injections lose. */
static double extra_chances(double snr, cs_stage_view view, double level) {
    const double ripples = 1 / sqrtf(view.pull) - 1;
    return 1.5 * ripples * exp(-snr * fmax(snr - level * view.share, 0));
}

void cs_dismissal_levels(const cs_dismissal_trials *trials, cs_stage_view view, double step,
                         int count, float *levels) {
    const band_model band = model_band(view);
    const double bin_width = (trials->snr + 2 * upper_reach) / HISTOGRAM_BINS;
    float histogram[HISTOGRAM_BINS] = {0};
    for (int i = 0; i < CS_TRIAL_OFFSETS; i++)
        add_trials(&trials->at[i], &band, 1 / (bin_width * view.share * view.scallop), histogram);
    double dismissed = 0;
    for (int i = 0, bin = 0; i < count; i++) {
        for (; bin < HISTOGRAM_BINS - 1; bin++) {
            const double added =
                histogram[bin] == 0
                    ? 0
                    : histogram[bin] * (1 + extra_chances(trials->snr, view, bin * bin_width));
            if (dismissed + added > (i + 1) * step)
                break;
            dismissed += added;
        }
        levels[i] = bin * bin_width;
    }
}
