/* The variance of a template's SNR series, second by second. It is the chunk's PSD variation, less
 * the part that is only the scatter of that estimate: dividing by that would add noise. */
#ifndef CS_LIB_DETECT_DRIFT_H
#define CS_LIB_DETECT_DRIFT_H

#include "lib/condition/chunk.h"

/* Starts as {0}, and is reused. */
typedef struct {
    cs_pool pool;
    float *variances, *scratch;
    int64_t first_second, count;
} cs_drift;

/* Each of the chunk's values is a mean over `averaged` seconds. */
cs_status cs_drift_measure(cs_drift *drift, const cs_chunk *chunk, double averaged);

static inline float cs_drift_at(const cs_drift *drift, int64_t second) {
    return drift->count == 0
               ? 1
               : drift
                     ->variances[CS_MAX(CS_MIN(second - drift->first_second, drift->count - 1), 0)];
}

#endif
