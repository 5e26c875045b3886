/* The state of the CPU's filter kernel, and its loops over pairs. */
#ifndef CS_KERNELS_CPU_FILTER_KERNEL_H
#define CS_KERNELS_CPU_FILTER_KERNEL_H

#include "kernels/cpu/filter/screen.h"
#include "kernels/cpu/filter/transform.h"

typedef struct {
    int32_t row, templ;
} cs_queued_pair;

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
    cs_queued_pair *queue;
    int64_t queue_capacity;
};

/* A screened job is cut into batches of at most this many pairs, and no queue needs to be longer.
 */
enum { CS_BATCH_PAIRS = 1 << 20 };

cs_status CS_VARIANT(cs_filter_peaks)(cs_filter_kernel *kernel, const cs_peak_job *job,
                                      const cs_peak_list *list);

cs_status CS_VARIANT(cs_filter_series)(cs_filter_kernel *kernel, const cs_complex *data,
                                       int32_t data_count, int32_t first_template,
                                       int32_t template_count, cs_complex *series);

#endif
