/* One-sided noise PSDs, in strain^2 / Hz, that are given rather than measured. */
#ifndef CS_LIB_CONDITION_NOISE_CURVE_H
#define CS_LIB_CONDITION_NOISE_CURVE_H

#include "base/pool.h"

/* A formula or a table. Tables are read by io/psd_file.h. */
typedef struct {
    const char *name; /* of the model or the file */
    double (*formula)(double frequency);
    const double *frequencies, *values; /* frequencies rise; values may be zero */
    int64_t count;
} cs_noise_curve;

/* Like "aLIGOZeroDetHighPower|...", for help texts. */
extern const char cs_design_curve_names[];

/* By LALSimulation's name: one of those above, in any letter case, or one that a build with that
 * library takes from it, as a table in the pool. */
cs_status cs_design_curve(cs_pool *pool, const char *name, cs_noise_curve *curve);

/* psd[k] is the curve at k x delta_f, and zero below the bin of `low_frequency`. A table is
 * interpolated in the logarithms of both columns, and is zero next to a zero and beyond its last
 * row. One that starts above `low_frequency` is refused. */
cs_status cs_noise_curve_sample(const cs_noise_curve *curve, double low_frequency, double delta_f,
                                int64_t bins, double *psd);

#endif
