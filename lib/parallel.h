#ifndef CS_LIB_PARALLEL_H
#define CS_LIB_PARALLEL_H

#include <stdint.h>

#include "base/error.h"

/* Calls `work` for each index from 0, on several threads, and fails as the first failure did. */
cs_status cs_for_each(int64_t count, int threads, cs_status (*work)(void *context, int64_t index),
                      void *context);

#endif
