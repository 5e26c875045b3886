/* What an injection campaign shows. */
#ifndef CS_LIB_RANK_CAMPAIGN_RESULT_H
#define CS_LIB_RANK_CAMPAIGN_RESULT_H

#include "lib/coinc/candidates.h"
#include "lib/simulate/injection.h"

/* Once the result's injections have their false-alarm rates: gives them their masses and distances
 * from `injected`, which is in the same order, and measures the sensitivity. They were put in
 * `scale_factor` times as far away as it says. */
cs_status cs_campaign_conclude(cs_injections injected, double scale_factor, cs_candidates *result);

/* The point at one false alarm a month, or else the rarest; NULL if there is none. */
const cs_sensitivity_point *cs_campaign_headline(const cs_candidates *result);

#endif
