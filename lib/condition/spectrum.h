/* Steps in the frequency domain. Lengths are in samples, and results stay in the workspace. */
#ifndef CS_LIB_CONDITION_SPECTRUM_H
#define CS_LIB_CONDITION_SPECTRUM_H

#include "lib/condition/empty_bands.h"
#include "lib/condition/settings.h"
#include "lib/condition/workspace.h"

/* The least length from `count` up that transforms quickly. */
int64_t cs_fast_fft_length(int64_t count);

/* work->spectra: the unnormalised FFT of each row of the job, whose output is ignored. */
cs_status cs_transform_frames(cs_workspace *work, cs_frames_job frames);

typedef struct {
    int64_t length;             /* of a block's transform */
    int64_t before, after;      /* the input that an output sample depends on */
    int64_t first, count;       /* the output that is wanted */
    int64_t ramp;               /* as in cs_frames_job */
    cs_weighting_job weighting; /* without its grid and spectra */
} cs_block_filter;

/* work->filtered, by overlapping blocks. These stay in the cache and spread over threads, as one
 * long FFT would not. */
cs_status cs_filter_in_blocks(cs_workspace *work, cs_time_series series,
                              const cs_block_filter *filter);

/* Bins from one row of a spectrogram to the next. */
int64_t cs_spectrogram_pitch(int64_t length);

/* work->powers: periodograms under a Hann window, as one-sided densities. They are as many as fit,
 * and centred in the series. */
cs_status cs_spectrogram(cs_workspace *work, cs_time_series series, int64_t length, int64_t stride,
                         int64_t *rows);

/* work->psd: the spectrogram's average, of length / 2 + 1 bins, halved at DC and Nyquist. */
cs_status cs_welch(cs_workspace *work, cs_time_series series, int64_t length, int64_t stride,
                   cs_average average);

/* cs_welch, with the empty bands above `low_frequency` closed, and a copy in work->host_psd. */
cs_status cs_estimate_noise(cs_workspace *work, cs_time_series series, int64_t length,
                            int64_t stride, cs_average average, double low_frequency,
                            cs_empty_bands *empty);

typedef struct {
    int64_t length;            /* of the transforms that the result will weigh */
    int64_t first_bin;         /* the result is zero below this */
    int64_t truncation_length; /* of the whitening filter; 0 keeps it whole */
    cs_truncation truncation;
    /* What is truncated: the spectrum, where it starts (0: at first_bin), and what lies below. */
    cs_truncated_spectrum spectrum;
    int64_t first_truncated_bin;
    double fill;
    bool fill_from_first_bin;
} cs_inversion;

/* work->inverse_psd: 1 / S, where S is a PSD in the device's memory, interpolated and truncated. */
cs_status cs_invert_psd(cs_workspace *work, const float *psd, int64_t psd_bins,
                        cs_inversion inversion);

/* work->host_levels, for each `block` of the samples. */
cs_status cs_measure_levels(cs_workspace *work, const float *samples, int64_t count, int64_t block);

#endif
