/* The probability that a candidate is a signal. Candidates are a mixture of the measured background
 * and of signals, whose number and spread in rank are learnt from the candidates themselves. */
#ifndef CS_LIB_RANK_P_ASTRO_H
#define CS_LIB_RANK_P_ASTRO_H

#include "lib/coinc/candidates.h"

/* Sets p_astro of the candidates, and of each injection as if it were one candidate more. `stat` is
 * a log likelihood ratio; the list is complete down to its last, and to one false alarm in 5
 * minutes. */
void cs_p_astro_assign(cs_candidates *result);

#endif
