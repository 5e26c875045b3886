/* A search's few loudest moments, by reweighted SNR, whatever the order that triggers come in. */
#ifndef CS_LIB_CLUSTER_HIGHLIGHTS_H
#define CS_LIB_CLUSTER_HIGHLIGHTS_H

#include "lib/search/trigger.h"

enum { CS_HIGHLIGHTS_SHOWN = 5 };

/* The best trigger of each of the best GPS seconds, best first: enough for those shown and their
 * neighbours. Starts as {0}, and can travel as bytes. */
typedef struct {
    cs_trigger triggers[3 * CS_HIGHLIGHTS_SHOWN];
    float statistics[3 * CS_HIGHLIGHTS_SHOWN];
    int32_t count;
} cs_highlights;

void cs_highlights_offer(cs_highlights *best, const cs_trigger *triggers, int64_t count,
                         int32_t sample_rate);

/* Leaves those to be shown, more than a second apart: one signal rings up many templates. */
void cs_highlights_finish(cs_highlights *best, int32_t sample_rate);

#endif
