#include "kernels/cuda/search/steps.cuh"

#define ENTRY(name) cs_cuda_##name,

const struct cs_search_ops cs_cuda_search_ops = {CS_SEARCH_STEPS(ENTRY)};
