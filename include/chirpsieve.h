/* chirpsieve's matched-filter engine as a C library: plan, execute, destroy.
 *
 * Spectra are rows of `length` complex floats (real part first; float complex, numpy's complex64
 * or cufftComplex), packed, aligned to 8 bytes, in FFT order. For each data row and template,
 *
 *     z[lag] = sum over k of data[k] conj(template[k]) exp(2 pi i k lag / length).
 *
 * Each template has unit norm: the sum of |template[k]|^2 is 1. The data's noise has a variance of
 * noise_sigma^2 in each real and each imaginary part, so |z| / noise_sigma is the SNR.
 *
 * Every call returns when its work is done, and the same call gives the same result on every run.
 * One thread at a time may use a plan; different plans are independent. */
#ifndef CHIRPSIEVE_H
#define CHIRPSIEVE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CHIRPSIEVE_OK = 0,
    CHIRPSIEVE_FAILED = 1,   /* out of memory, or a fault of the device */
    CHIRPSIEVE_BAD_INPUT = 2 /* an option, a NaN, a template's norm; the plan stays usable */
} chirpsieve_status;

typedef enum {
    CHIRPSIEVE_FULL,        /* every lag of every pair */
    CHIRPSIEVE_PEAK,        /* the loudest lags that reach the threshold */
    CHIRPSIEVE_HIERARCHICAL /* the same, skipping pairs that a cheap screen finds quiet */
} chirpsieve_mode;

typedef enum {
    CHIRPSIEVE_DEVICE_AUTO, /* a GPU if there is one */
    CHIRPSIEVE_DEVICE_CPU,
    CHIRPSIEVE_DEVICE_GPU
} chirpsieve_device;

/* Where a buffer lives. Device memory is the plan's GPU's, as from cudaMalloc, with no work still
 * pending on it; for a plan on the CPU the two are the same. */
typedef enum { CHIRPSIEVE_HOST_MEMORY, CHIRPSIEVE_DEVICE_MEMORY } chirpsieve_memory;

/* Start from chirpsieve_defaults(). */
typedef struct {
    chirpsieve_mode mode; /* default: hierarchical */
    int64_t length;       /* a power of two from 256 to 2^22 */
    double noise_sigma;   /* from 1e-30 to 1e30; default 1 */
    double snr_threshold; /* default 5.5; 0 gives a peak for every pair */
    /* The share that the screen may lose of the signals at the threshold's SNR that peak mode
     * reports, in Gaussian noise. It holds for each template. Default 1e-3; 0: no screen. */
    double false_dismissal;
    /* Peaks are sought at lag_begin <= lag < lag_end; a lag_end of 0 stands for `length`. */
    int64_t lag_begin, lag_end;
    int64_t bin_size; /* one peak for each so many lags from lag_begin; 0: one for the window */
    chirpsieve_device device;
    int gpu_index;       /* among the visible GPUs, wrapping round */
    int threads;         /* 0: every core */
    size_t memory_limit; /* bytes of device memory; 0: what is free. Larger jobs run in batches. */
} chirpsieve_options;

typedef struct {
    int64_t data_index, template_index, lag;
    float real, imag; /* z[lag] */
} chirpsieve_peak;

typedef struct chirpsieve_plan chirpsieve_plan;

chirpsieve_options chirpsieve_defaults(int64_t length);

/* Checks the templates and calibrates the screen. The templates must stay valid and unchanged until
 * the plan is destroyed, because a set larger than one batch is read again in each execution.
 * After a failure *plan is NULL. */
chirpsieve_status chirpsieve_plan_create(const chirpsieve_options *options, const void *templates,
                                         int64_t template_count, chirpsieve_memory templates_in,
                                         chirpsieve_plan **plan);

/* For peak and hierarchical plans. The peaks are on the host, sorted by data, template and lag;
 * the plan owns them, until its next execution. There is no limit on their number. */
chirpsieve_status chirpsieve_execute_peaks(chirpsieve_plan *plan, const void *data,
                                           int64_t data_count, chirpsieve_memory data_in,
                                           const chirpsieve_peak **peaks, int64_t *peak_count);

/* For full plans. `series` has room for data_count x template_count x length complex floats. */
chirpsieve_status chirpsieve_execute_series(chirpsieve_plan *plan, const void *data,
                                            int64_t data_count, chirpsieve_memory data_in,
                                            void *series, chirpsieve_memory series_in);

/* NULL is ignored. */
void chirpsieve_plan_destroy(chirpsieve_plan *plan);

/* Why this thread's last failed call failed, and what to do about it. */
const char *chirpsieve_error_message(void);

#ifdef __cplusplus
}
#endif
#endif
