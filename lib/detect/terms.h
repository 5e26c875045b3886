/* A term is one template's likelihood ratio at one time of one slide; an event is the sum of those
 * near the best. Quiet events are common, so only the first few slides keep them: each slide has a
 * floor, and an event is weighted by how many slides would have kept it. */
#ifndef CS_LIB_DETECT_TERMS_H
#define CS_LIB_DETECT_TERMS_H

#include "lib/detect/brief.h"

typedef struct {
    cs_event event; /* its stat is the term's own */
    int32_t ring, ring_slides;
    int32_t tick; /* after sliding, in the ring's first detector */
} cs_term;

/* Starts as {0}. */
typedef struct {
    cs_pool pool;
    cs_term *items;
    int64_t count;
    cs_event *events;
    int64_t event_count;
} cs_terms;

/* The least rank of a term in slides 0 to `slides`, for so many seconds of coincident time. */
void cs_lay_floors(double seconds, int32_t slides, float *floors);

/* Makes the events. `window` is in ticks. */
cs_status cs_terms_cluster(cs_terms *terms, const float *floors, int32_t window);

#endif
