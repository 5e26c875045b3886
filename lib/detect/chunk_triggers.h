/* One chunk's triggers in the searched time, of all its detectors, with their loudness. */
#ifndef CS_LIB_DETECT_CHUNK_TRIGGERS_H
#define CS_LIB_DETECT_CHUNK_TRIGGERS_H

#include "lib/cluster/cuts.h"
#include "lib/detect/loudness.h"
#include "lib/detect/observing.h"
#include "lib/pipeline/unit_store.h"

/* The caller fills in the first group, and leaves the rest zero. */
typedef struct {
    const cs_observing *observing;
    const cs_unit_store *store; /* each chunk's detectors in turn, x slices */
    int32_t slice_count, template_count;
    const cs_trigger_cuts *cuts;
    int threads;

    int32_t index;
    int64_t next_unit, first_bin, bin_count;
    float loud_power; /* Gaussian noise seldom reaches it in any template */
    struct cs_detector_triggers {
        cs_pool pool;
        cs_trigger *triggers;
        int64_t count;
        float *loudness;
    } detectors[CS_NETWORK_SIZE];
} cs_chunk_triggers;

void cs_chunk_triggers_rewind(cs_chunk_triggers *chunk);
/* In rising order of index. */
cs_status cs_chunk_triggers_load(cs_chunk_triggers *chunk, int32_t index);
void cs_chunk_triggers_release(cs_chunk_triggers *chunk);

static inline cs_loudness cs_chunk_loudness(const cs_chunk_triggers *chunk, int detector) {
    return (cs_loudness){chunk->detectors[detector].loudness, chunk->first_bin, chunk->bin_count};
}

cs_rank_terms cs_chunk_trigger_terms(const cs_chunk_triggers *chunk, int detector,
                                     const cs_trigger *trigger);

/* Whether its detector and another were both loud then. */
bool cs_chunk_trigger_may_be_signal(const cs_chunk_triggers *chunk, int detector,
                                    const cs_trigger *trigger);

#endif
