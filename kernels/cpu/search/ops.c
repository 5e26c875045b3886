#include "kernels/cpu/search/steps.h"

#define ENTRY(name) CS_STEP(name),

const struct cs_search_ops CS_VARIANT(cs_cpu_search_ops) = {CS_SEARCH_STEPS(ENTRY)};
