#include "lib/detect/observing.h"

/* A template's series forgets a signal within this many ticks. */
enum { SLIDE_GAP = CS_TICK_RATE / 8 };

typedef struct {
    cs_observing *observing;
    cs_intervals analysed[CS_NETWORK_SIZE];
} planner;

/* The unbroken data round a time that the detector analyses. */
static cs_span data_round(const cs_observer *detector, int64_t time) {
    const cs_intervals usable = detector->plan->usable;
    const cs_interval stretch = usable.items[cs_intervals_find(usable, (double)time)];
    const int pad = detector->options.condition.pad_data;
    return (cs_span){(int64_t)stretch.start + pad, (int64_t)stretch.end - pad};
}

static cs_status list_searched(cs_pool *pool, cs_observer *detector, cs_intervals *analysed) {
    const int taper = detector->options.condition.taper_data;
    for (int32_t i = 0; i < detector->plan->analysed_count; i++) {
        const cs_span span = detector->plan->analysed[i];
        const cs_span whole =
            cs_span_overlap(span, cs_span_widen(data_round(detector, span.start), -taper, -taper));
        if (cs_span_length(whole) > 0)
            CS_TRY(cs_intervals_add(pool, analysed, (double)whole.start, (double)whole.end));
    }
    return cs_intervals_intersect(pool, *analysed, detector->allowed, &detector->searched);
}

static unsigned set_at(const planner *self, int64_t time) {
    unsigned set = 0;
    for (int d = 0; d < self->observing->count; d++)
        set |= (unsigned)(cs_intervals_find(self->analysed[d], (double)time) >= 0) << d;
    return set;
}

static cs_status add_chunk(cs_observing *observing, unsigned set, cs_span analysed) {
    const int32_t index = observing->chunk_count++;
    CS_TRY(CS_GROW_HOST_ARRAY(&observing->pool, observing->chunks, index + 1));
    for (int d = 0; d < observing->count; d++) {
        cs_observer *detector = &observing->detectors[d];
        CS_TRY(CS_GROW_HOST_ARRAY(&observing->pool, detector->chunks, index + 1));
        detector->chunks[index] = (cs_chunk_layout){0};
        if (!(set >> d & 1))
            continue;
        cs_chunk_layout layout = cs_lay_out_chunk(
            &detector->options.condition, data_round(detector, analysed.start), analysed, 0);
        layout.claimed = analysed;
        observing->chunks[index] = detector->chunks[index] = layout;
        observing->most_segments = CS_MAX(observing->most_segments, layout.segment_count);
    }
    return CS_OK;
}

/* The detector with the longest data needs the most chunks, and the others follow it. */
static cs_status add_chunks(cs_observing *observing, unsigned set, cs_span analysed) {
    const cs_condition_settings *settings = cs_observing_condition(observing);
    cs_span longest = {0};
    for (int d = 0; d < observing->count; d++) {
        const cs_span data =
            set >> d & 1 ? data_round(&observing->detectors[d], analysed.start) : longest;
        longest = cs_span_length(data) > cs_span_length(longest) ? data : longest;
    }
    const int32_t count = cs_chunk_count(settings, longest, analysed);
    for (int32_t i = 0; i < count; i++)
        CS_TRY(
            add_chunk(observing, set, cs_lay_out_chunk(settings, longest, analysed, i).analysed));
    return CS_OK;
}

/* A chunk ends wherever a detector starts or stops. */
static cs_status cut_chunks(const planner *self) {
    int64_t next[CS_NETWORK_SIZE] = {0};
    for (double time = -CS_MAX_GPS_TIME;;) {
        double change = INFINITY;
        for (int d = 0; d < self->observing->count; d++) {
            const cs_intervals spans = self->analysed[d];
            while (next[d] < spans.count && spans.items[next[d]].end <= time)
                next[d]++;
            if (next[d] < spans.count) {
                const cs_interval span = spans.items[next[d]];
                change = fmin(change, span.start > time ? span.start : span.end);
            }
        }
        if (isinf(change))
            return CS_OK;
        const unsigned set = set_at(self, (int64_t)time);
        if (set)
            CS_TRY(add_chunks(self->observing, set, (cs_span){(int64_t)time, (int64_t)change}));
        time = change;
    }
}

static cs_status list_sets(cs_observing *observing) {
    double seconds = 0;
    for (unsigned set = 1; set < 1U << observing->count; set++) {
        cs_intervals *time = &observing->by_set[set];
        *time = observing->detectors[__builtin_ctz(set)].searched;
        for (int d = 0; d < observing->count; d++)
            CS_TRY((set >> d & 1 ? cs_intervals_intersect : cs_intervals_subtract)(
                &observing->pool, *time, observing->detectors[d].searched, time));
        seconds += cs_intervals_seconds(*time);
    }
    return seconds > 0
               ? CS_OK
               : cs_fail(CS_BAD_INPUT, "the vetoes and --taper-data leave no time to search");
}

cs_status cs_observing_lay_out(cs_observing *observing) {
    planner self = {.observing = observing};
    for (int d = 0; d < observing->count; d++)
        CS_TRY(list_searched(&observing->pool, &observing->detectors[d], &self.analysed[d]));
    CS_TRY(list_sets(observing));
    return cut_chunks(&self);
}

/* As many rings as can each hold all the slides: the shorter, the less series a trigger needs. */
static cs_status add_rings(const cs_observing *observing, unsigned set, int64_t start, int64_t end,
                           cs_rings *rings) {
    const int detectors = __builtin_popcount(set);
    const int64_t step = llrint(observing->slide_step * CS_TICK_RATE);
    const int64_t unslid = (int64_t)detectors * SLIDE_GAP;
    const int64_t needed = CS_MAX(unslid + observing->slides * step, 30 * CS_TICK_RATE);
    const int64_t count = detectors > 1 ? CS_MAX((end - start) / needed, 1) : 1;
    CS_TRY(CS_GROW_HOST_ARRAY(&rings->pool, rings->items, rings->count + count));
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = start + (end - start) * i / count;
        const int64_t length = start + (end - start) * (i + 1) / count - first;
        const int64_t fitting =
            detectors > 1 && length >= unslid ? (length - unslid) / step + 1 : 0;
        rings->items[rings->count++] = (cs_observed_ring){
            set, {first, length, CS_MIN(fitting, observing->slides), step, SLIDE_GAP}};
    }
    return CS_OK;
}

static int64_t first_ending_after(cs_intervals set, double time) {
    int64_t low = 0, high = set.count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (set.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

cs_status cs_rings_of_segment(const cs_observing *observing, const cs_segment *segment,
                              cs_rings *rings) {
    const double rate = cs_observing_condition(observing)->sample_rate;
    const double origin = (double)segment->first_sample / rate;
    const double start = origin + segment->analyse_begin / rate,
                 end = origin + segment->analyse_end / rate;
    rings->count = 0;
    for (unsigned set = 1; set < 1U << observing->count; set++) {
        const cs_intervals time = observing->by_set[set];
        for (int64_t i = first_ending_after(time, start);
             i < time.count && time.items[i].start < end; i++) {
            const int64_t first =
                llrint((fmax(time.items[i].start, start) - origin) * CS_TICK_RATE);
            const int64_t last = llrint((fmin(time.items[i].end, end) - origin) * CS_TICK_RATE);
            if (first < last)
                CS_TRY(add_rings(observing, set, first, last, rings));
        }
    }
    return CS_OK;
}
