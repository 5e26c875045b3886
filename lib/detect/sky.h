/* The draws over which the coherent score averages. */
#ifndef CS_LIB_DETECT_SKY_H
#define CS_LIB_DETECT_SKY_H

#include "base/pool.h"
#include "kernels/follow.h"
#include "lib/detector.h"

/* For two or three detectors, on the pool's device. Directions and orientations are drawn as often
 * as such sources are seen. *volume is the mean of (the sum of |R_k|^2)^1.5 over all sources,
 * relative to one detector's. */
cs_status cs_sky_draw(cs_pool *pool, const cs_detector *const *detectors, int count, cs_sky *sky,
                      double *volume);

#endif
