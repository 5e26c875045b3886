/* Finds the triggers of one template that coincide, in real time or in time slides.
 *
 * For slides, the live time is joined into a ring, and slide k turns the network's j-th detector
 * by j x k steps. So every slide has the whole live time, and a pair of triggers is looked at once
 * for all slides: its difference in time says which slide, if any, brings it together. */
#ifndef CS_LIB_COINC_MATCHING_H
#define CS_LIB_COINC_MATCHING_H

#include "lib/coinc/consistency.h"
#include "lib/coinc/singles.h"

enum { CS_MAX_DETECTORS = 3 };

typedef struct {
    int count;
    const cs_singles *detectors[CS_MAX_DETECTORS];      /* prepared */
    double windows[CS_MAX_DETECTORS][CS_MAX_DETECTORS]; /* s: the furthest that two may be apart */
    /* Only for the fitted ranking; the first index is the lower. */
    const cs_consistency *consistency[CS_MAX_DETECTORS][CS_MAX_DETECTORS];
} cs_network;

typedef struct {
    double time; /* GPS, at the first detector that takes part, after its slide */
    float stat;  /* the reweighted SNRs, added in quadrature; or the fitted rank */
    int32_t rows[CS_MAX_DETECTORS]; /* into each detector's triggers, or -1 */
} cs_coincidence;

/* Slides first .. first + count - 1, from 1; or slide 0 alone, which is real time. The last must
 * leave the last detector at least a step short of a full turn. */
typedef struct {
    double step;
    int32_t first, count;
} cs_slides;

/* Adds each slide's number of pairs and triples to counts[slide - first]. */
cs_status cs_count_coincidences(const cs_network *network, cs_intervals live, cs_slides slides,
                                int64_t *counts);

/* Stores each at found[next[slide - first]++]. */
cs_status cs_find_coincidences(const cs_network *network, cs_intervals live, cs_slides slides,
                               int64_t *next, cs_coincidence *found);

/* Keeps, in order of time, those with no louder one within `window` seconds; of equals, the
 * earliest. Returns how many. */
int64_t cs_cluster_coincidences(cs_coincidence *found, int64_t count, double window);

#endif
