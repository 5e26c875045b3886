/* How much likelier a signal is than noise to give two detectors a certain difference of time and
 * phase and a certain ratio of amplitudes. */
#ifndef CS_LIB_COINC_CONSISTENCY_H
#define CS_LIB_COINC_CONSISTENCY_H

#include "base/pool.h"
#include "lib/detector.h"

enum { CS_DELAY_BINS = 32, CS_PHASE_BINS = 16, CS_RATIO_BINS = 12 };

typedef struct {
    double window; /* s: the furthest that two triggers may be apart */
    float log_odds[CS_DELAY_BINS * CS_PHASE_BINS * CS_RATIO_BINS];
} cs_consistency;

/* The first detector's value less, or over, the second's. An amplitude is an SNR over its sigma. */
typedef struct {
    double delay, phase, amplitude_ratio;
} cs_trigger_difference;

void cs_consistency_tabulate(const cs_detector *first, const cs_detector *second, double window,
                             cs_consistency *table);

float cs_consistency_log_odds(const cs_consistency *table, cs_trigger_difference difference);

#endif
