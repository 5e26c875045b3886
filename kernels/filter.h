/* The filter engine's kernels: data spectra x template spectra in, peaks or series out.
 *
 * For each pair, z[lag] = gain x sum over k of data[k] conj(template[k]) exp(2 pi i k lag /
 * length). Thresholds, margins and values are all in the units of z. lib/filter/engine.h drives
 * these. */
#ifndef CS_KERNELS_FILTER_H
#define CS_KERNELS_FILTER_H

#include "base/stage_clock.h"
#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int32_t length; /* of the transform: a power of two from 256 to 2^22 */
    int32_t bins;   /* in a stored row: length, or length / 2 where the upper half is zero */
} cs_filter_shape;

/* One stage of the screen: the product's `bins` bins from the cascade's first, zero-padded to
 * `length` and transformed. Coarse sample j stands at lag j x shape.length / length, which need not
 * be whole. A pair passes if a sample within one coarse step of the job's lag window (round the
 * circle) reaches the template's threshold for the stage, or is not finite. A kernel may pass more,
 * never fewer: it allows for its own rounding. */
typedef struct {
    int32_t bins, length;
} cs_screen_stage;

enum { CS_MAX_SCREEN_STAGES = 3, CS_MAX_SCREEN_OFFERS = 12, CS_PROFILE_BANDS = 256 };

typedef struct {
    int32_t stage_count; /* 0: no screen */
    int32_t first_bin;   /* a multiple of 8; every stage's band lies inside shape.bins */
    cs_screen_stage stages[CS_MAX_SCREEN_STAGES];
} cs_cascade;

/* What a back end can run. Costs are constants, in ns a pair, so that choices repeat. */
typedef struct {
    float refine_all_ns, refine_queued_ns;
    /* If so, a later stage looks only within one first-stage step of each sample that passed the
     * first stage, and costs queued_ns for each; a pair with many such samples just passes. */
    bool zooms;
    int32_t offer_count;
    struct {
        cs_screen_stage stage;
        float first_ns, queued_ns; /* on all pairs, and on survivors; 0 where not offered */
        float rounding;            /* share by which the kernel lowers the stage's thresholds */
    } offers[CS_MAX_SCREEN_OFFERS];
} cs_screen_menu;

/* The arrays stay valid and unchanged while the templates are loaded. */
typedef struct {
    const cs_complex *spectra; /* count x shape.bins */
    const float *gains;        /* count; NULL: 1 */
    /* shape.bins: the noise's variance in each bin of the data, per real component; NULL: 1.
     * The sum of gain^2 |template|^2 noise_power is 1, so that |z| is the SNR. */
    const float *noise_power;
    /* On the host, count; NULL: 0. The variance by which z differs from the SNR that it stands for,
     * where templates are approximate; the screen's calibration allows for it. */
    const float *missing_power;
    int32_t count;
} cs_filter_templates;

typedef struct {
    int32_t data;     /* job.data_base + the data row */
    int32_t templ;    /* among all loaded templates */
    int32_t position; /* see cs_peak_job */
    float margin;
    cs_complex value;
} cs_peak;

/* Counters that jobs add to; the caller clears them. */
typedef struct {
    unsigned long long found; /* peaks, those that did not fit included */
    unsigned long long passed[CS_MAX_SCREEN_STAGES];
    unsigned long long overflowed; /* survivors that a full queue turned away, to be redone */
} cs_peak_counts;

/* Peaks are appended in any order. When counts->found exceeds capacity, the caller repeats the
 * work with more room. */
typedef struct {
    cs_peak *peaks;
    int64_t capacity;
    cs_peak_counts *counts;
} cs_peak_list;

typedef struct {
    int32_t origin, span;
    float margin;
} cs_data_placement;

typedef struct {
    int32_t shift;
    float margin;
} cs_template_placement;

/* With placements, a lag stands at position = lag + origin + shift, counts only if 0 <= position <
 * span, and margin = the data's margin x the template's. Without (both NULL), position = lag -
 * lag_begin and margin is 0. Positions are cut into bins of bin_size, from position 0.
 *
 * Where margin is 0, each bin of a pair gives its loudest lag (the first of equals) if that reaches
 * the threshold. Otherwise it gives every lag with |z| >= max(threshold - margin, loudest - 2
 * margin): all that could be the bin's true peak if each |z| were wrong by up to margin. */
typedef struct {
    const cs_complex *data; /* data_count x shape.bins */
    int32_t data_count, data_base;
    int32_t first_template, template_count;
    int32_t lag_begin, lag_end; /* within [0, shape.length] */
    int32_t bin_size;           /* at least 1; may exceed the window */
    float threshold;
    const cs_data_placement *data_placements;         /* data_count */
    const cs_template_placement *template_placements; /* of all loaded templates */
    cs_stage_clock *clock; /* may be NULL; enters CS_STAGE_EXPAND, SCREEN and REFINE */
} cs_peak_job;

typedef struct {
    int64_t queue_capacity; /* pairs; negative: the back end's choice */
} cs_filter_tuning;

typedef struct cs_filter_kernel cs_filter_kernel;

struct cs_filter_ops {
    void (*menu)(const cs_device *device, cs_filter_shape shape, cs_screen_menu *menu);
    cs_status (*create)(cs_device *device, cs_filter_shape shape, const cs_filter_tuning *tuning,
                        cs_filter_kernel **kernel);
    void (*destroy)(cs_filter_kernel *kernel);
    /* count x CS_PROFILE_BANDS sums of gain^2 |template|^2 noise_power over equal bands of
     * shape.bins (at least 256 here), the same on every run. */
    cs_status (*profile)(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                         float *band_powers);
    /* thresholds is a host array, count x stage_count; a threshold of 0 passes every pair. */
    cs_status (*load)(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                      const cs_cascade *cascade, const float *thresholds);
    /* Any number of pairs, with no wait for the device. */
    cs_status (*peaks)(cs_filter_kernel *kernel, const cs_peak_job *job, const cs_peak_list *list);
    /* series is data_count x template_count x shape.length. */
    cs_status (*series)(cs_filter_kernel *kernel, const cs_complex *data, int32_t data_count,
                        int32_t first_template, int32_t template_count, cs_complex *series);
};

extern const struct cs_filter_ops cs_cuda_filter_ops;

#ifdef __cplusplus
}
#endif
#endif
