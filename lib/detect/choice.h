/* Between the two passes: fits each detector's noise to its triggers, and chooses those that are
 * followed up. Every rank takes part, with the triggers of one chunk at a time. */
#ifndef CS_LIB_DETECT_CHOICE_H
#define CS_LIB_DETECT_CHOICE_H

#include "lib/detect/brief.h"
#include "lib/detect/observing.h"
#include "lib/options/detect.h"
#include "lib/pipeline/work_queue.h"

/* The caller fills in the first group, leaves the rest zero, and releases the pool. */
typedef struct {
    const cs_detect_options *options;
    const cs_observing *observing;
    const cs_bank *bank;
    const float *log_priors;
    int32_t slice_count;
    const cs_work_queue *queue;
    int threads;

    cs_pool pool;
    cs_noise_fit fits[CS_NETWORK_SIZE];
    double usual_sensitivity;
    float *least_merits; /* by chunk and detector, of the triggers that this rank chose */
    int64_t trigger_counts[CS_NETWORK_SIZE], chosen_counts[CS_NETWORK_SIZE];
} cs_choice;

static inline int cs_chooser_of_chunk(const cs_work_queue *queue, int32_t chunk) {
    return chunk % queue->count;
}

/* In `triggers`, the search's chunks are each chunk's detectors in turn, and each is with its
 * chooser. There `briefs` gets its most_segments units. */
cs_status cs_choose_triggers(cs_choice *choice, const cs_unit_store *triggers,
                             const cs_unit_store *briefs);

/* After that, and by the same standards, those within reach of these times. */
cs_status cs_choose_near(cs_choice *choice, cs_intervals times, const cs_unit_store *triggers,
                         const cs_unit_store *briefs);

#endif
