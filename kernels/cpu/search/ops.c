#include "kernels/cpu/simd.h"
#include "kernels/search.h"

const struct cs_search_ops CS_VARIANT(cs_cpu_search_ops) = {0};
