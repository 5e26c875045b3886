/* How often one detector's noise gives each template a trigger: Gaussian noise, plus two tails of
 * glitches that are exponential in reweighted SNR. All are fitted to tallies, smoothed over
 * neighbouring templates, and tend to typical values where there is little to fit.
 *
 *     CS_TRY(cs_noise_fit_start(pool, bank, snr_threshold, &fit));
 *     cs_noise_fit_add(&fit, row, terms, chisq_bins);  // each trigger, except near loud moments
 *     cs_noise_fit_finish(&fit, seconds);
 *     rank += cs_noise_correction(&fit, row, terms, chisq_bins); */
#ifndef CS_LIB_RANK_NOISE_FIT_H
#define CS_LIB_RANK_NOISE_FIT_H

#include "lib/bank/templates.h"
#include "lib/rank/ranking.h"

/* A glitch's chi-squared is one that a signal could have, or not. Loud glitches give a long
 * template high ranks of the second kind alone, which must not count against its signals. */
enum { CS_FITTING, CS_MISFITTING, CS_GLITCH_TAILS };

/* For one template. Rates are of triggers a second, ranked above least_rank. */
typedef struct {
    float gaussian_rate;
    struct cs_glitch_tail {
        float rate;
        float slope; /* e-folds for each unit of rank */
    } tails[CS_GLITCH_TAILS];
    float least_rank;
} cs_noise_rates;

typedef struct {
    double least_rank;
    int16_t *cell_of; /* by template */
    struct cs_noise_cell *cells;
    int32_t cell_count;
    int64_t *tallies, tally_count; /* those of fits to different triggers add up */
    bool has_glitches;             /* more loud triggers than Gaussian noise gives */
} cs_noise_fit;

/* Only the templates' masses and spins are read. */
cs_status cs_noise_fit_start(cs_pool *pool, const cs_bank *bank, double snr_threshold,
                             cs_noise_fit *fit);

/* The tallies are whole numbers, so the order of the triggers changes nothing. */
void cs_noise_fit_add(cs_noise_fit *fit, int32_t templ, cs_rank_terms terms, int32_t bins);

void cs_noise_fit_finish(cs_noise_fit *fit, double seconds);

cs_noise_rates cs_noise_fit_rates(const cs_noise_fit *fit, int32_t templ);

/* What to add to the log likelihood ratio of a signal over Gaussian noise, in which the SNR is
 * divided by the root of the PSD variation. It is near 0 for a trigger that Gaussian noise explains
 * better than a glitch does. The SNR may be below the threshold; without a chi-squared, `bins` is
 * 0. */
float cs_noise_correction_for(cs_noise_rates rates, cs_rank_terms terms, int32_t bins);

static inline float cs_noise_correction(const cs_noise_fit *fit, int32_t templ, cs_rank_terms terms,
                                        int32_t bins) {
    return cs_noise_correction_for(cs_noise_fit_rates(fit, templ), terms, bins);
}

/* The rank that the fit is made in. */
static inline float cs_noise_rank(cs_rank_terms terms) {
    return cs_rank(CS_RANK_PSDVAR, terms);
}

#endif
