/* PSD variation (Mozzon et al., arXiv:2002.09407): the variance, second by second, of the SNR that
 * a typical template would have, over its variance under the long-term PSD. */
#ifndef CS_LIB_CONDITION_VARIATION_H
#define CS_LIB_CONDITION_VARIATION_H

#include "lib/condition/chunk.h"
#include "lib/condition/settings.h"
#include "lib/condition/workspace.h"

/* Seconds that the filter may corrupt at each end of a long segment. */
enum { CS_VARIATION_CROP = 8 };

typedef struct cs_variation cs_variation;

/* It lives in the workspace's pool. `host` is a CPU, on which the short filters are designed. */
cs_status cs_variation_create(cs_workspace *work, cs_device *host,
                              const cs_condition_settings *settings, cs_variation **variation);

/* Fills in chunk->variation from a series of whole seconds that begins at GPS second `start`. */
cs_status cs_variation_measure(cs_variation *variation, cs_time_series series, int64_t start,
                               cs_chunk *chunk);

#endif
