/* PyCBC's two ways of clustering a template's triggers within a segment, on sorted points whose
 * SNRs are known only to their margins. Exact values are asked for only where they decide
 * something.
 *
 * A run is a series of points so close together that they can affect each other. */
#ifndef CS_KERNELS_SHARED_CLUSTER_H
#define CS_KERNELS_SHARED_CLUSTER_H

#include <math.h>

#include "kernels/shared/point_cuts.h"

CS_INLINE float cs_least_snr(const cs_point *point) {
    return point->snr - point->margin;
}

CS_INLINE float cs_most_snr(const cs_point *point) {
    return point->snr + point->margin;
}

CS_INLINE bool cs_starts_run(const cs_clustering *job, int64_t i) {
    if (i == 0 || i == job->count || job->window == 0)
        return true;
    const cs_point *point = &job->points[i], *before = point - 1;
    return point->member != before->member || point->segment != before->segment ||
           (job->findchirp ? point->position - before->position > job->window
                           : point->position / job->window - before->position / job->window > 1);
}

CS_INLINE void cs_request(const cs_clustering *job, int64_t i) {
    cs_point *point = &job->points[i];
    if (!(point->state & CS_POINT_REQUESTED))
        job->requests[cs_count_up(job->request_count)] = (uint32_t)i;
    point->state |= CS_POINT_REQUESTED;
}

/* Asks for the inexact points that could reach `snr`, and says whether there are any. */
CS_INLINE bool cs_request_rivals(const cs_clustering *job, int64_t begin, int64_t end, float snr) {
    bool any = false;
    for (int64_t i = begin; i < end; i++)
        if (job->points[i].margin > 0 && cs_most_snr(&job->points[i]) >= snr) {
            cs_request(job, i);
            any = true;
        }
    return any;
}

/* For a point that is a trigger as far as is known. Says whether it lacks any of its values. */
CS_INLINE bool cs_keep(const cs_clustering *job, int64_t i) {
    cs_point *point = &job->points[i];
    point->state |= CS_POINT_KEPT | CS_POINT_WANTS_CHISQ;
    if (point->state & CS_POINT_HAS_CHISQ)
        return false;
    cs_request(job, i);
    return true;
}

/* Some neighbouring points; there may be none. */
typedef struct {
    int64_t begin, end;
    int64_t loudest;        /* the first of equals */
    float snr, least, most; /* the highest of each */
} cs_window;

/* The points from `begin` on whose positions are below `end_position`. */
CS_INLINE cs_window cs_window_of(const cs_clustering *job, int64_t begin, int64_t run_end,
                                 int64_t end_position) {
    cs_window window = {begin, begin, begin, -INFINITY, -INFINITY, -INFINITY};
    for (; window.end < run_end && job->points[window.end].position < end_position; window.end++) {
        const cs_point *point = &job->points[window.end];
        window.loudest = point->snr > window.snr ? window.end : window.loudest;
        window.snr = CS_MAX(window.snr, point->snr);
        window.least = CS_MAX(window.least, cs_least_snr(point));
        window.most = CS_MAX(window.most, cs_most_snr(point));
    }
    return window;
}

CS_INLINE bool cs_reaches_floor(const cs_clustering *job, cs_window window) {
    for (int64_t i = window.begin; i < window.end; i++)
        if (!cs_below_floor(&job->cuts, &job->points[i], cs_most_snr(&job->points[i])))
            return true;
    return false;
}

/* Keeps the loudest point of each fixed window that beats the two windows beside it. */
CS_INLINE bool cs_cluster_symmetric(const cs_clustering *job, int64_t begin, int64_t end) {
    int64_t edge = ((int64_t)job->points[begin].position / job->window + 1) * job->window;
    cs_window before = cs_window_of(job, begin, begin, 0),
              own = cs_window_of(job, begin, end, edge);
    bool open = false;
    while (own.begin < end) {
        edge += job->window;
        const cs_window after = cs_window_of(job, own.end, end, edge);
        const float bar = fmaxf(fmaxf(own.least, job->threshold), fmaxf(before.least, after.least));
        if (own.most >= bar && cs_reaches_floor(job, own)) {
            open |= cs_request_rivals(job, before.begin, after.end, bar);
            if (own.snr > job->threshold && own.snr > before.snr && own.snr >= after.snr)
                open |= cs_keep(job, own.loudest);
        }
        before = own;
        own = after;
    }
    return open;
}

/* FINDCHIRP's rule (Allen et al., arXiv:gr-qc/0509116) is that a point within the window of the
 * last one kept replaces it if louder, and else is dropped. That comes to keeping the first point
 * with none louder in the window after it, and starting again behind that window. */
CS_INLINE bool cs_cluster_findchirp(const cs_clustering *job, int64_t begin, int64_t end) {
    cs_window ahead = cs_window_of(job, begin, begin, 0);
    bool open = false;
    for (int64_t i = begin; i < end; i++) {
        const cs_point *point = &job->points[i];
        const float most = cs_most_snr(point);
        if (most <= job->threshold ||
            (i < ahead.loudest && most < cs_least_snr(&job->points[ahead.loudest])))
            continue;
        ahead = cs_window_of(job, i + 1, end, (int64_t)point->position + job->window + 1);
        if (most < ahead.least)
            continue;
        open |= cs_request_rivals(job, i, ahead.end, fmaxf(cs_least_snr(point), job->threshold));
        if (point->snr > job->threshold && point->snr >= ahead.snr) {
            open |= cs_keep(job, i);
            i = ahead.end - 1;
        }
    }
    return open;
}

/* Called for every point, in any order. */
CS_INLINE void cs_cluster_from(const cs_clustering *job, int64_t begin) {
    if (!cs_starts_run(job, begin) || (job->points[begin].state & CS_POINT_DECIDED))
        return;
    int64_t end = begin;
    do
        job->points[end++].state &= ~(uint32_t)CS_POINT_KEPT;
    while (!cs_starts_run(job, end));
    /* With no window, each point is a run, and either rule keeps it. */
    const bool open = job->findchirp || job->window == 0 ? cs_cluster_findchirp(job, begin, end)
                                                         : cs_cluster_symmetric(job, begin, end);
    if (!open)
        job->points[begin].state |= CS_POINT_DECIDED;
}

#endif
