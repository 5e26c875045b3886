#ifndef CS_KERNELS_SEARCH_H
#define CS_KERNELS_SEARCH_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

struct cs_search_ops {
    int none_yet;
};

extern const struct cs_search_ops cs_cuda_search_ops;

#ifdef __cplusplus
}
#endif
#endif
