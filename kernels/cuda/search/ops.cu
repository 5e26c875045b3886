#include "kernels/search.h"

const struct cs_search_ops cs_cuda_search_ops = {};
