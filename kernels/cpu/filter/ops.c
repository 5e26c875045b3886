#include "kernels/cpu/simd.h"
#include "kernels/filter.h"

const struct cs_filter_ops CS_VARIANT(cs_cpu_filter_ops) = {0};
