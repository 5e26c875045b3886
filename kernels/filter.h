/* The filter engine's kernels: data spectra x template spectra in, peaks or series out.
 *
 * A pair is one data row and one template. Its series is
 *
 *     z[lag] = gain x sum over k of data[k] conj(template[k]) exp(2 pi i k lag / length)
 *
 * in units of the noise's standard deviation, so that |z| is the SNR. Thresholds, margins and
 * values are in those units, and lags and positions in samples. lib/filter/engine.h drives these.
 */
#ifndef CS_KERNELS_FILTER_H
#define CS_KERNELS_FILTER_H

#include "base/stage_clock.h"
#include "kernels/backend.h"
#include "kernels/screen_view.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int32_t length; /* of the transform: a power of two from 256 to 2^22 */
    int32_t bins;   /* in a stored row: length, or length / 2 where the upper half is zero */
} cs_filter_shape;

/* One stage of the screen, whose coarse series is
 *
 *     c[j] = gain x sum over k < bins of
 *                   w[k] (data conj(template))[first_bin + k] exp(2 pi i k j / length)
 *
 * Sample j stands at lag j x shape.length / length, which need not be whole. A pair passes if a
 * sample within one coarse step of the job's lag window (round the circle) reaches the template's
 * threshold for the stage, or is not finite. A kernel may pass more, never fewer: it allows for its
 * own rounding. */
typedef struct {
    int32_t bins, length;
} cs_screen_stage;

enum { CS_MAX_SCREEN_STAGES = 3, CS_MAX_SCREEN_OFFERS = 12, CS_MOST_FOLLOWED_HITS = 16 };

typedef struct {
    int32_t stage_count; /* 0: no screen */
    int32_t first_bin;   /* a multiple of 8; every stage's band lies inside shape.bins */
    cs_screen_stage stages[CS_MAX_SCREEN_STAGES];
    float tapers[CS_MAX_SCREEN_STAGES]; /* radians a bin */
    float centre;                       /* of the tapers, in bins from the first */
} cs_cascade;

/* w[k]. A taper widens a peak, so that less of it is lost between two samples. It is constant over
 * each band of a profile, and a band that the stage holds only in part is left out. */
CS_INLINE float cs_stage_weight(cs_filter_shape shape, const cs_cascade *cascade, int stage,
                                int k) {
    const int width = CS_MAX(shape.bins / CS_PROFILE_BANDS, 1), band = k / width;
    const float turn =
        cascade->tapers[stage] * (((float)band + 0.5F) * (float)width - cascade->centre);
    return (band + 1) * width <= cascade->stages[stage].bins && fabsf(turn) < (float)CS_PI / 2
               ? cosf(turn)
               : 0;
}

/* What a back end can run. Costs are constants, in ns a pair, so that choices repeat. */
typedef struct {
    float refine_all_ns, refine_queued_ns;
    /* If so, a later stage looks only within one first-stage step of each hit, a sample that passed
     * the first stage, and costs queued_ns for each. A pair with too many hits just passes. */
    bool follows_up;
    float taper; /* the first stage's, as a share of the turn that a bin gains in half a step */
    int32_t offer_count;
    struct {
        cs_screen_stage stage;
        float first_ns, queued_ns; /* on all pairs, and on survivors; 0 where not offered */
        float rounding;            /* share by which the kernel lowers the stage's thresholds */
        /* Unless 0, the offer can only be the last stage, and after this one. It follows up that
         * one's hits, within 3/4 of its step. */
        cs_screen_stage after;
    } offers[CS_MAX_SCREEN_OFFERS];
} cs_screen_menu;

static inline bool cs_same_stage(cs_screen_stage one, cs_screen_stage other) {
    return one.bins == other.bins && one.length == other.length;
}

/* Whether the offer may come after the cascade's first `depth` stages. */
static inline bool cs_offer_fits(const cs_screen_menu *menu, int offer, const cs_cascade *cascade,
                                 int depth) {
    if (depth == 0)
        return menu->offers[offer].first_ns > 0;
    const cs_screen_stage after = menu->offers[offer].after;
    return menu->offers[offer].queued_ns > 0 &&
           (after.bins == 0 || cs_same_stage(after, cascade->stages[depth - 1]));
}

/* The arrays stay valid and unchanged while the templates are loaded. They describe the templates
 * under one or more noises, and each data row says which noise it has. */
typedef struct {
    const cs_complex *spectra; /* count x shape.bins */
    const float *gains;        /* noises x count; NULL: 1 */
    /* noises x shape.bins: the variance in each bin of the data, per real component; NULL: 1.
     * The sum of gain^2 |template|^2 noise_power is 1, so that |z| is the SNR. */
    const float *noise_power;
    /* noises x count; NULL: 0. The variance by which z differs from the SNR that it stands for,
     * where templates are approximate; the screen's thresholds allow for it. */
    const float *missing_power;
    /* count; NULL: 0. The rows that meet a template have no power below this bin, whatever
     * noise_power says. */
    const int32_t *first_bins;
    int32_t count;
    int32_t noise_count; /* 0 stands for 1 */
} cs_filter_templates;

CS_INLINE int32_t cs_noise_count(const cs_filter_templates *templates) {
    return CS_MAX(templates->noise_count, 1);
}

typedef struct {
    int32_t data;     /* the row's label; without placements, job.data_base + the row */
    int32_t templ;    /* among all loaded templates */
    int32_t position; /* see cs_peak_job */
    float margin;
    cs_complex value;
} cs_peak;

/* Counters that jobs add to; the caller clears them. */
typedef struct {
    unsigned long long found;                        /* peaks, those that did not fit included */
    unsigned long long passed[CS_MAX_SCREEN_STAGES]; /* pairs, by stage of the screen */
    unsigned long long refined;                      /* pairs, and a list's holes */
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
    int32_t noise;   /* among the loaded ones */
    int32_t label;   /* for its peaks */
    bool unscreened; /* all the row's pairs pass the screen */
} cs_data_placement;

typedef struct {
    int32_t shift;
    float margin;
} cs_template_placement;

typedef struct {
    int32_t first_row, row_count;
    int32_t first_template, template_count;
} cs_rectangle;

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
    /* On the host: the job's pairs, of which none is named twice. NULL: every row with each of the
     * templates above, which are otherwise not read. */
    const cs_rectangle *rectangles;
    int32_t rectangle_count;
    int32_t lag_begin, lag_end; /* within [0, shape.length] */
    int32_t bin_size;           /* at least 1; may exceed the window */
    /* With bins of 1 and margins: a lag may be left out if two that are sure to be louder lie
     * either side of it, no further apart than this. Findchirp's clustering has no use for such a
     * lag. */
    int32_t valley_width;
    float threshold;
    const cs_data_placement *data_placements;         /* data_count */
    const cs_template_placement *template_placements; /* noises x all loaded templates */
    cs_stage_clock *clock; /* may be NULL; enters CS_STAGE_EXPAND, SCREEN and REFINE */
} cs_peak_job;

static inline int32_t cs_rectangle_count(const cs_peak_job *job) {
    return job->rectangles ? job->rectangle_count : 1;
}

static inline cs_rectangle cs_rectangle_of(const cs_peak_job *job, int32_t index) {
    const cs_rectangle whole = {0, job->data_count, job->first_template, job->template_count};
    return job->rectangles ? job->rectangles[index] : whole;
}

static inline int64_t cs_pair_count(const cs_peak_job *job) {
    int64_t pairs = 0;
    for (int32_t i = 0; i < cs_rectangle_count(job); i++)
        pairs +=
            (int64_t)cs_rectangle_of(job, i).row_count * cs_rectangle_of(job, i).template_count;
    return pairs;
}

typedef struct __attribute__((aligned(8))) {
    int32_t row;   /* of the job's data; negative: a hole, which is passed over */
    int32_t templ; /* among all loaded templates */
} cs_pair;

/* Pairs in any order; those with the same row run fastest side by side. */
typedef struct {
    cs_pair *pairs;
    int32_t capacity;
    int32_t *count; /* how many are in use; NULL: all */
} cs_pair_list;

/* Finds the threshold at which each stage loses its budget, for each noise and template. */
typedef struct {
    cs_filter_shape shape;
    cs_filter_templates templates;
    int32_t stage_count;
    const cs_stage_probe *probes; /* stage_count */
    float snr, budgets[CS_MAX_SCREEN_STAGES];
    cs_stage_view *views; /* a GPU's scratch, one for each threshold */
    float *thresholds;    /* noises x templates x stages */
} cs_threshold_job;

/* to[row][k] = factor x from[row][k], and powers[row] = sum over k of |to[row][k]|^2. */
typedef struct {
    const cs_complex *from;
    cs_complex *to; /* may be `from` itself */
    int32_t count, length;
    float factor;
    double *powers;
} cs_row_scaling;

/* Sample `index` of `samples` evenly spaced templates. */
CS_INLINE int64_t cs_sampled_template(int64_t index, int64_t samples, int64_t templates) {
    return (2 * index + 1) * templates / (2 * samples);
}

typedef struct cs_filter_kernel cs_filter_kernel;

enum { CS_BATCH_RECTANGLES = 64 };

/* A job has at most 2^30 pairs, in at most CS_BATCH_RECTANGLES rectangles. */
struct cs_filter_ops {
    void (*menu)(const cs_device *device, cs_filter_shape shape, cs_screen_menu *menu);
    cs_status (*scale_rows)(cs_device *device, const cs_row_scaling *rows);
    /* Of `samples` evenly spaced templates with at least 256 bins, under each noise in turn; the
     * same on every run. */
    cs_status (*profile)(cs_device *device, cs_filter_shape shape,
                         const cs_filter_templates *templates, int32_t samples,
                         cs_power_profile *profiles);
    cs_status (*set_thresholds)(cs_device *device, const cs_threshold_job *job);
    cs_status (*create)(cs_device *device, cs_filter_shape shape, cs_filter_kernel **kernel);
    void (*destroy)(cs_filter_kernel *kernel);
    /* thresholds is noises x count x stage_count, and stays valid; 0 passes every pair. */
    cs_status (*load)(cs_filter_kernel *kernel, const cs_filter_templates *templates,
                      const cs_cascade *cascade, const float *thresholds);
    /* Lists the job's pairs that pass every stage, if there are any; `survivors` has room for all.
     * In a list without a count, each pair has its own place, row by row, and the others leave
     * holes. */
    cs_status (*screen)(cs_filter_kernel *kernel, const cs_peak_job *job,
                        const cs_pair_list *survivors, cs_peak_counts *counts);
    /* Finds the peaks of the listed pairs. */
    cs_status (*refine)(cs_filter_kernel *kernel, const cs_peak_job *job, const cs_pair_list *pairs,
                        const cs_peak_list *list);
    /* Writes z, shape.length values for each place in the list; where `pairs` is NULL, for each of
     * the pairs of a job without rectangles, row by row. A hole's values are undefined. */
    cs_status (*series)(cs_filter_kernel *kernel, const cs_peak_job *job, const cs_pair_list *pairs,
                        cs_complex *series);
    /* Copies the counts to mapped memory, and the peaks too if `host` has room for all. Also
     * clears `spare`, other counts on the device, which saves the next job a step. */
    cs_status (*send_peaks)(cs_device *device, const cs_peak_list *list, const cs_peak_list *host,
                            cs_peak_counts *spare);
};

extern const struct cs_filter_ops cs_cuda_filter_ops;

#ifdef __cplusplus
}
#endif
#endif
