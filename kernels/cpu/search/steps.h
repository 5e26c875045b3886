/* The CPU's search kernels, as kernels/search.h describes them. Each is defined as CS_STEP(name).
 */
#ifndef CS_KERNELS_CPU_SEARCH_STEPS_H
#define CS_KERNELS_CPU_SEARCH_STEPS_H

#include "kernels/cpu/simd.h"
#include "kernels/search.h"

#define CS_STEP(name) CS_VARIANT(cs_cpu_##name)
#define CS_DECLARE_CPU_STEP(name) cs_##name##_step CS_STEP(name);

CS_SEARCH_STEPS(CS_DECLARE_CPU_STEP)

/* In place. */
cs_status CS_STEP(long_inverse_fft)(cs_device *device, int32_t length, int64_t count,
                                    cs_complex *rows);

#endif
