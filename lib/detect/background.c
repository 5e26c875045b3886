#include "lib/detect/background.h"

#include "lib/pipeline/team.h"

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

/* Weights are counted in whole numbers, so that their sum does not depend on who adds them up. */
static const double unit_weight = 0x1p36;

typedef struct {
    cs_intervals removed;
    int64_t slid[CS_STAT_LEVELS], alone[CS_NETWORK_SIZE][CS_STAT_LEVELS];
    float loudest;
} counting;

static cs_status count_event(void *context, const cs_event *event) {
    counting *self = context;
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        if (!isnan(event->times[d]) && cs_intervals_find(self->removed, event->times[d]) >= 0)
            return CS_OK;
    if (event->slide == CS_ALONE)
        self->alone[event->detector][cs_stat_level(event->stat)]++;
    if (event->slide > 0) {
        self->slid[cs_stat_level(event->stat)] += llrint(event->weight * unit_weight);
        self->loudest = fmaxf(self->loudest, event->stat);
    }
    return CS_OK;
}

static cs_status take_tally(const cs_work_queue *queue, const cs_unit_store *events,
                            cs_intervals removed, cs_noise_tally *tally, cs_parcels *loudest) {
    counting *own = NULL;
    CS_TRY(cs_team_agree(queue, CS_HOST_ARRAY(&loudest->pool, own, 1)));
    own->removed = removed;
    own->loudest = tally->loudest = -INFINITY;
    const cs_status status = cs_for_each_event(events, count_event, own);
    CS_TRY(cs_team_gather_all(queue, status, &own->loudest, sizeof own->loudest, loudest));
    for (int rank = 0; rank < queue->count; rank++)
        tally->loudest = fmaxf(tally->loudest, ((const float *)loudest->data)[rank]);
    CS_TRY(cs_team_total(queue, CS_OK, own->slid, CS_STAT_LEVELS));
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        CS_TRY(cs_team_total(queue, CS_OK, own->alone[d], CS_STAT_LEVELS));
    double slid = 0, alone[CS_NETWORK_SIZE] = {0};
    for (int level = CS_STAT_LEVELS - 1; level >= 0; level--) {
        tally->slid[level] = slid += (double)own->slid[level] / unit_weight;
        for (int d = 0; d < CS_NETWORK_SIZE; d++)
            tally->alone[d][level] = alone[d] += (double)own->alone[d][level];
    }
    return CS_OK;
}

cs_status cs_noise_tally_take(const cs_work_queue *queue, const cs_unit_store *events,
                              const cs_exposure *exposure, cs_intervals removed,
                              cs_noise_tally *tally) {
    tally->exposure = *exposure;
    tally->kept_share = 0;
    if (exposure->slid_seconds > 0)
        tally->kept_share = pow(fmax(1 - cs_intervals_seconds(removed) / exposure->slid_seconds, 0),
                                exposure->detectors);
    cs_parcels loudest = {0};
    const cs_status status = take_tally(queue, events, removed, tally, &loudest);
    cs_pool_release(&loudest.pool);
    return status;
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
