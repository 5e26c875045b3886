/* The state of the CPU's filter kernel, and its loops over pairs. */
#ifndef CS_KERNELS_CPU_FILTER_KERNEL_H
#define CS_KERNELS_CPU_FILTER_KERNEL_H

#include "kernels/cpu/filter/screen.h"
#include "kernels/cpu/filter/transform.h"

/* One thread's. */
typedef struct {
    char *work;
    cs_complex *series;
    float *loudest;
    cs_screen_tile *tile;
} cs_filter_scratch;

struct cs_filter_kernel {
    cs_pool pool;
    cs_filter_templates templates;
    cs_transform transform;
    cs_screen *screen;
    cs_filter_scratch *scratch;
};

/* rows.c */
cs_status CS_VARIANT(cs_scale_rows)(cs_device *device, const cs_row_scaling *rows);
cs_status CS_VARIANT(cs_profile_templates)(cs_device *device, cs_filter_shape shape,
                                           const cs_filter_templates *templates, int32_t samples,
                                           cs_power_profile *profiles);
cs_status CS_VARIANT(cs_set_all_thresholds)(cs_device *device, const cs_threshold_job *job);

/* pairs.c */
cs_status CS_VARIANT(cs_screen_pairs)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *survivors, cs_peak_counts *counts);
cs_status CS_VARIANT(cs_refine_pairs)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *pairs, const cs_peak_list *list);
cs_status CS_VARIANT(cs_write_series)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_pair_list *pairs, cs_complex *series);

#endif
