#ifndef CS_LIB_SEARCH_SETTINGS_H
#define CS_LIB_SEARCH_SETTINGS_H

#include <stdint.h>

#include "lib/waveform/waveform.h"

typedef enum { CS_MODE_HIERARCHICAL, CS_MODE_DIRECT } cs_search_mode;

typedef enum { CS_CLUSTER_SYMMETRIC, CS_CLUSTER_FINDCHIRP } cs_cluster_function;

typedef struct {
    double q, offset; /* quality factor; Hz above the template's peak frequency */
} cs_tile;

/* The sine-Gaussians of one region of --sgchisq-locations. */
typedef struct {
    const cs_tile *tiles;
    int32_t count;
} cs_tile_set;

typedef struct {
    cs_search_mode mode;
    int32_t sample_rate, segment_samples; /* segment_samples is a multiple of 4 */
    double low_frequency_cutoff;          /* no template starts lower */
    double snr_threshold;
    double false_dismissal;
    bool pycbc_rounding;
    bool first_version_groups; /* as a checkpoint of version 1 has them */
    int32_t cluster_samples;   /* the cluster window; 0: every sample above threshold */
    cs_cluster_function cluster_function;
    double chisq_snr_threshold; /* 0: chi-squared for every trigger */
    double sg_snr_threshold;
    const cs_tile_set *tile_sets;
    int32_t tile_set_count;
} cs_search_settings;

static inline cs_spectrum_shape cs_search_spectrum(const cs_search_settings *settings) {
    return (cs_spectrum_shape){(double)settings->sample_rate / settings->segment_samples,
                               settings->segment_samples / 2};
}

#endif
