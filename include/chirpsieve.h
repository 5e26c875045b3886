/* chirpsieve as a C library: whole searches, and the matched-filter engine alone. It prints
 * nothing, opens only the files that it is told to, and needs no MPI. docs/library.md is the guide.
 */
#ifndef CHIRPSIEVE_H
#define CHIRPSIEVE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CHIRPSIEVE_OK = 0,
    CHIRPSIEVE_FAILED = 1,    /* out of memory, or a fault of the device */
    CHIRPSIEVE_BAD_INPUT = 2, /* an option, a NaN, a template; the job or plan stays usable */
    CHIRPSIEVE_STOPPED = 75   /* by the job's callback */
} chirpsieve_status;

/* Why this thread's last failed call failed, and what to do about it. */
const char *chirpsieve_error_message(void);

/* As in "1.2.3". */
const char *chirpsieve_version(void);

/* A table: arrays by name. Banks go in as tables, and results come out as tables. Names with a
 * slash belong to groups, which have their own numbers of rows. */
typedef struct chirpsieve_table chirpsieve_table;

typedef enum {
    CHIRPSIEVE_FLOAT64,
    CHIRPSIEVE_FLOAT32,
    CHIRPSIEVE_INT64,
    CHIRPSIEVE_TEXT,     /* const char * */
    CHIRPSIEVE_COMPLEX64 /* two floats, the real part first */
} chirpsieve_type;

/* NULL if memory is short. */
chirpsieve_table *chirpsieve_table_create(void);

/* NULL is ignored. */
void chirpsieve_table_destroy(chirpsieve_table *table);

/* Copies the values into a new column. */
chirpsieve_status chirpsieve_table_add(chirpsieve_table *table, const char *name,
                                       chirpsieve_type type, const void *values, int64_t count);

/* The columns' names, in order from index 0; NULL after the last. */
const char *chirpsieve_table_name(const chirpsieve_table *table, int index);

/* The values, which last as long as the table; NULL if there is no such column. `type` and `count`
 * may be NULL. */
const void *chirpsieve_table_column(const chirpsieve_table *table, const char *name,
                                    chirpsieve_type *type, int64_t *count);

/* A job: options, strain and callbacks. It can be run many times, and changed between runs. One
 * thread at a time may use it; different jobs are independent. */
typedef struct chirpsieve_job chirpsieve_job;

/* NULL if memory is short. */
chirpsieve_job *chirpsieve_job_create(void);

/* NULL is ignored. */
void chirpsieve_job_destroy(chirpsieve_job *job);

/* An option of the command, by its flag's name and as it would be typed: ("snr-threshold", "5.5").
 * NULL stands for a flag without a value. Names and values are checked when the job runs. */
chirpsieve_status chirpsieve_job_set(chirpsieve_job *job, const char *name, const char *value);

/* The options of "search", "detect" or "bank place" that a job takes. The columns are name, alias,
 * heading, help, default, value_name and type (flag, integer, real or text), which are TEXT and may
 * be empty, and is_list, is_path and is_required, which are INT64. */
chirpsieve_status chirpsieve_list_options(const char *command, chirpsieve_table **options);

/* A stretch of strain from a detector such as "H1", from a GPS time, as FLOAT64 or FLOAT32. NaN
 * marks missing data. The samples are not copied, and must stay valid while the job runs. A job
 * without any reads the files of its option strain-files. */
chirpsieve_status chirpsieve_job_add_strain(chirpsieve_job *job, const char *detector, double start,
                                            double sample_rate, chirpsieve_type type,
                                            const void *samples, int64_t count);

/* A fixed PSD for a search, copied from the FLOAT64 columns frequency and psd. A NULL detector
 * stands for all those that have none of their own. */
chirpsieve_status chirpsieve_job_add_noise(chirpsieve_job *job, const char *detector,
                                           const chirpsieve_table *noise);

/* Each line that the command would log. It may come from another thread, but one at a time. */
void chirpsieve_job_on_log(chirpsieve_job *job, void (*log)(void *context, const char *line),
                           void *context);

/* The share of the work that is done, from 0 to 1, on the calling thread. */
void chirpsieve_job_on_progress(chirpsieve_job *job, void (*progress)(void *context, double share),
                                void *context);

/* Polled often, on the calling thread. Anything but 0 ends the run with CHIRPSIEVE_STOPPED. */
void chirpsieve_job_stop_when(chirpsieve_job *job, int (*should_stop)(void *context),
                              void *context);

/* Ends the job's run with CHIRPSIEVE_STOPPED, and any later one. This alone may be called while the
 * job runs, from another thread or a signal handler. */
void chirpsieve_job_stop(chirpsieve_job *job);

/* Each call that follows makes a table, which the caller destroys; it is NULL after a failure. */

/* `chirpsieve search`, for a job with one detector. The bank has the columns of a bank file, or is
 * NULL for the option bank-file. */
chirpsieve_status chirpsieve_search(const chirpsieve_job *job, const chirpsieve_table *bank,
                                    chirpsieve_table **triggers);

/* `chirpsieve detect`, for a job with one to three detectors. No option is needed, unless the bank
 * is NULL: then it is bank-file, or is placed for the ranges among them. `population` has masses
 * and spins as a bank has, or is NULL. *candidates is as chirpsieve_read gives the output file. */
chirpsieve_status chirpsieve_detect(const chirpsieve_job *job, const chirpsieve_table *bank,
                                    const chirpsieve_table *population,
                                    chirpsieve_table **candidates);

/* The complex SNR of one template, a bank of one row, at each sample that a search of the job's one
 * detector would cover: the columns time and snr. The options are those of `detect`, with its
 * defaults; but where all of sample-rate, low-frequency-cutoff, segment-length, segment-start-pad
 * and segment-end-pad are given, the defaults are those of `search`. It runs on the CPU. */
chirpsieve_status chirpsieve_snr_series(const chirpsieve_job *job,
                                        const chirpsieve_table *template_row,
                                        chirpsieve_table **series);

/* `chirpsieve bank place`, for the ranges among the job's options. The noise is a table of
 * frequency and psd, as FLOAT64; if that is NULL, an option or the job's strain. *bank
 * has the columns of a bank file, with noise/frequency and noise/psd. */
chirpsieve_status chirpsieve_bank_place(const chirpsieve_job *job, const chirpsieve_table *noise,
                                        chirpsieve_table **bank);

/* `chirpsieve bank verify`, for signals with the columns of a bank or, with NULL, for random ones
 * from the job's ranges. The noise is as above, or else the bank's. *fits has a row for each
 * signal, with its fitting_factor and template_id. It takes no option that names a file. */
chirpsieve_status chirpsieve_bank_verify(const chirpsieve_job *job, const chirpsieve_table *bank,
                                         const chirpsieve_table *noise,
                                         const chirpsieve_table *signals, chirpsieve_table **fits);

/* An HDF5 file of triggers, candidates or templates, or a bank in text or XML. Datasets keep their
 * paths, less /candidates or the one detector's name; the rows of a matrix become NAME/0, NAME/1
 * and so on. Attributes are attributes/GROUP/NAME, but the options are options/name and
 * options/value. The job only receives the log. */
chirpsieve_status chirpsieve_read(const chirpsieve_job *job, const char *path,
                                  chirpsieve_table **contents);

/* The samples of the job's strain-files, within any gps-start-time and gps-end-time, and with NaN
 * in the gaps: H1/samples and so on, and a row of detector, start and sample_rate for each. */
chirpsieve_status chirpsieve_read_strain(const chirpsieve_job *job, chirpsieve_table **strain);

/* The filter engine: plan, execute, destroy.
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

#ifdef __cplusplus
}
#endif
#endif
