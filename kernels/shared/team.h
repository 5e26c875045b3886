/* Threads that take a long loop together: a GPU's warp, or one thread alone. Every member of a team
 * makes each call, and gets its result. */
#ifndef CS_KERNELS_SHARED_TEAM_H
#define CS_KERNELS_SHARED_TEAM_H

#include <math.h>
#include <stdbool.h>

#include "base/numeric.h"

typedef struct {
    int lane, size; /* the size is 1, or a whole warp */
} cs_team;

/* The first lane whose condition holds, or else the size. It also lets each see the others' stores.
 */
CS_INLINE int cs_team_first(cs_team team, bool condition) {
#ifdef __CUDA_ARCH__
    if (team.size > 1) {
        __syncwarp();
        return __clz(__brev(__ballot_sync(~0U, condition)));
    }
#endif
    return condition ? 0 : team.size;
}

CS_INLINE float cs_team_max(cs_team team, float value) {
#ifdef __CUDA_ARCH__
    for (int distance = team.size / 2; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
#endif
    (void)team;
    return value;
}

CS_INLINE float cs_team_sum(cs_team team, float value) {
#ifdef __CUDA_ARCH__
    for (int distance = team.size / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
#endif
    (void)team;
    return value;
}

CS_INLINE int64_t cs_team_min(cs_team team, int64_t value) {
#ifdef __CUDA_ARCH__
    for (int distance = team.size / 2; distance > 0; distance /= 2) {
        const int64_t other = __shfl_xor_sync(~0U, value, distance);
        value = CS_MIN(value, other);
    }
#endif
    (void)team;
    return value;
}

#endif
