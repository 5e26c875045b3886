#include "kernels/condition.h"

const struct cs_condition_ops cs_cuda_condition_ops = {};
