/* The greatest SNR^2 of any template in one detector, against time. A signal's template is nearly
 * the loudest in every detector; a glitch is louder still in some other part of the bank. */
#ifndef CS_LIB_DETECT_LOUDNESS_H
#define CS_LIB_DETECT_LOUDNESS_H

#include "lib/rank/ranking.h"
#include "lib/strain/source.h"

enum { CS_LOUDNESS_RATE = 8, CS_LOUDNESS_REACH = 2 };

/* Bins count from GPS 0. */
typedef struct {
    const float *powers;
    int64_t first_bin, count;
} cs_loudness;

static inline int64_t cs_loudness_bin(int64_t sample, int32_t sample_rate) {
    return cs_second_of(sample * CS_LOUDNESS_RATE, sample_rate);
}

static inline float cs_loudest_near(cs_loudness loudness, int64_t bin, int reach) {
    const int64_t at = bin - loudness.first_bin;
    float loudest = 0;
    for (int64_t i = CS_MAX(at - reach, 0); i <= CS_MIN(at + reach, loudness.count - 1); i++)
        loudest = CS_MAX(loudest, loudness.powers[i]);
    return loudest;
}

/* A trigger's terms, in units of the noise at its time. Power that another template finds and this
 * one misses counts as the sine-Gaussians' does, once it is more than a signal could leave. A loud
 * signal leaks into the sine-Gaussians too. */
static inline cs_rank_terms cs_terms_among_rivals(cs_rank_terms terms, float loudest) {
    const float variance = terms.psd_variation, power = terms.snr * terms.snr / variance;
    const float allowed = 16 + 0.2f * power, leaked = 1 + 0.002f * power, veto_starts = 4;
    return (cs_rank_terms){
        sqrtf(power), terms.reduced_chisq / variance,
        CS_MAX(terms.sg_chisq / variance / leaked, veto_starts * (loudest - power) / allowed), 1};
}

#endif
