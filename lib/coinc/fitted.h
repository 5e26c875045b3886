/* --ranking fitted: the likelihood ratio of a signal over each template's measured noise. */
#ifndef CS_LIB_COINC_FITTED_H
#define CS_LIB_COINC_FITTED_H

#include "lib/coinc/candidates.h"

/* Sets the scores of prepared triggers that have their details. The bank is in order of hash. */
cs_status cs_fitted_score(cs_singles *detectors, int detector_count,
                          const cs_template_summary *bank, int64_t bank_count, int threads);

/* On the scale of a network SNR. `delays` are each trigger's slid time less the first's. */
float cs_fitted_stat(const cs_network *network, const int32_t rows[CS_MAX_DETECTORS],
                     const double delays[CS_MAX_DETECTORS]);

#endif
