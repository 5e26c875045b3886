/* The noise to place a bank for, measured in strain. */
#ifndef CS_LIB_PLACEMENT_STRAIN_NOISE_H
#define CS_LIB_PLACEMENT_STRAIN_NOISE_H

#include "kernels/backend.h"
#include "lib/placement/space.h"
#include "lib/strain/strain.h"

typedef struct {
    cs_strain_source source;
    int32_t rate;
    cs_intervals held;         /* whole seconds */
    cs_strain_options options; /* of their conditioning, only the strain's unit is used */
    bool is_optional;          /* it is passed over if it has nothing usable, unless none has */
} cs_noise_witness;

/* The harmonic mean of the PSDs of a few pieces of each detector's strain, in the pool. */
cs_status cs_noise_of_strain(const cs_noise_witness *detectors, int count, cs_extent band,
                             int threads, cs_pool *pool, cs_noise_curve *curve);

#endif
