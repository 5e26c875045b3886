#include "kernels/cuda/search/steps.cuh"

const struct cs_search_ops cs_cuda_search_ops = CS_SEARCH_STEPS;
