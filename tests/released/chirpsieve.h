/* The declarations of the public header as version 0.1.0 released it. They never change. */
#ifndef CHIRPSIEVE_H
#define CHIRPSIEVE_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CHIRPSIEVE_OK = 0,
    CHIRPSIEVE_FAILED = 1,
    CHIRPSIEVE_BAD_INPUT = 2
} chirpsieve_status;

typedef enum { CHIRPSIEVE_FULL, CHIRPSIEVE_PEAK, CHIRPSIEVE_HIERARCHICAL } chirpsieve_mode;

typedef enum {
    CHIRPSIEVE_DEVICE_AUTO,
    CHIRPSIEVE_DEVICE_CPU,
    CHIRPSIEVE_DEVICE_GPU
} chirpsieve_device;

typedef enum { CHIRPSIEVE_HOST_MEMORY, CHIRPSIEVE_DEVICE_MEMORY } chirpsieve_memory;

typedef struct {
    chirpsieve_mode mode;
    int64_t length;
    double noise_sigma;
    double snr_threshold;
    double false_dismissal;
    int64_t lag_begin, lag_end;
    int64_t bin_size;
    chirpsieve_device device;
    int gpu_index;
    int threads;
    size_t memory_limit;
} chirpsieve_options;

typedef struct {
    int64_t data_index, template_index, lag;
    float real, imag;
} chirpsieve_peak;

typedef struct chirpsieve_plan chirpsieve_plan;

chirpsieve_options chirpsieve_defaults(int64_t length);

chirpsieve_status chirpsieve_plan_create(const chirpsieve_options *options, const void *templates,
                                         int64_t template_count, chirpsieve_memory templates_in,
                                         chirpsieve_plan **plan);

chirpsieve_status chirpsieve_execute_peaks(chirpsieve_plan *plan, const void *data,
                                           int64_t data_count, chirpsieve_memory data_in,
                                           const chirpsieve_peak **peaks, int64_t *peak_count);

chirpsieve_status chirpsieve_execute_series(chirpsieve_plan *plan, const void *data,
                                            int64_t data_count, chirpsieve_memory data_in,
                                            void *series, chirpsieve_memory series_in);

void chirpsieve_plan_destroy(chirpsieve_plan *plan);

const char *chirpsieve_error_message(void);

#endif
