#include "lib/detect/terms.h"

#include <stdlib.h>

enum { SLIDES_WITHOUT_FLOOR = 2, SAME_SIGNAL_TICKS = CS_TICK_RATE / 10 };

/* Terms this far below an event's best are left out of it. */
static const float summed_range = 2.5f;

/* The rank is a log likelihood ratio, so noise gives under this many x exp(-rank) events a second.
 */
static const double false_alarm_scale = 30;

void cs_lay_floors(double seconds, int32_t slides, float *floors) {
    /* Each rate is measured from about this many events. */
    const double events = fmin(fmax(seconds / 30, 30), 2000);
    for (int32_t slide = 0; slide <= slides; slide++)
        floors[slide] =
            slide <= SLIDES_WITHOUT_FLOOR
                ? -INFINITY
                : (float)log(false_alarm_scale * seconds * slide / events) - summed_range;
}

/* Each detector alone is a slide of its own. */
static int32_t slide_of(const cs_term *term) {
    return term->event.slide == CS_ALONE ? CS_ALONE - term->event.detector : term->event.slide;
}

static int in_order(const void *left, const void *right) {
    const cs_term *a = left, *b = right;
    const int32_t differences[] = {a->ring - b->ring, slide_of(a) - slide_of(b), a->tick - b->tick,
                                   a->event.templ - b->event.templ,
                                   a->event.detector - b->event.detector};
    for (int i = 0; i < CS_COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i];
    return 0;
}

static bool is_within(const cs_terms *terms, const cs_term *a, const cs_term *b, int32_t ticks) {
    return b >= terms->items && b < terms->items + terms->count && a->ring == b->ring &&
           slide_of(a) == slide_of(b) && abs(a->tick - b->tick) <= ticks;
}

static bool beats(const cs_term *a, const cs_term *b) {
    return a->event.stat > b->event.stat || (a->event.stat == b->event.stat && a < b);
}

/* Among all terms within reach, or among those of its own template. */
static bool is_best(const cs_terms *terms, const cs_term *term, int32_t ticks, bool of_template) {
    for (int step = -1; step <= 1; step += 2)
        for (const cs_term *other = term + step; is_within(terms, term, other, ticks);
             other += step)
            if (beats(other, term) && (!of_template || other->event.templ == term->event.templ))
                return false;
    return true;
}

/* A template that triggered in two detectors has two terms, and counts once. */
static float sum_round(const cs_terms *terms, const cs_term *best) {
    double sum = 1;
    for (int step = -1; step <= 1; step += 2)
        for (const cs_term *other = best + step; is_within(terms, best, other, SAME_SIGNAL_TICKS);
             other += step)
            if (other->event.stat >= best->event.stat - summed_range &&
                is_best(terms, other, 2 * SAME_SIGNAL_TICKS, true))
                sum += exp((double)other->event.stat - best->event.stat);
    return best->event.stat + (float)log(sum);
}

/* The slides that hold all the terms of an event with this best one. */
static int32_t slides_keeping(const float *floors, int32_t slides, float best) {
    int32_t low = 0, high = slides;
    while (low < high) {
        const int32_t middle = (low + high + 1) / 2;
        if (floors[middle] <= best - summed_range)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

cs_status cs_terms_cluster(cs_terms *terms, const float *floors, int32_t window) {
    terms->event_count = 0;
    if (terms->count == 0)
        return CS_OK;
    qsort(terms->items, terms->count, sizeof *terms->items, in_order);
    for (const cs_term *term = terms->items; term < terms->items + terms->count; term++) {
        const int32_t slides = slides_keeping(floors, term->ring_slides, term->event.stat);
        if (term->event.slide > slides || !is_best(terms, term, window, false))
            continue;
        CS_TRY(CS_GROW_HOST_ARRAY(&terms->pool, terms->events, terms->event_count + 1));
        cs_event *event = &terms->events[terms->event_count++];
        *event = term->event;
        event->stat = sum_round(terms, term);
        event->weight = event->slide > 0 ? 1 / (float)slides : 1;
    }
    return CS_OK;
}
