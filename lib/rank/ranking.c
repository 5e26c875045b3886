/* The formulae and constants are those of pycbc.events.ranking; see Nitz, arXiv:1709.08974, for
 * the sine-Gaussian term and Mozzon et al., arXiv:2002.09407, for PSD variation. */
#include "lib/rank/ranking.h"

#include "kernels/shared/reweighted_snr.h"

static float with_sine_gaussian(float snr, float reduced_chisq, float sg_chisq) {
    return cs_reweighted_snr(snr, reduced_chisq) / sqrtf(fmaxf(sg_chisq / 4, 1));
}

float cs_rank_trigger(cs_ranking ranking, const cs_trigger *trigger) {
    const float snr = trigger->snr, sg_chisq = trigger->sg_chisq;
    const float chisq = cs_reduced_chisq(trigger->chisq, trigger->chisq_bins);
    /* A very low variation comes from gating, not from quiet noise. */
    const float variation = trigger->psd_variation < 0.65f ? 1 : trigger->psd_variation;
    const float vetoed = 1;
    if (ranking == CS_RANK_PSDVAR_THRESHOLD && (chisq > 10 || variation > 10))
        return vetoed;
    if (ranking == CS_RANK_PSDVAR_SCALED_THRESHOLD && chisq > 2)
        return vetoed;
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
