/* cs_peak_job's valleys, found between tiles of lags. A glitch lifts thousands of a template's lags
 * over the threshold, and most lie in one. */
#ifndef CS_KERNELS_SHARED_VALLEY_H
#define CS_KERNELS_SHARED_VALLEY_H

#include <math.h>

#include "base/numeric.h"

enum { CS_VALLEY_TILE = 32, CS_MOST_VALLEY_REACH = 32 };

/* The tiles either side that may hold the louder lags; 0 where none is to be left out. */
CS_INLINE int32_t cs_valley_reach(int32_t bin_size, int32_t valley_width) {
    const int32_t reach = CS_MAX(valley_width / CS_VALLEY_TILE - 1, 0) / 2;
    return bin_size == 1 ? CS_MIN(reach, CS_MOST_VALLEY_REACH) : 0;
}

/* The least power of a peak in one of `count` tiles, from the largest that counts in each. */
CS_INLINE float cs_valley_floor(const float *powers, int32_t count, int32_t tile, int32_t reach,
                                float margin) {
    float before = 0, after = 0;
    for (int32_t other = CS_MAX(tile - reach, 0); other < tile; other++)
        before = CS_MAX(before, powers[other]);
    for (int32_t other = CS_MIN(tile + reach, count - 1); other > tile; other--)
        after = CS_MAX(after, powers[other]);
    const float floor = CS_MAX(sqrtf(CS_MIN(before, after)) - 2 * margin, 0);
    return floor * floor;
}

#endif
