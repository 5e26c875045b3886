/* Sets of times, as half-open intervals of GPS seconds. */
#ifndef CS_BASE_INTERVALS_H
#define CS_BASE_INTERVALS_H

#include "base/pool.h"

typedef struct {
    double start, end;
} cs_interval;

/* Starts as {0}. All but add and tidy need it tidy: in order, with none that touch. */
typedef struct {
    cs_interval *items;
    int64_t count;
} cs_intervals;

cs_status cs_intervals_add(cs_pool *pool, cs_intervals *set, double start, double end);
void cs_intervals_tidy(cs_intervals *set);

/* The result is a new set, and may be stored over either operand. */
cs_status cs_intervals_unite(cs_pool *pool, cs_intervals a, cs_intervals b, cs_intervals *result);
cs_status cs_intervals_intersect(cs_pool *pool, cs_intervals a, cs_intervals b,
                                 cs_intervals *result);
cs_status cs_intervals_subtract(cs_pool *pool, cs_intervals a, cs_intervals b,
                                cs_intervals *result);

/* The times that at least two of the sets hold, as a new set. */
cs_status cs_intervals_shared(cs_pool *pool, const cs_intervals *sets, int count,
                              cs_intervals *result);

double cs_intervals_seconds(cs_intervals set);

/* The interval that holds `time`, or -1. */
int64_t cs_intervals_find(cs_intervals set, double time);

#endif
