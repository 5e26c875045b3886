#include "base/intervals.h"

#include <math.h>
#include <stdlib.h>

cs_status cs_intervals_add(cs_pool *pool, cs_intervals *set, double start, double end) {
    if (!(start < end))
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(pool, set->items, set->count + 1));
    set->items[set->count++] = (cs_interval){start, end};
    return CS_OK;
}

static int compare_starts(const void *left, const void *right) {
    const cs_interval *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void cs_intervals_tidy(cs_intervals *set) {
    if (set->count == 0)
        return;
    qsort(set->items, set->count, sizeof *set->items, compare_starts);
    cs_interval *last = set->items;
    for (int64_t i = 1; i < set->count; i++)
        if (set->items[i].start <= last->end)
            last->end = fmax(last->end, set->items[i].end);
        else
            *++last = set->items[i];
    set->count = last - set->items + 1;
}

cs_status cs_intervals_unite(cs_pool *pool, cs_intervals a, cs_intervals b, cs_intervals *result) {
    *result = (cs_intervals){0};
    for (int64_t i = 0; i < a.count + b.count; i++) {
        const cs_interval next = i < a.count ? a.items[i] : b.items[i - a.count];
        CS_TRY(cs_intervals_add(pool, result, next.start, next.end));
    }
    cs_intervals_tidy(result);
    return CS_OK;
}

cs_status cs_intervals_intersect(cs_pool *pool, cs_intervals a, cs_intervals b,
                                 cs_intervals *result) {
    *result = (cs_intervals){0};
    for (int64_t i = 0, j = 0; i < a.count && j < b.count;) {
        CS_TRY(cs_intervals_add(pool, result, fmax(a.items[i].start, b.items[j].start),
                                fmin(a.items[i].end, b.items[j].end)));
        if (a.items[i].end < b.items[j].end)
            i++;
        else
            j++;
    }
    return CS_OK;
}

cs_status cs_intervals_subtract(cs_pool *pool, cs_intervals a, cs_intervals b,
                                cs_intervals *result) {
    cs_intervals gaps = {0};
    for (int64_t i = 0; i <= b.count; i++)
        CS_TRY(cs_intervals_add(pool, &gaps, i > 0 ? b.items[i - 1].end : -INFINITY,
                                i < b.count ? b.items[i].start : INFINITY));
    return cs_intervals_intersect(pool, a, gaps, result);
}

cs_status cs_intervals_shared(cs_pool *pool, const cs_intervals *sets, int count,
                              cs_intervals *result) {
    *result = (cs_intervals){0};
    for (int b = 1; b < count; b++)
        for (int a = 0; a < b; a++) {
            cs_intervals both = {0};
            CS_TRY(cs_intervals_intersect(pool, sets[a], sets[b], &both));
            CS_TRY(cs_intervals_unite(pool, *result, both, result));
            cs_pool_drop(pool, both.items);
        }
    return CS_OK;
}

double cs_intervals_seconds(cs_intervals set) {
    double seconds = 0;
    for (int64_t i = 0; i < set.count; i++)
        seconds += set.items[i].end - set.items[i].start;
    return seconds;
}

int64_t cs_intervals_find(cs_intervals set, double time) {
    int64_t low = 0, high = set.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (set.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.items[low].start <= time ? low : -1;
}
