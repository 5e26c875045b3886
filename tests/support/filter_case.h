/* Random inputs for the filter kernels, and their answers in double precision. */
#ifndef CS_TESTS_SUPPORT_FILTER_CASE_H
#define CS_TESTS_SUPPORT_FILTER_CASE_H

#include <complex.h>

#include "lib/filter/engine.h"
#include "tests/support/harness.h"

typedef struct {
    cs_filter_shape shape;
    int data_count, template_count;
    /* As in the search: flat templates with gains, in noise that falls steeply. Otherwise the
     * templates fall and have unit norm, and the noise is white. */
    bool coloured;
    bool placed;
} filter_layout;

/* Tests may change the host arrays before filter_case_load. */
typedef struct {
    filter_layout layout;
    cs_pool pool;
    char label[200]; /* for messages */
    cs_complex *data, *spectra;
    float *gains, *noise_power;
    cs_data_placement *data_placements;
    cs_template_placement *template_placements;
    cs_filter_kernel *kernel;
    cs_engine *engine;             /* if set, it runs the job in the kernel's stead */
    bool holes;                    /* the survivors keep their own places in the list */
    cs_filter_templates templates; /* on the device */
    cs_peak_job job;               /* on the device: every pair and lag, one bin, threshold 0 */
} filter_case;

typedef struct {
    cs_peak *peaks; /* sorted by data, template and position */
    int64_t count;
    cs_peak_counts counts;
} filter_result;

void filter_case_open(filter_case *c, cs_device *device, filter_layout layout);
void filter_case_close(filter_case *c);

/* Adds a signal that matches the template, at any real lag. */
void filter_case_inject(filter_case *c, int row, int templ, double lag, double snr);

/* Uploads the arrays and loads a new kernel. A NULL cascade means no screen. */
void filter_case_load(filter_case *c, const cs_cascade *cascade, const float *thresholds);

/* The series of one stage of a cascade; without a cascade, the pair's full series. */
void filter_case_reference(const filter_case *c, int row, int templ, const cs_cascade *cascade,
                           int index, double complex *series);

/* Runs c->job with room for `capacity` peaks, and checks the guard words round them. */
filter_result filter_case_run(filter_case *c, int64_t capacity);

/* Each pair of c->job has just the peaks that it should; if `screened`, it may also have none. */
void filter_case_check(filter_case *c, const filter_result *result, bool screened);

#endif
