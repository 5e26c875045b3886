#ifndef CS_KERNELS_SHARED_REWEIGHTED_SNR_H
#define CS_KERNELS_SHARED_REWEIGHTED_SNR_H

#include <math.h>

#include "base/numeric.h"

/* Chi-squared per degree of freedom; 0 where it was not computed. */
CS_INLINE float cs_reduced_chisq(float chisq, int32_t bins) {
    return bins > 1 ? chisq / (float)(2 * bins - 2) : 0;
}

/* PyCBC's "newsnr" (Babak et al., arXiv:1208.3491). */
CS_INLINE float cs_reweighted_snr(float snr, float reduced_chisq) {
    if (reduced_chisq <= 1)
        return snr;
    return snr / sqrtf(cbrtf(0.5f * (1 + reduced_chisq * reduced_chisq * reduced_chisq)));
}

#endif
