/* The CPU's search kernels, as kernels/search.h describes them. */
#ifndef CS_KERNELS_CPU_SEARCH_STEPS_H
#define CS_KERNELS_CPU_SEARCH_STEPS_H

#include "kernels/cpu/simd.h"
#include "kernels/search.h"

#define cs_take_moments CS_VARIANT(cs_take_moments)
#define cs_design_filters CS_VARIANT(cs_design_filters)
#define cs_weigh CS_VARIANT(cs_weigh)
#define cs_filter_segments CS_VARIANT(cs_filter_segments)
#define cs_cut_blocks CS_VARIANT(cs_cut_blocks)
#define cs_scan_series CS_VARIANT(cs_scan_series)
#define cs_long_inverse_fft CS_VARIANT(cs_long_inverse_fft)
#define cs_find_edges CS_VARIANT(cs_find_edges)
#define cs_evaluate_point CS_VARIANT(cs_evaluate_point)
#define cs_veto_sine_gaussian CS_VARIANT(cs_veto_sine_gaussian)
#define cs_settle CS_VARIANT(cs_settle)

#include "kernels/shared/search_steps.h"

/* In place. */
cs_status cs_long_inverse_fft(cs_device *device, int32_t length, int64_t count, cs_complex *rows);

void cs_find_edges(const cs_template_table *table, const cs_segment_set *data, int32_t member,
                   int32_t *edges);

/* Fills in the point's SNR and chi-squared. */
void cs_evaluate_point(const cs_template_table *table, const cs_segment_set *data,
                       const cs_settlement *job, cs_point *point);

void cs_veto_sine_gaussian(const cs_template_table *table, const cs_segment_set *data,
                           const cs_settlement *job, cs_point *point);

#endif
