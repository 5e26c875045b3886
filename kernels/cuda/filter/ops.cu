#include "kernels/filter.h"

const struct cs_filter_ops cs_cuda_filter_ops = {};
