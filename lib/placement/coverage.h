/* How well a bank covers a set of signals, by chirp mass. */
#ifndef CS_LIB_PLACEMENT_COVERAGE_H
#define CS_LIB_PLACEMENT_COVERAGE_H

#include "base/pool.h"

enum { CS_COVERAGE_BINS = 10 };

typedef struct {
    double mass1, mass2, spin1z, spin2z, eccentricity, chirp_mass;
    double fitting_factor;
    int64_t template_id, template_hash; /* -1 and 0 if no template comes near */
} cs_fitted_signal;

typedef struct {
    cs_fitted_signal *signals;
    int64_t count, bank_size;
    double min_match;
} cs_coverage;

typedef struct {
    char label[32]; /* the chirp masses, or "all" */
    int64_t count;
    double reaching, nearly_reaching; /* shares: the minimal match, and cs_near_match of it */
    double worst, median;
    double volume; /* the mean cube of the fitting factors: the share of detections that is kept */
} cs_coverage_row;

/* 0.95 for 0.97 */
static inline double cs_near_match(double min_match) {
    return 1 - (1 - min_match) * 5 / 3;
}

/* Equal bins of log chirp mass, and then a row for all. A bin may be empty. */
cs_status cs_coverage_table(const cs_coverage *coverage,
                            cs_coverage_row rows[CS_COVERAGE_BINS + 1]);

#endif
