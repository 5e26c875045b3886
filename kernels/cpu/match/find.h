#ifndef CS_KERNELS_CPU_MATCH_FIND_H
#define CS_KERNELS_CPU_MATCH_FIND_H

#include "kernels/cpu/simd.h"
#include "kernels/match.h"

cs_status CS_VARIANT(cs_find_matches)(cs_device *device, const cs_match_job *job);

#endif
