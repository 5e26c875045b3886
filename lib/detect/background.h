/* How often noise ranks as high as a candidate. Only tallies of the events are kept. */
#ifndef CS_LIB_DETECT_BACKGROUND_H
#define CS_LIB_DETECT_BACKGROUND_H

#include "lib/detect/brief.h"
#include "lib/detect/observing.h"
#include "lib/pipeline/work_queue.h"

enum { CS_STAT_LEVELS = 8192 };

/* Levels are 1/64 apart up to a stat of 64, and wider above. */
int cs_stat_level(double stat);
double cs_stat_of_level(int level);

/* The time that was slid, and that was searched by one detector alone. */
typedef struct {
    double live_seconds, slid_seconds;
    double background_seconds; /* slid seconds x slides */
    double detectors;          /* that were slid, on average */
    double searched[CS_NETWORK_SIZE], alone[CS_NETWORK_SIZE];
} cs_exposure;

cs_status cs_exposure_measure(const cs_observing *observing, cs_exposure *exposure);

typedef struct {
    cs_exposure exposure;
    double kept_share; /* of the slid time, beside what was removed */
    float loudest;
    /* At each level or above: events in one slide, and each detector's events alone. */
    double slid[CS_STAT_LEVELS], alone[CS_NETWORK_SIZE][CS_STAT_LEVELS];
} cs_noise_tally;

/* Of all ranks' events, on every rank. Leaves out those that used a detector's data within
 * `removed`. */
cs_status cs_noise_tally_take(const cs_work_queue *queue, const cs_unit_store *events,
                              const cs_exposure *exposure, cs_intervals removed,
                              cs_noise_tally *tally);

static inline double cs_tally_seconds(const cs_noise_tally *tally) {
    return tally->exposure.background_seconds * tally->kept_share;
}

/* Background events a second at that level or above. */
double cs_tally_rate(const cs_noise_tally *tally, int level);

/* In seconds, and 0 if nothing is known. The event counts as one of the background. `counted` says
 * that the tally holds it already. */
double cs_tally_ifar(const cs_noise_tally *tally, const cs_event *event, bool counted,
                     bool *is_bound);

/* Calls `take` for each of this rank's events, in order of unit. */
cs_status cs_for_each_event(const cs_unit_store *events,
                            cs_status (*take)(void *context, const cs_event *event), void *context);

#endif
