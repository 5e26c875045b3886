/* What the CPU's filter kernels share. */
#ifndef CS_KERNELS_CPU_FILTER_KERNEL_H
#define CS_KERNELS_CPU_FILTER_KERNEL_H

#include "kernels/cpu/simd.h"
#include "kernels/filter.h"

struct cs_filter_kernel {
    cs_pool pool;
    cs_filter_shape shape;
    cs_filter_templates templates;
    cs_complex *scratch; /* for each thread, two rows of shape.length */
};

/* Appends the peaks that a pair's series holds. Any thread may call it. */
void CS_VARIANT(cs_select_peaks)(const cs_peak_job *job, int32_t row, int32_t templ,
                                 const cs_complex *series, const cs_peak_list *list);

#endif
