/* The inputs of `bench filter` and `bench queue`, and their answers in double precision.
 *
 * Data is complex Gaussian noise. Each template is the root of an inspiral's power in Advanced
 * LIGO noise, with a random phase in each bin, for a segment sampled at 2048 Hz. */
#ifndef CS_APP_BENCH_WORKLOAD_H
#define CS_APP_BENCH_WORKLOAD_H

#include "kernels/filter.h"

#define CS_HEADLINE_SIZE "4096x512x512"
/* Against double precision, relative to the peak. */
#define CS_FILTER_TOLERANCE 1e-5

typedef struct {
    char size[48];
    int32_t length, data_count, template_count;
    int32_t band_begin, band_end; /* the bins in which templates have power */
    cs_complex *data, *templates; /* on the host */
} cs_workload;

/* A workload on a device. */
typedef struct {
    const cs_workload *workload;
    cs_filter_shape shape;
    cs_filter_templates templates;
    cs_peak_job job; /* every pair and lag, one peak a pair, no threshold */
} cs_resident_workload;

/* Reads "LENGTHxDATAxTEMPLATES" into a workload that has no arrays yet. */
cs_status cs_workload_parse(const char *size, cs_workload *workload);
cs_status cs_workload_generate(cs_workload *workload, cs_pool *pool);
cs_status cs_workload_upload(const cs_workload *workload, cs_pool *pool,
                             cs_resident_workload *resident);

/* In the layout that `chirpsieve filter` reads. */
cs_status cs_workload_save(const cs_workload *workload, const char *path);

/* Each raises *error to the largest that it finds, relative to the pair's true peak; a peak's
 * error includes its not being the loudest lag. Of many peaks, a sample is checked. A negative
 * `templ` stands for the transform of the data alone. */
cs_status cs_workload_check_series(const cs_workload *workload, int32_t row, int32_t templ,
                                   const cs_complex *series, double *error);
cs_status cs_workload_check_peaks(const cs_workload *workload, const cs_peak *peaks, int64_t count,
                                  double *error);

#endif
