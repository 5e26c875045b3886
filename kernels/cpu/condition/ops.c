#include "kernels/condition.h"
#include "kernels/cpu/simd.h"

const struct cs_condition_ops CS_VARIANT(cs_cpu_condition_ops) = {0};
