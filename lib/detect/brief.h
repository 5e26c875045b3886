/* What a rank is sent in order to follow up one segment, and what comes of it. Both are kept as a
 * unit's bytes, and the events are in checkpoints. */
#ifndef CS_LIB_DETECT_BRIEF_H
#define CS_LIB_DETECT_BRIEF_H

#include "kernels/follow.h"
#include "lib/detect/loudness.h"
#include "lib/rank/noise_fit.h"

typedef struct {
    cs_trigger trigger; /* its psd_variation is the drift */
    int32_t detector;
    float log_prior, correction; /* its template's; cs_noise_correction of its own values */
    cs_noise_rates rates[CS_NETWORK_SIZE];
} cs_chosen_trigger;

/* The triggers follow it, in order of template; then each detector's loudness. */
typedef struct {
    int64_t trigger_count, first_bin, bin_count;
    double usual_sensitivity; /* the sum of cs_sensitivity over the detectors */
} cs_brief;

static inline size_t cs_brief_bytes(const cs_brief *brief) {
    return sizeof *brief + brief->trigger_count * sizeof(cs_chosen_trigger) +
           CS_NETWORK_SIZE * brief->bin_count * sizeof(float);
}

static inline const cs_chosen_trigger *cs_brief_triggers(const cs_brief *brief) {
    return (const cs_chosen_trigger *)(brief + 1);
}

static inline cs_loudness cs_brief_loudness(const cs_brief *brief, int detector) {
    const float *powers = (const float *)(cs_brief_triggers(brief) + brief->trigger_count);
    return (cs_loudness){powers + detector * brief->bin_count, brief->first_bin, brief->bin_count};
}

/* In proportion to a typical template's sigma^2, from every `stride`th of so many bins of 1 / S. */
static inline double cs_sensitivity_of(const float *inverse_psd, int64_t bins, int64_t stride,
                                       double delta_f) {
    const double top_frequency = 256;
    double sum = 0;
    for (int64_t k = stride; k < bins && (double)k * delta_f < top_frequency; k += stride)
        sum += inverse_psd[k] * pow((double)k * delta_f, -7.0 / 3);
    return sum * (double)stride * delta_f;
}

enum { CS_ALONE = -1 };

/* The best at its time in one slide. Slide 0 is real time; in CS_ALONE, the triggering detector's
 * data are ranked as if no other observed. */
typedef struct {
    double times[CS_NETWORK_SIZE]; /* GPS, before sliding; NaN for a detector that took no part */
    float snrs[CS_NETWORK_SIZE], reduced_chisqs[CS_NETWORK_SIZE];
    float stat, coherence, log_prior;
    float weight; /* 1 / the number of slides that would have kept it */
    int32_t templ, slide;
    int32_t detector;   /* that triggered */
    uint32_t observing; /* the set */
} cs_event;

_Static_assert(sizeof(cs_event) == 2 * sizeof(cs_trigger), "checkpoints hold events");

static inline bool cs_event_is_candidate(const cs_event *event) {
    return event->slide == (event->observing == 1U << event->detector ? CS_ALONE : 0);
}

#endif
