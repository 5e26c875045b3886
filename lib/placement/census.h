/* An estimate of a bank's size and of where its templates lie, from the metric at a few points. */
#ifndef CS_LIB_PLACEMENT_CENSUS_H
#define CS_LIB_PLACEMENT_CENSUS_H

#include "lib/placement/family.h"

enum { CS_CENSUS_BINS = 48 };

typedef struct {
    double counts[CS_CENSUS_BINS]; /* in equal parts of CS_AXIS_CHIRP_MASS */
    double total;
    double sections[CS_CENSUS_BINS]; /* the size of a bank for one chirp mass in each */
} cs_census;

cs_status cs_census_take(const cs_family *family, double min_match, int threads, cs_census *census);

#endif
