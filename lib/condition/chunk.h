/* Conditioned data, ready to be searched: what one PyCBC job holds. The spectra stay on the device
 * of the chunk's pool, if that has one. All else is on the host. */
#ifndef CS_LIB_CONDITION_CHUNK_H
#define CS_LIB_CONDITION_CHUNK_H

#include "base/pool.h"

typedef struct {
    int64_t start, end; /* whole GPS seconds */
} cs_span;

typedef struct {
    int64_t first_sample;               /* GPS time x sample rate */
    int32_t analyse_begin, analyse_end; /* samples from the segment's start that give triggers */
    int32_t psd;                        /* segments that share one are neighbours */
} cs_segment;

/* Strain is zero within `width` seconds of the GPS time, and comes back over `taper` seconds. */
typedef struct {
    double time, width, taper;
} cs_strain_gate;

typedef struct {
    double *values; /* one a second; none unless PSD variation is on */
    int64_t count;
    double first_time; /* GPS */
} cs_variation_series;

typedef struct {
    cs_pool pool;
    int32_t segment_count, psd_count;
    cs_segment *segments; /* in order of time */
    /* Rows of segment_samples / 2 + 1 bins, from strain times CS_DYNAMIC_RANGE, and zero below the
     * low-frequency cutoff. */
    cs_complex *spectra; /* one a segment: d / S, where d = delta_t x FFT */
    float *inverse_psds; /* one a PSD: 1 / S, after inverse spectrum truncation */

    int32_t sample_rate;
    cs_span analysed;
    /* Neighbouring chunks overlap, but each of their gates is listed by only one of them. */
    cs_strain_gate *auto_gates;
    int32_t auto_gate_count;
    cs_variation_series variation;
} cs_chunk;

/* PSD variation at a trigger's sample (GPS time x sample rate); 1 where it was not measured. */
float cs_chunk_psd_variation(const cs_chunk *chunk, int64_t sample);

/* Ways in for injections. Either function may be NULL; both run on the conditioning thread. */
typedef struct {
    /* Adds signals, as plain strain, to `count` zeros that start at GPS second `start`. As in
     * PyCBC, they join the data after it is first high-passed and resampled. */
    cs_status (*add_signals)(void *context, int64_t start, int32_t sample_rate, int64_t count,
                             double *strain);
    /* False drops the segment. It may also narrow the samples that give triggers. */
    bool (*keep_segment)(void *context, int32_t sample_rate, cs_segment *segment);
    void *context;
} cs_chunk_hooks;

#endif
