/* Which detectors observe when, and that time cut into chunks and rings. The detectors of a chunk
 * have the same segments. A set of detectors has a bit for each. */
#ifndef CS_LIB_DETECT_OBSERVING_H
#define CS_LIB_DETECT_OBSERVING_H

#include "kernels/follow.h"
#include "lib/detector.h"
#include "lib/strain/strain.h"

enum { CS_DETECTOR_SETS = 1 << CS_NETWORK_SIZE };

typedef struct {
    /* The caller's part. */
    const cs_detector *site;
    cs_strain_options options;
    cs_strain *strain;
    const cs_strain_plan *plan;
    cs_intervals allowed;

    cs_intervals searched;
    cs_chunk_layout *chunks; /* by the network's chunks; without segments where it is absent */
} cs_observer;

typedef struct {
    /* The caller's part. */
    int count;
    cs_observer detectors[CS_NETWORK_SIZE];
    int32_t slides;
    double slide_step;

    cs_pool pool;
    cs_chunk_layout *chunks; /* each is that of one of its detectors */
    int32_t chunk_count, most_segments;
    cs_intervals by_set[CS_DETECTOR_SETS]; /* searched by exactly that set */
} cs_observing;

cs_status cs_observing_lay_out(cs_observing *observing);

static inline bool cs_observes(const cs_observing *observing, int detector, int32_t chunk) {
    return observing->detectors[detector].chunks[chunk].segment_count > 0;
}

static inline const cs_condition_settings *cs_observing_condition(const cs_observing *observing) {
    return &observing->detectors[0].options.condition;
}

static inline cs_segment cs_observing_segment(const cs_observing *observing, int32_t chunk,
                                              int32_t segment) {
    return cs_lay_out_segment(cs_observing_condition(observing), &observing->chunks[chunk],
                              segment);
}

typedef struct {
    unsigned set;
    cs_ring ring; /* one detector's has no slides */
} cs_observed_ring;

/* Starts as {0}, and is reused. */
typedef struct {
    cs_pool pool;
    cs_observed_ring *items;
    int32_t count;
} cs_rings;

/* They cover the time that the segment analyses, less vetoes. */
cs_status cs_rings_of_segment(const cs_observing *observing, const cs_segment *segment,
                              cs_rings *rings);

#endif
