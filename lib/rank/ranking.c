/* The formulae and constants are those of pycbc.events.ranking; see Nitz, arXiv:1709.08974, for
 * the sine-Gaussian term and Mozzon et al., arXiv:2002.09407, for PSD variation. */
#include "lib/rank/ranking.h"

/* A very low variation comes from gating, not from quiet noise. */
static const float LEAST_VARIATION = 0.65f;
static const float VETOED = 1;

static float with_sine_gaussian(float snr, float reduced_chisq, float sg_chisq) {
    return cs_reweighted_snr(snr, reduced_chisq) / sqrtf(fmaxf(sg_chisq / 4, 1));
}

cs_rank_terms cs_trigger_terms(const cs_trigger *trigger) {
    return (cs_rank_terms){trigger->snr, cs_reduced_chisq(trigger->chisq, trigger->chisq_bins),
                           trigger->sg_chisq, trigger->psd_variation};
}

float cs_rank(cs_ranking ranking, cs_rank_terms terms) {
    const float snr = terms.snr, chisq = terms.reduced_chisq, sg_chisq = terms.sg_chisq;
    const float variation = terms.psd_variation < LEAST_VARIATION ? 1 : terms.psd_variation;
    if (ranking == CS_RANK_PSDVAR_THRESHOLD && (chisq > 10 || variation > 10))
        return VETOED;
    if (ranking == CS_RANK_PSDVAR_SCALED_THRESHOLD && chisq > 2)
        return VETOED;
    switch (ranking) {
    case CS_RANK_SNR:
        return snr;
    case CS_RANK_NEWSNR:
    case CS_RANK_NEW_SNR:
        return cs_reweighted_snr(snr, chisq);
    case CS_RANK_SGVETO:
        return with_sine_gaussian(snr, chisq, sg_chisq);
    case CS_RANK_PSDVAR:
    case CS_RANK_PSDVAR_THRESHOLD:
        return with_sine_gaussian(snr / sqrtf(variation), chisq / variation, sg_chisq);
    default:
        return with_sine_gaussian(snr, chisq, sg_chisq) / powf(variation, 0.33f);
    }
}

float cs_least_snr_for(cs_ranking ranking, float statistic) {
    if (!cs_ranking_needs_psd_variation(ranking))
        return statistic;
    return statistic > VETOED ? statistic * sqrtf(LEAST_VARIATION) : 0;
}
