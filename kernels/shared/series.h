/* Whole SNR series: where they lie, and which of their samples are candidates. */
#ifndef CS_KERNELS_SHARED_SERIES_H
#define CS_KERNELS_SHARED_SERIES_H

#include <math.h>

#include "kernels/candidates.h"
#include "kernels/shared/valley.h"

CS_INLINE int32_t cs_correlated_entry(const cs_correlation *job, int32_t index) {
    return job->entries ? job->entries[job->first + index] : job->first + index;
}

/* `segment` counts from the job's first. */
CS_INLINE cs_complex *cs_correlation_row(const cs_correlation *job, int32_t index,
                                         int32_t segment) {
    return job->rows + ((int64_t)index * job->segment_count + segment) * job->row_length;
}

/* For a long single-precision transform. */
CS_INLINE float cs_rounding_margin(float loudest) {
    return 1e-3f + 1e-4f * loudest;
}

enum { CS_SCAN_TILES = 32 };

/* Samples scanned together: a bin, or CS_SCAN_TILES tiles where each sample is its own bin. */
CS_INLINE int32_t cs_scan_stride(const cs_series_scan *scan) {
    return scan->bin_size > 1 ? scan->bin_size : CS_SCAN_TILES * CS_VALLEY_TILE;
}

/* The least SNR of a candidate among them. */
CS_INLINE float cs_scan_floor(const cs_series_scan *scan, float loudest) {
    const float margin = cs_rounding_margin(loudest);
    return fmaxf(scan->threshold - margin, scan->bin_size > 1 ? loudest - 2 * margin : 0);
}

#endif
