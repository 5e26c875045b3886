/* From a pair's series to its peaks, by the rules of cs_peak_job. */
#ifndef CS_KERNELS_CPU_FILTER_SELECT_H
#define CS_KERNELS_CPU_FILTER_SELECT_H

#include "kernels/cpu/simd.h"
#include "kernels/shared/pair_rule.h"

typedef struct {
    const cs_complex *values;
    const float *loudest; /* the largest |z|^2 of each segment */
    int segment;          /* in lags: a power of two */
} cs_series;

/* Any thread may call it. */
void CS_VARIANT(cs_select_peaks)(const cs_peak_job *job, cs_pair pair, cs_pair_rule rule,
                                 const cs_series *series, const cs_peak_list *list);

#endif
