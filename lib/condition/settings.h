/* How strain is conditioned. The fields are pycbc_inspiral's options, in seconds and hertz, and 0
 * where an option is not given. Defaults, which the caller sets, are in brackets. */
#ifndef CS_LIB_CONDITION_SETTINGS_H
#define CS_LIB_CONDITION_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef enum { CS_AVERAGE_MEDIAN, CS_AVERAGE_MEAN, CS_AVERAGE_MEDIAN_MEAN } cs_average;
typedef enum { CS_TRUNCATE_HARD, CS_TRUNCATE_HANN } cs_truncation;
typedef enum { CS_TRUNCATE_INVERSE_ASD, CS_TRUNCATE_INVERSE_PSD } cs_truncated_spectrum;
typedef enum { CS_GATING_TAPER, CS_GATING_HARD } cs_gating_method;

#define CS_AVERAGE_CHOICES "median|mean|median-mean"
#define CS_TRUNCATION_CHOICES "hard|hann"
#define CS_TRUNCATED_SPECTRUM_CHOICES "invasd|invpsd"
#define CS_GATING_CHOICES "taper|hard"

typedef struct {
    int sample_rate;
    double low_frequency_cutoff;
    double strain_high_pass, strain_low_pass;
    double normalize_strain;
    int pad_data; /* [8] */
    int taper_data;

    int segment_length, segment_start_pad, segment_end_pad;
    int64_t trig_start_time, trig_end_time;
    bool allow_zero_padding;
    int chunk_length; /* [4096] */

    cs_average psd_estimation; /* [median]; PSD variation uses it too */
    double psd_segment_length, psd_segment_stride;
    int psd_num_segments;
    double psd_inverse_length;
    cs_truncation invpsd_trunc_method; /* [hard] */
    cs_truncated_spectrum invpsd_trunc_which_spectrum;
    double psd_low_frequency_cutoff;
    /* The inverse PSD below that before it is truncated: a value, or the one at the cutoff. */
    double invpsd_fill;
    bool invpsd_fill_from_cutoff;
    bool psd_without_injections; /* estimate PSDs from the strain as it was read */

    cs_gating_method gating_method; /* [taper] */
    double autogating_threshold;
    int autogating_max_iterations;             /* [1] */
    double autogating_cluster;                 /* [5] */
    double autogating_width, autogating_taper; /* [0.25] each */
    double autogating_pad;                     /* [16] */

    /* All or none. */
    double psdvar_segment, psdvar_short_segment, psdvar_long_segment;
    double psdvar_psd_duration, psdvar_psd_stride;
    double psdvar_low_freq, psdvar_high_freq;
} cs_condition_settings;

/* Real strain stays below 1e-16. Past this, its periodograms overflow a float. */
#define CS_LARGEST_STRAIN 1e-8

/* What raw samples are divided by. */
static inline double cs_strain_unit(const cs_condition_settings *settings) {
    return settings->normalize_strain != 0 ? settings->normalize_strain : 1;
}

static inline double cs_psd_cutoff(const cs_condition_settings *settings) {
    return settings->psd_low_frequency_cutoff > 0 ? settings->psd_low_frequency_cutoff
                                                  : settings->low_frequency_cutoff;
}

/* Checks each value and how they fit together. Without `estimates_psd`, a PSD is supplied. */
cs_status cs_condition_settings_check(const cs_condition_settings *settings, bool estimates_psd);

#endif
