/* The kernels under strain conditioning. Each does one job on a grid of independent items; what an
 * item does is written once for both back ends, in condition_items.h. Outputs are packed rows of
 * the grid unless a job says otherwise. */
#ifndef CS_KERNELS_CONDITION_H
#define CS_KERNELS_CONDITION_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int64_t rows, columns;
} cs_grid;

enum { CS_BIQUAD_COUNT = 4 };

typedef struct {
    double b0, b1, b2, a1, a2;
} cs_biquad;

typedef struct {
    double delays[CS_BIQUAD_COUNT][2];
} cs_recursion_state;

/* A recursion's `block` and `settle` are multiples of the first. A CPU takes so many blocks at
 * once.
 */
enum { CS_RECURSION_STEP = 16, CS_RECURSION_CPU_LANES = 8 };

/* One pass of a recursive filter, in place and in two jobs. The first, `settling`, finds each
 * block's state by starting from rest `settle` samples early; the blocks then need nothing of each
 * other. The back end chooses the grid. */
typedef struct {
    cs_biquad sections[CS_BIQUAD_COUNT];
    double *series;
    cs_recursion_state *states; /* one a block */
    int64_t count, block, settle;
    bool backward, settling;
} cs_recursion_job;

/* output[i] = scale x sum of taps[j] x input[first + i x stride + j], or 0 where the taps would
 * leave the input. */
typedef struct {
    cs_grid grid;
    const double *input, *taps;
    double *output;
    int64_t count, first, stride;
    int tap_count;
    double scale;
} cs_fir_job;

typedef enum { CS_WINDOW_HANN, CS_WINDOW_KAISER } cs_window_kind;

/* A symmetric window. If `high` is not 0, it multiplies the ideal filter that passes from `low` to
 * `high`, as fractions of the Nyquist frequency. */
typedef struct {
    cs_grid grid;
    cs_window_kind kind;
    double beta, low, high;
    double *output;
} cs_window_job;

/* series += scale x addend */
typedef struct {
    cs_grid grid;
    const double *addend;
    double *series;
    double scale;
} cs_add_job;

/* Multiplies series[i] by sample `skip` + i of an inverted Tukey window. */
typedef struct {
    cs_grid grid;
    double *series;
    int64_t skip, length, taper;
} cs_notch_job;

/* Row r is the series from first + r x stride, times the window if there is one. The series is
 * zero outside [0, count), and rises linearly over `ramp` samples from each end. */
typedef struct {
    cs_grid grid;
    const double *series, *window;
    float *output;
    int64_t count, first, stride, ramp;
} cs_frames_job;

/* scale x |spectra|^2, or its square root, whose rows have `bins` bins; 0 below `first_bin` and in
 * further columns. */
typedef struct {
    cs_grid grid;
    const cs_complex *spectra;
    float *output;
    int64_t bins, first_bin;
    float scale;
    bool root;
} cs_power_job;

/* Rows of powers are padded to a multiple of this, so that a CPU can fill its vectors. */
enum { CS_AVERAGE_PADDING = 32 };

/* output[k] += scale x the mean or median of powers[k + r x pitch] over `count` values of r, and
 * half of that in the first and last bins. The back end chooses the grid. */
typedef struct {
    const float *powers;
    float *output;
    int64_t bins, count, pitch;
    bool median;
    float scale;
} cs_average_job;

/* 1 / S or its square root, where S is the PSD interpolated linearly at k x `step`; 0 where S is,
 * and in the last column. Below `first_bin`, 1 / S is `fill`, or its value at that bin. */
typedef struct {
    cs_grid grid;
    const float *psd;
    cs_complex *output;
    int64_t psd_bins, first_bin;
    double step;
    bool root, fill_from_first_bin;
    float fill;
} cs_whitener_job;

/* Scales the `length` samples of a circular impulse response about sample 0, and zeroes the rest.
 */
typedef struct {
    cs_grid grid;
    float *response;
    int64_t length;
    bool hann;
    float scale;
} cs_truncate_job;

/* Multiplies each row by scale and by one of: weights, their square roots, or a spectrum. */
typedef struct {
    cs_grid grid;
    cs_complex *spectra;
    const float *weights;
    bool roots;
    const cs_complex *response;
    float scale;
} cs_weighting_job;

typedef struct {
    float peak, mean_square;
} cs_block_level;

/* A row is `block` samples, or what is left of `count`. */
typedef struct {
    cs_grid grid;
    const float *series;
    cs_block_level *output;
    int64_t count, block;
} cs_levels_job;

struct cs_condition_ops {
    cs_status (*recursion)(cs_device *device, const cs_recursion_job *job);
    cs_status (*fir)(cs_device *device, const cs_fir_job *job);
    cs_status (*window)(cs_device *device, const cs_window_job *job);
    cs_status (*add)(cs_device *device, const cs_add_job *job);
    cs_status (*notch)(cs_device *device, const cs_notch_job *job);
    cs_status (*frames)(cs_device *device, const cs_frames_job *job);
    cs_status (*power)(cs_device *device, const cs_power_job *job);
    cs_status (*average)(cs_device *device, const cs_average_job *job);
    cs_status (*whitener)(cs_device *device, const cs_whitener_job *job);
    cs_status (*truncate)(cs_device *device, const cs_truncate_job *job);
    cs_status (*apply_weights)(cs_device *device, const cs_weighting_job *job);
    cs_status (*levels)(cs_device *device, const cs_levels_job *job);
};

extern const struct cs_condition_ops cs_cuda_condition_ops;

#ifdef __cplusplus
}
#endif
#endif
