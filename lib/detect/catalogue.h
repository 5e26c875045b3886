/* From the events to candidates with false-alarm rates, and to what became of each injection. */
#ifndef CS_LIB_DETECT_CATALOGUE_H
#define CS_LIB_DETECT_CATALOGUE_H

#include "lib/coinc/candidates.h"
#include "lib/detect/observing.h"
#include "lib/options/detect.h"
#include "lib/pipeline/work_queue.h"

/* An injection is found by the best event this many seconds from it. */
#define CS_INJECTION_REACH 0.3

typedef struct {
    const cs_detect_options *options;
    const cs_observing *observing;
    const cs_bank *bank;
    const cs_work_queue *queue;
    const cs_unit_store *events;          /* this rank's */
    const cs_unit_store *injected_events; /* NULL: there were no injections */
    cs_injections injections;
} cs_catalogue_request;

/* Every rank calls it, and rank 0 gets the result. That starts as {0}; the caller releases its
 * pool, after a failure too. */
cs_status cs_catalogue_make(const cs_catalogue_request *request, cs_candidates *result);

#endif
