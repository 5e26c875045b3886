#ifndef CS_KERNELS_CONDITION_H
#define CS_KERNELS_CONDITION_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

struct cs_condition_ops {
    int none_yet;
};

extern const struct cs_condition_ops cs_cuda_condition_ops;

#ifdef __cplusplus
}
#endif
#endif
