/* Conventions that the whole search shares. */
#ifndef CS_LIB_UNITS_H
#define CS_LIB_UNITS_H

#include <math.h>
#include <stdint.h>

/* Strain and templates are multiplied by 2^69, as in PyCBC, so that their squares fit a float. */
#define CS_DYNAMIC_RANGE 0x1p69

/* The one rounding rule for seconds to samples and hertz to bins: round down, but forgive a value
 * that falls short of a whole number only because it is not exact in binary. */
static inline int64_t cs_whole(double count) {
    return (int64_t)floor(count + 1e-6);
}

#endif
