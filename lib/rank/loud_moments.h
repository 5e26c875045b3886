/* The few loudest moments of one detector. They are left out of its noise fit, in which a signal
 * would otherwise count against itself. */
#ifndef CS_LIB_RANK_LOUD_MOMENTS_H
#define CS_LIB_RANK_LOUD_MOMENTS_H

#include <stdbool.h>
#include <stdint.h>

enum { CS_LOUD_MOMENTS = 2, CS_LOUD_SECONDS_KEPT = 4 * CS_LOUD_MOMENTS };

/* An SNR^2 that Gaussian noise seldom reaches in any of so many templates. Where two detectors
 * reach it together, there may be a signal. */
float cs_loud_power(int64_t template_count);

/* Starts as {0}. Whole seconds are ranked, so that the order of the triggers changes nothing. */
typedef struct {
    struct {
        int64_t second;
        float rank;
    } loudest[CS_LOUD_SECONDS_KEPT];
    int count;
} cs_loud_moments;

void cs_loud_moments_offer(cs_loud_moments *moments, double time, float rank);

void cs_loud_moments_join(cs_loud_moments *moments, const cs_loud_moments *others);

/* Whether a GPS time is in the same second as one of the moments, or in the next on either side. */
bool cs_loud_moments_hold(const cs_loud_moments *moments, double time);

#endif
