#include "lib/detect/chunk_triggers.h"

#include <string.h>

#include "lib/rank/loud_moments.h"

static int32_t sample_rate(const cs_chunk_triggers *chunk) {
    return cs_observing_condition(chunk->observing)->sample_rate;
}

void cs_chunk_triggers_rewind(cs_chunk_triggers *chunk) {
    chunk->index = -1;
    chunk->next_unit = 0;
    chunk->loud_power = cs_loud_power(chunk->template_count);
}

static cs_status read_triggers(cs_chunk_triggers *chunk, struct cs_detector_triggers *own) {
    const cs_unit_store *store = chunk->store;
    for (int32_t slice = 0; slice < chunk->slice_count; slice++) {
        const int64_t unit = chunk->next_unit++,
                      count = cs_unit_items(store, unit, CS_PART_TRIGGERS);
        CS_TRY(CS_GROW_HOST_ARRAY(&own->pool, own->triggers, own->count + count));
        CS_TRY(store->read(store->context, unit, CS_PART_TRIGGERS, 0, count,
                           own->triggers + own->count));
        own->count += count;
    }
    return CS_OK;
}

/* A trigger that is cut still shows that something was there. */
static void measure_and_cut(cs_chunk_triggers *chunk, int detector) {
    struct cs_detector_triggers *own = &chunk->detectors[detector];
    const cs_intervals searched = chunk->observing->detectors[detector].searched;
    const int32_t rate = sample_rate(chunk);
    int64_t kept = 0;
    for (const cs_trigger *trigger = own->triggers; trigger < own->triggers + own->count;
         trigger++) {
        const float power = trigger->snr * trigger->snr / trigger->psd_variation;
        const int64_t bin = cs_loudness_bin(trigger->sample, rate) - chunk->first_bin;
        if (power >= chunk->loud_power && bin >= 0 && bin < chunk->bin_count)
            own->loudness[bin] = CS_MAX(own->loudness[bin], power);
        if (cs_intervals_find(searched, (double)trigger->sample / rate) >= 0 &&
            cs_passes_cuts(chunk->cuts, trigger))
            own->triggers[kept++] = *trigger;
    }
    own->count = kept;
}

cs_status cs_chunk_triggers_load(cs_chunk_triggers *chunk, int32_t index) {
    const cs_observing *observing = chunk->observing;
    while (++chunk->index < index)
        for (int d = 0; d < observing->count; d++)
            chunk->next_unit += cs_observes(observing, d, chunk->index) ? chunk->slice_count : 0;
    const cs_span analysed = observing->chunks[index].analysed;
    chunk->first_bin = analysed.start * CS_LOUDNESS_RATE;
    chunk->bin_count = cs_span_length(analysed) * CS_LOUDNESS_RATE;
    for (int d = 0; d < observing->count; d++) {
        struct cs_detector_triggers *own = &chunk->detectors[d];
        own->count = 0;
        CS_TRY(CS_GROW_HOST_ARRAY(&own->pool, own->loudness, chunk->bin_count));
        memset(own->loudness, 0, chunk->bin_count * sizeof *own->loudness);
        if (cs_observes(observing, d, chunk->index))
            CS_TRY(read_triggers(chunk, own));
    }
#pragma omp parallel for num_threads(CS_MIN(chunk->threads, observing->count))
    for (int d = 0; d < observing->count; d++)
        measure_and_cut(chunk, d);
    return CS_OK;
}

void cs_chunk_triggers_release(cs_chunk_triggers *chunk) {
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        cs_pool_release(&chunk->detectors[d].pool);
}

static float loudest_near(const cs_chunk_triggers *chunk, int detector, const cs_trigger *trigger,
                          int reach) {
    return cs_loudest_near(cs_chunk_loudness(chunk, detector),
                           cs_loudness_bin(trigger->sample, sample_rate(chunk)), reach);
}

cs_rank_terms cs_chunk_trigger_terms(const cs_chunk_triggers *chunk, int detector,
                                     const cs_trigger *trigger) {
    return cs_terms_among_rivals(cs_trigger_terms(trigger),
                                 loudest_near(chunk, detector, trigger, CS_LOUDNESS_REACH));
}

bool cs_chunk_trigger_may_be_signal(const cs_chunk_triggers *chunk, int detector,
                                    const cs_trigger *trigger) {
    if (loudest_near(chunk, detector, trigger, CS_LOUDNESS_REACH) == 0)
        return false;
    for (int d = 0; d < chunk->observing->count; d++)
        if (d != detector && loudest_near(chunk, d, trigger, CS_LOUDNESS_REACH) > 0)
            return true;
    return false;
}
