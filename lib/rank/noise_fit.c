#include "lib/rank/noise_fit.h"

#include "lib/waveform/binary.h"

enum { RANK_BINS = 80, FIT_ROUNDS = 60, AXES = 3 };
enum { MASS_CELLS = 128, SPIN_CELLS = 10, RATIO_CELLS = 5 };

static const double bin_width = 0.125;
/* Below this, clustering bends the Gaussian part. */
static const double lowest_rank = 5;
/* In log total mass, effective spin and symmetric mass ratio; PyCBC's searches use the same. */
static const double smoothing_widths[AXES] = {0.15, 0.3, 0.08};

/* The prior is of the order of LIGO's third run: glitches ranked above 6, in a short template. */
static const double typical_glitch_rate = 2e-4, typical_slope = 2.5, short_template_mass = 100;
static const double typical_shares[CS_GLITCH_TAILS] = {0.3, 0.7};
/* Its weight, in seconds of data and in triggers of one template. */
static const double prior_seconds = 1000, prior_triggers = 0.2;
static const double least_slope = 0.5, most_slope = 3.5;

/* Half of Gaussian noise's triggers have a chi-squared that lowers their rank, most by too much. */
static const double share_not_lowered = 0.6, share_misfitting = 0.003;

typedef struct {
    int64_t by_rank[CS_GLITCH_TAILS][RANK_BINS], by_snr[RANK_BINS];
} tally;

typedef struct cs_noise_cell {
    double place[AXES]; /* the mean of its templates' */
    double templates;
    cs_noise_rates rates;
} cell;

static tally *tally_of(const cs_noise_fit *fit, const cell *at) {
    return (tally *)fit->tallies + (at - fit->cells);
}

static int step_of(double value, double least, double width, int steps) {
    return (int)fmax(0, fmin((value - least) / width, steps - 1));
}

static int32_t locate(const cs_bank *bank, int32_t row, double place[AXES]) {
    const cs_template templ = cs_bank_template(bank, row);
    const double mass = cs_total_mass(&templ);
    place[0] = log(mass);
    place[1] = (templ.mass1 * templ.spin1z + templ.mass2 * templ.spin2z) / mass;
    place[2] = cs_symmetric_ratio(&templ);
    return (step_of(place[0], -3, 0.1, MASS_CELLS) * SPIN_CELLS +
            step_of(place[1], -1, 2.0 / SPIN_CELLS, SPIN_CELLS)) *
               RATIO_CELLS +
           step_of(place[2], 0, 0.25 / RATIO_CELLS, RATIO_CELLS);
}

cs_status cs_noise_fit_start(cs_pool *pool, const cs_bank *bank, double snr_threshold,
                             cs_noise_fit *fit) {
    *fit = (cs_noise_fit){.least_rank = fmax(snr_threshold, lowest_rank)};
    int32_t numbers[MASS_CELLS * SPIN_CELLS * RATIO_CELLS] = {0}; /* from 1 */
    double place[AXES];
    CS_TRY(CS_HOST_ARRAY(pool, fit->cell_of, bank->count));
    for (int32_t i = 0; i < bank->count; i++) {
        int32_t *number = &numbers[locate(bank, i, place)];
        *number = *number ? *number : ++fit->cell_count;
        fit->cell_of[i] = (int16_t)(*number - 1);
    }
    CS_TRY(CS_HOST_ARRAY(pool, fit->cells, fit->cell_count));
    fit->tally_count = fit->cell_count * (int64_t)(sizeof(tally) / sizeof *fit->tallies);
    CS_TRY(CS_HOST_ARRAY(pool, fit->tallies, fit->tally_count));
    for (int32_t i = 0; i < bank->count; i++) {
        cell *home = &fit->cells[fit->cell_of[i]];
        locate(bank, i, place);
        home->templates++;
        for (int axis = 0; axis < AXES; axis++)
            home->place[axis] += (place[axis] - home->place[axis]) / home->templates;
    }
    return CS_OK;
}

/* As cs_rank takes it: a very low variation comes from gating. */
static double variation_of(cs_rank_terms terms) {
    return terms.psd_variation < 0.65f ? 1 : terms.psd_variation;
}

/* The reduced chi-squared that a signal of that SNR seldom exceeds. */
static double most_fitting_chisq(double snr, int32_t bins) {
    const double dof = 2 * bins - 2, missed = 0.03, deviations = 2.5;
    return 1 + missed * snr * snr / dof + deviations * sqrt(2 / dof);
}

void cs_noise_fit_add(cs_noise_fit *fit, int32_t templ, cs_rank_terms terms, int32_t bins) {
    tally *counts = tally_of(fit, &fit->cells[fit->cell_of[templ]]);
    const double variation = variation_of(terms);
    const double rank = cs_noise_rank(terms), snr = terms.snr / sqrt(variation);
    const bool misfits =
        bins > 1 && terms.reduced_chisq / variation > most_fitting_chisq(snr, bins);
    if (rank >= fit->least_rank)
        counts->by_rank[misfits ? CS_MISFITTING : CS_FITTING]
                       [step_of(rank, fit->least_rank, bin_width, RANK_BINS)]++;
    if (snr >= fit->least_rank)
        counts->by_snr[step_of(snr, fit->least_rank, bin_width, RANK_BINS)]++;
}

/* Rice's rate of peaks above an SNR, for the bandwidth that such a template has in LIGO. */
static double expected_peak_rate(const cell *at, double snr) {
    const double bandwidth = fmax(10, fmin(70, 2500 / exp(at->place[0])));
    return sqrt(2 * CS_PI) * bandwidth * snr * exp(-snr * snr / 2);
}

/* Chance would fit a small tail to Gaussian noise too, and that would cost it loud signals. So
 * there must be far too many triggers at an SNR that few templates should reach. */
static bool finds_glitches(const cs_noise_fit *fit, double seconds) {
    const double few = 2e-3, far_too_many = 10;
    double found = 0, templates = 0;
    for (const cell *at = fit->cells; at < fit->cells + fit->cell_count; at++) {
        templates += at->templates;
        for (int bin = 0; bin < RANK_BINS; bin++)
            if (expected_peak_rate(at, fit->least_rank + bin * bin_width) * seconds < few)
                found += (double)tally_of(fit, at)->by_snr[bin];
    }
    return found > far_too_many * few * templates;
}

/* The counts of an average template near the cell. */
static void smooth(const cs_noise_fit *fit, const cell *centre, int kind,
                   double counts[RANK_BINS]) {
    double templates = 0;
    for (const cell *at = fit->cells; at < fit->cells + fit->cell_count; at++) {
        double square = 0;
        for (int axis = 0; axis < AXES; axis++) {
            const double apart = (at->place[axis] - centre->place[axis]) / smoothing_widths[axis];
            square += apart * apart;
        }
        if (square > 16)
            continue;
        const double weight = exp(-square / 2);
        templates += weight * at->templates;
        for (int bin = 0; bin < RANK_BINS; bin++)
            counts[bin] += weight * (double)tally_of(fit, at)->by_rank[kind][bin];
    }
    for (int bin = 0; bin < RANK_BINS; bin++)
        counts[bin] /= templates;
}

/* Each integrates to 1 above the least rank. */
static double log_gaussian_density(double least, double snr) {
    return log(snr) - (snr * snr - least * least) / 2;
}

static double log_glitch_density(double least, double slope, double rank) {
    return log(slope) - slope * (rank - least);
}

/* Of the tail to the Gaussian part, in the bin about `rank`. The two are so alike that their values
 * at its middle would bias the fit. */
static double bin_odds(double least, double slope, double rank) {
    return sinh(slope * bin_width / 2) / slope / (sinh(rank * bin_width / 2) / rank) *
           exp(log_glitch_density(least, slope, rank) - log_gaussian_density(least, rank) +
               bin_width * bin_width / 8);
}

/* Expectation maximisation: shares each bin's count between Gaussian noise and the tail, and refits
 * them. Gaussian noise hardly ever misfits. */
static void fit_kind(const cs_noise_fit *fit, cell *at, int kind, double seconds) {
    double counts[RANK_BINS] = {0};
    smooth(fit, at, kind, counts);
    const double expected = (kind == CS_FITTING ? share_not_lowered : share_misfitting) *
                            expected_peak_rate(at, fit->least_rank);
    double gaussian = expected, glitches = fit->has_glitches ? 0.02 * expected * seconds : 0;
    double slope = typical_slope;
    for (int round = 0; round < FIT_ROUNDS; round++) {
        double in_gaussian = 0, in_tail = 0, excess = 0;
        for (int bin = 0; bin < RANK_BINS; bin++) {
            if (counts[bin] == 0)
                continue;
            const double rank = fit->least_rank + (bin + 0.5) * bin_width;
            const double odds =
                glitches / (gaussian * seconds) * bin_odds(fit->least_rank, slope, rank);
            in_gaussian += counts[bin] / (1 + odds);
            in_tail += counts[bin] * odds / (1 + odds);
            excess += counts[bin] * odds / (1 + odds) * (rank - fit->least_rank);
        }
        gaussian = (in_gaussian + prior_triggers) / (seconds + prior_triggers / expected);
        glitches = in_tail;
        slope = (in_tail + prior_triggers) / (excess + prior_triggers / typical_slope);
        slope = fmax(least_slope, fmin(slope, most_slope));
    }
    /* Clean data is also evidence for a kind of noise that has no glitches, hence the square. */
    const double doubt = prior_seconds / (prior_seconds + seconds);
    const double shortness = fmin(1, exp(at->place[0]) / short_template_mass);
    const double typical = typical_shares[kind] * typical_glitch_rate * shortness * shortness *
                           exp(-typical_slope * (fit->least_rank - 6));
    at->rates.tails[kind] = (struct cs_glitch_tail){
        (float)(glitches / (prior_seconds + seconds) + typical * doubt * doubt), (float)slope};
    if (kind == CS_FITTING)
        at->rates.gaussian_rate = (float)gaussian;
}

void cs_noise_fit_finish(cs_noise_fit *fit, double seconds) {
    fit->has_glitches = finds_glitches(fit, seconds);
    for (cell *at = fit->cells; at < fit->cells + fit->cell_count; at++) {
        at->rates.least_rank = (float)fit->least_rank;
        for (int kind = 0; kind < CS_GLITCH_TAILS; kind++)
            fit_kind(fit, at, kind, seconds);
    }
}

cs_noise_rates cs_noise_fit_rates(const cs_noise_fit *fit, int32_t templ) {
    return fit->cells[fit->cell_of[templ]].rates;
}

/* The densities of the logarithm of a reduced chi-squared, under each explanation. */
typedef struct {
    double gaussian, signal, glitches[CS_GLITCH_TAILS];
} chisq_densities;

/* A gamma distribution of that mean, with Stirling's series for its norm. */
static double gamma_density(double chisq, double mean, double dof) {
    const double shape = dof / 2, ratio = chisq / mean;
    return sqrt(shape / (2 * CS_PI)) * exp(shape * (1 + log(ratio) - ratio) - 1 / (12 * shape));
}

static chisq_densities weigh_chisq(double snr, double chisq, int32_t bins) {
    if (bins < 2 || !(chisq > 0))
        return (chisq_densities){1, 1, {1, 1}};
    /* The share of a signal's power that its template misses, and how often: the bank's gaps,
     * precession and higher modes, and a glitch nearby. */
    static const double missed[][2] = {{0.02, 0.9}, {0.1, 0.09}, {0.5, 0.01}};
    const double dof = 2 * bins - 2;
    chisq_densities at = {.gaussian = gamma_density(chisq, 1, dof)};
    for (int i = 0; i < CS_COUNT_OF(missed); i++) {
        const double mean = 1 + missed[i][0] * snr * snr / dof;
        /* That share itself varies, which widens a loud signal's distribution. */
        const double spread = 1 / dof + 0.25 * pow(1 - 1 / mean, 2);
        at.signal += missed[i][1] * gamma_density(chisq, mean, 1 / spread);
    }
    /* Some glitches fit as well as noise does; the others spread over a factor of 30. Each tail has
     * its own side of that. */
    const double like_noise = 0.2, spread = log(30), sharpness = sqrt(2 * dof);
    const double glitch =
        like_noise * at.gaussian + (1 - like_noise) / spread / (1 + pow(chisq, -sharpness));
    const double border = most_fitting_chisq(snr, bins),
                 beyond = pow(chisq / border, 2 * sharpness);
    const double fitting = fmin(like_noise + (1 - like_noise) * log(border) / spread, 0.9);
    at.glitches[CS_FITTING] = glitch / (1 + beyond) / fitting;
    at.glitches[CS_MISFITTING] = glitch / (1 + 1 / beyond) / (1 - fitting);
    return at;
}

static double log_sum(double a, double b) {
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

float cs_noise_correction_for(cs_noise_rates rates, cs_rank_terms terms, int32_t bins) {
    if (!(terms.snr > 0))
        return 0;
    const double variation = variation_of(terms), snr = terms.snr / sqrt(variation);
    const double rank = cs_noise_rank(terms), tiny = 1e-30;
    const chisq_densities chisq = weigh_chisq(snr, terms.reduced_chisq / variation, bins);
    /* Neither signals nor Gaussian noise often fail the sine-Gaussian veto. */
    const double veto = -4 * log(fmax(terms.sg_chisq / 4, 1));
    double as_noise = log(chisq.gaussian + tiny) + veto;
    for (int kind = 0; kind < CS_GLITCH_TAILS; kind++)
        as_noise = log_sum(as_noise,
                           log(share_not_lowered * rates.tails[kind].rate / rates.gaussian_rate *
                               (chisq.glitches[kind] + tiny) * rank / snr) +
                               log_glitch_density(rates.least_rank, rates.tails[kind].slope, rank) -
                               log_gaussian_density(rates.least_rank, fmax(snr, 1)));
    return (float)(log(chisq.signal + tiny) + veto - as_noise);
}
