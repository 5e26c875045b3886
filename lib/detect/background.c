#include "lib/detect/background.h"

#include <string.h>

enum { LEVELS_A_UNIT = 64, LOWEST_STAT = -32, EVEN_UP_TO = 64, LEVELS_AN_E_FOLD = 256 };
enum { EVEN_LEVELS = (EVEN_UP_TO - LOWEST_STAT) * LEVELS_A_UNIT, EVENTS_AT_ONCE = 512 };

int cs_stat_level(double stat) {
    const double level = stat < EVEN_UP_TO
                             ? (stat - LOWEST_STAT) * LEVELS_A_UNIT
                             : EVEN_LEVELS + log(stat / EVEN_UP_TO) * LEVELS_AN_E_FOLD;
    return (int)fmin(fmax(level, 0), CS_STAT_LEVELS - 1);
}

double cs_stat_of_level(int level) {
    return level <= EVEN_LEVELS
               ? LOWEST_STAT + (double)level / LEVELS_A_UNIT
               : EVEN_UP_TO * exp((double)(level - EVEN_LEVELS) / LEVELS_AN_E_FOLD);
}

static cs_status add_rings(const cs_observing *observing, cs_rings *rings, cs_exposure *exposure) {
    for (int32_t chunk = 0; chunk < observing->chunk_count; chunk++)
        for (int32_t index = 0; index < observing->chunks[chunk].segment_count; index++) {
            const cs_segment segment = cs_observing_segment(observing, chunk, index);
            CS_TRY(cs_rings_of_segment(observing, &segment, rings));
            for (const cs_observed_ring *at = rings->items; at < rings->items + rings->count;
                 at++) {
                const double seconds =
                    at->ring.slides > 0 ? (double)at->ring.length / CS_TICK_RATE : 0;
                exposure->slid_seconds += seconds;
                exposure->background_seconds += seconds * at->ring.slides;
                exposure->detectors += seconds * __builtin_popcount(at->set);
            }
        }
    exposure->detectors /= fmax(exposure->slid_seconds, 1e-9);
    return CS_OK;
}

cs_status cs_exposure_measure(const cs_observing *observing, cs_exposure *exposure) {
    *exposure = (cs_exposure){0};
    for (unsigned set = 1; set < CS_DETECTOR_SETS; set++)
        exposure->live_seconds += cs_intervals_seconds(observing->by_set[set]);
    for (int d = 0; d < observing->count; d++) {
        exposure->searched[d] = cs_intervals_seconds(observing->detectors[d].searched);
        exposure->alone[d] = cs_intervals_seconds(observing->by_set[1U << d]);
    }
    cs_rings rings = {0};
    const cs_status status = add_rings(observing, &rings, exposure);
    cs_pool_release(&rings.pool);
    return status;
}

cs_status cs_for_each_event(const cs_unit_store *events,
                            cs_status (*take)(void *context, const cs_event *event),
                            void *context) {
    const int64_t cells = cs_record_cells(sizeof(cs_event));
    cs_event buffer[EVENTS_AT_ONCE];
    for (int64_t unit = 0; unit < events->unit_count; unit++) {
        const int64_t total = cs_unit_items(events, unit, CS_PART_BYTES) / cells;
        for (int64_t first = 0; first < total; first += EVENTS_AT_ONCE) {
            const int64_t count = CS_MIN(EVENTS_AT_ONCE, total - first);
            CS_TRY(events->read(events->context, unit, CS_PART_BYTES, first * cells, count * cells,
                                buffer));
            for (int64_t i = 0; i < count; i++)
                CS_TRY(take(context, &buffer[i]));
        }
    }
    return CS_OK;
}

typedef struct {
    cs_intervals removed;
    cs_noise_tally *tally;
} counting;

static cs_status count_event(void *context, const cs_event *event) {
    const counting *self = context;
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        if (!isnan(event->times[d]) && cs_intervals_find(self->removed, event->times[d]) >= 0)
            return CS_OK;
    if (event->slide == CS_ALONE)
        self->tally->alone[event->detector][cs_stat_level(event->stat)]++;
    if (event->slide > 0) {
        self->tally->slid[cs_stat_level(event->stat)] += event->weight;
        self->tally->loudest = fmaxf(self->tally->loudest, event->stat);
    }
    return CS_OK;
}

cs_status cs_noise_tally_take(const cs_unit_store *events, const cs_exposure *exposure,
                              cs_intervals removed, cs_noise_tally *tally) {
    memset(tally, 0, sizeof *tally);
    tally->exposure = *exposure;
    tally->loudest = -INFINITY;
    if (exposure->slid_seconds > 0)
        tally->kept_share = pow(fmax(1 - cs_intervals_seconds(removed) / exposure->slid_seconds, 0),
                                exposure->detectors);
    CS_TRY(cs_for_each_event(events, count_event, &(counting){removed, tally}));
    for (int level = CS_STAT_LEVELS - 2; level >= 0; level--) {
        tally->slid[level] += tally->slid[level + 1];
        for (int d = 0; d < CS_NETWORK_SIZE; d++)
            tally->alone[d][level] += tally->alone[d][level + 1];
    }
    return CS_OK;
}

double cs_tally_rate(const cs_noise_tally *tally, int level) {
    const double seconds = tally->exposure.slid_seconds * tally->kept_share;
    return seconds > 0 ? tally->slid[level] / seconds : 0;
}

/* No slide can test it, so it is ranked among all that each detector gave, at any time. */
static double ifar_alone(const cs_noise_tally *tally, const cs_event *event, bool counted,
                         bool *is_bound) {
    const cs_exposure *exposure = &tally->exposure;
    double false_alarms = 0, seconds = 0;
    *is_bound = true;
    for (int d = 0; d < CS_NETWORK_SIZE; d++) {
        if (exposure->alone[d] == 0)
            continue;
        const double others = fmax(
            tally->alone[d][cs_stat_level(event->stat)] - (counted && d == event->detector), 0);
        *is_bound &= others == 0;
        false_alarms += (others + 1) * exposure->alone[d] / exposure->searched[d];
        seconds += exposure->alone[d];
    }
    return seconds / false_alarms;
}

double cs_tally_ifar(const cs_noise_tally *tally, const cs_event *event, bool counted,
                     bool *is_bound) {
    if (event->slide == CS_ALONE)
        return ifar_alone(tally, event, counted, is_bound);
    *is_bound = event->stat > tally->loudest;
    if (cs_tally_seconds(tally) == 0)
        return 0;
    const double rate = *is_bound ? 0 : cs_tally_rate(tally, cs_stat_level(event->stat));
    return 1 / (rate + 1 / cs_tally_seconds(tally));
}
