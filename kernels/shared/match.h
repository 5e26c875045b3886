/* The arithmetic of kernels/match.h. */
#ifndef CS_KERNELS_SHARED_MATCH_H
#define CS_KERNELS_SHARED_MATCH_H

#include "kernels/match.h"
#include "kernels/shared/fast_math.h"

/* The distance in radians within which rows can have this match. To second order the mismatch is
 * half its square; the rest allows for phases that run away where there is little power. */
CS_INLINE float cs_match_reach(float match) {
    const float mismatch = CS_MAX(1 - match, 1e-3f);
    return sqrtf(2.6f * mismatch * (1 + 12 * mismatch));
}

/* A sketch, ready to measure others from. */
typedef struct {
    float turns[CS_SKETCH_NODES], weights[CS_SKETCH_NODES];
    float levers[CS_SKETCH_NODES]; /* weight x (frequency - mean) */
    float mean_hertz, per_weight, per_inertia;
} cs_ruler;

CS_INLINE void cs_ruler_make(const cs_match_sketch *sketch, const float *hertz, cs_ruler *ruler) {
    float weight = 1e-12f, moment = 0, inertia = 1e-3f;
    for (int n = 0; n < CS_SKETCH_NODES; n++) {
        weight += sketch->weights[n];
        moment += sketch->weights[n] * hertz[n];
    }
    const float mean = moment / weight;
    for (int n = 0; n < CS_SKETCH_NODES; n++) {
        ruler->turns[n] = sketch->turns[n];
        ruler->weights[n] = sketch->weights[n];
        ruler->levers[n] = sketch->weights[n] * (hertz[n] - mean);
    }
    for (int n = 0; n < CS_SKETCH_NODES; n++)
        inertia += ruler->levers[n] * (hertz[n] - mean);
    ruler->mean_hertz = mean;
    ruler->per_weight = 1 / weight;
    ruler->per_inertia = 1 / inertia;
}

typedef struct {
    float distance; /* radians */
    float lag;      /* s: the slope of the line */
} cs_separation;

/* The other sketch's turns lie `stride` apart. */
CS_INLINE cs_separation cs_ruler_measure(const cs_ruler *ruler, const float *turns, int stride) {
    float level = 0, tilt = 0, square = 0;
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int n = 0; n < CS_SKETCH_NODES; n++) {
        const float difference = turns[n * stride] - ruler->turns[n];
        const float weighted = ruler->weights[n] * difference;
        level += weighted;
        square += weighted * difference;
        tilt += ruler->levers[n] * difference;
    }
    const float lag = tilt * ruler->per_inertia;
    const float variance = square - level * level * ruler->per_weight - tilt * lag;
    const cs_separation separation = {CS_TURN * sqrtf(CS_MAX(variance, 0.0f)), lag};
    return separation;
}

/* An overlap at one lag, with its terms also weighted by u and u^2; u is Hz from the mean. */
typedef struct {
    cs_complex plain, first, second;
} cs_overlap;

CS_INLINE cs_overlap cs_overlap_term(const cs_match_row *query, const cs_match_row *row, int cell,
                                     float u, float lag) {
    const cs_complex term = cs_scale(cs_phasor(row->turns[cell] - query->turns[cell] - lag * u),
                                     row->amplitudes[cell] * query->amplitudes[cell]);
    const cs_overlap overlap = {term, cs_scale(term, u), cs_scale(term, u * u)};
    return overlap;
}

enum { CS_CLIMB_STEPS = 4 };

/* Newton's method towards the best lag. Returns whether another step is worth taking, when a match
 * of `enough` settles the matter and one below `least` is of no use. */
CS_INLINE bool cs_climb(cs_overlap at, const cs_ruler *ruler, float least, float enough, float *lag,
                        float *match) {
    const float power = cs_power(at.plain), here = sqrtf(power);
    const float slope = cs_multiply_conjugate(at.first, at.plain).im;
    const float bend = cs_multiply_conjugate(at.second, at.plain).re - cs_power(at.first);
    const float step = slope / CS_MAX(bend, 0.25f * power / ruler->per_inertia + 1e-9f);
    const float gain = 0.5f * slope * step / (here + 1e-9f);
    *match = CS_MAX(*match, here);
    *lag += step * (1 / CS_TURN);
    return *match < enough && gain > 3e-5f && here + 3 * gain + 1e-3f > least;
}

/* One query's progress through the tree. */
typedef struct {
    cs_match_result found;
    float least, enough, reach;
} cs_match_search;

CS_INLINE cs_match_search cs_match_search_start(const cs_match_job *job) {
    const cs_match_search search = {{0, -1, 0},
                                    job->least_match,
                                    job->link_capacity > 0 ? job->enough : 2.0f,
                                    cs_match_reach(job->least_match)};
    return search;
}

/* Returns whether the row is a link, which the caller stores at found.link_count - 1. */
CS_INLINE bool cs_match_search_take(cs_match_search *search, const cs_match_job *job, int32_t row,
                                    float match) {
    if (match > search->found.match) {
        search->found.match = match;
        search->found.row = row;
    }
    if (job->link_capacity == 0 && match > search->least) {
        search->least = match;
        search->reach = CS_MIN(search->reach, 1.5f * cs_match_reach(match));
    }
    if (match < search->enough)
        return false;
    if (++search->found.link_count == job->link_capacity)
        search->reach = -INFINITY;
    return true;
}

#endif
