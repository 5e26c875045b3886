/* Conditioned data, ready to be searched: what one PyCBC job holds. All arrays are on the host. */
#ifndef CS_LIB_CONDITION_CHUNK_H
#define CS_LIB_CONDITION_CHUNK_H

#include "kernels/pool.h"

typedef struct {
    int64_t first_sample;               /* GPS time x sample rate */
    int32_t analyse_begin, analyse_end; /* samples from the segment's start that give triggers */
    int32_t psd;                        /* segments that share one are neighbours */
} cs_segment;

typedef struct {
    cs_pool pool;
    int32_t segment_count, psd_count;
    cs_segment *segments; /* in order of time */
    /* Rows of segment_samples / 2 + 1 bins, from strain times CS_DYNAMIC_RANGE, and zero below the
     * low-frequency cutoff. */
    cs_complex *spectra; /* one a segment: d / S, where d = delta_t x FFT */
    float *inverse_psds; /* one a PSD: 1 / S, after inverse spectrum truncation */
} cs_chunk;

#endif
