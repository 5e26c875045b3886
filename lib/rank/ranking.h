/* PyCBC's statistics for ranking the triggers of one detector, under its names. */
#ifndef CS_LIB_RANK_RANKING_H
#define CS_LIB_RANK_RANKING_H

#include <stdbool.h>

#include "kernels/shared/reweighted_snr.h"
#include "lib/search/trigger.h"

typedef enum {
    CS_RANK_SNR,
    CS_RANK_NEWSNR,
    CS_RANK_NEW_SNR, /* another spelling */
    CS_RANK_SGVETO,
    CS_RANK_PSDVAR,
    CS_RANK_PSDVAR_THRESHOLD,
    CS_RANK_PSDVAR_SCALED,
    CS_RANK_PSDVAR_SCALED_THRESHOLD
} cs_ranking;

#define CS_RANKING_CHOICES                                                                         \
    "snr|newsnr|new_snr|newsnr_sgveto|newsnr_sgveto_psdvar|newsnr_sgveto_psdvar_threshold|"        \
    "newsnr_sgveto_psdvar_scaled|newsnr_sgveto_psdvar_scaled_threshold"

static inline bool cs_ranking_needs_psd_variation(cs_ranking ranking) {
    return ranking >= CS_RANK_PSDVAR;
}

/* What a trigger is ranked by. A veto that was not measured is 1. */
typedef struct {
    float snr, reduced_chisq, sg_chisq, psd_variation;
} cs_rank_terms;

cs_rank_terms cs_trigger_terms(const cs_trigger *trigger);

float cs_rank(cs_ranking ranking, cs_rank_terms terms);

/* No trigger with a lower SNR reaches the statistic. */
float cs_least_snr_for(cs_ranking ranking, float statistic);

#endif
