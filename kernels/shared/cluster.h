/* PyCBC's two ways of clustering a template's triggers within a segment, on sorted points whose
 * SNRs are known only to their margins. Exact values are asked for only where they decide
 * something.
 *
 * A run is a series of points so close together that they can affect each other. */
#ifndef CS_KERNELS_SHARED_CLUSTER_H
#define CS_KERNELS_SHARED_CLUSTER_H

#include <math.h>

#include "kernels/shared/point_cuts.h"
#include "kernels/shared/team.h"

CS_INLINE bool cs_starts_run(const cs_clustering *job, int64_t i) {
    if (i == 0 || i >= job->count || job->window == 0)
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
CS_INLINE bool cs_request_rivals(const cs_clustering *job, cs_team team, int64_t begin, int64_t end,
                                 float snr) {
    bool any = false;
    for (int64_t i = begin + team.lane; i < end; i += team.size)
        if (job->points[i].margin > 0 && cs_most_snr(&job->points[i]) >= snr) {
            cs_request(job, i);
            any = true;
        }
    return cs_team_first(team, any) < team.size;
}

/* For a point that is a trigger as far as is known. Says whether it lacks any of its values. */
CS_INLINE bool cs_keep(const cs_clustering *job, cs_team team, int64_t i) {
    cs_point *point = &job->points[i];
    const bool lacks = team.lane == 0 && !(point->state & CS_POINT_HAS_CHISQ);
    if (team.lane == 0)
        point->state |= CS_POINT_KEPT | CS_POINT_WANTS_CHISQ;
    if (lacks)
        cs_request(job, i);
    return cs_team_first(team, lacks) < team.size;
}

/* Some neighbouring points; there may be none. */
typedef struct {
    int64_t begin, end;
    int64_t loudest;        /* the first of equals */
    float snr, least, most; /* the highest of each */
} cs_window;

/* The points from `begin` on whose positions are below `end_position`. */
CS_INLINE cs_window cs_window_of(const cs_clustering *job, cs_team team, int64_t begin,
                                 int64_t run_end, int64_t end_position) {
    cs_window own = {begin, begin + team.lane, begin, -INFINITY, -INFINITY, -INFINITY};
    for (; own.end < run_end && job->points[own.end].position < end_position;
         own.end += team.size) {
        const cs_point *point = &job->points[own.end];
        own.loudest = point->snr > own.snr ? own.end : own.loudest;
        own.snr = CS_MAX(own.snr, point->snr);
        own.least = CS_MAX(own.least, cs_least_snr(point));
        own.most = CS_MAX(own.most, cs_most_snr(point));
    }
    const float snr = cs_team_max(team, own.snr);
    const cs_window window = {begin,
                              cs_team_min(team, own.end),
                              cs_team_min(team, own.snr == snr ? own.loudest : INT64_MAX),
                              snr,
                              cs_team_max(team, own.least),
                              cs_team_max(team, own.most)};
    return window;
}

/* Whether any of its points that could reach `snr` could also pass the cuts. */
CS_INLINE bool cs_may_hold_trigger(const cs_clustering *job, cs_window window, float snr) {
    for (int64_t i = window.begin; i < window.end; i++) {
        const cs_point *point = &job->points[i];
        if (cs_most_snr(point) >= snr && !(point->state & CS_POINT_VETOED) &&
            !cs_below_floor(&job->cuts, point, cs_most_snr(point)))
            return true;
    }
    return false;
}

/* Keeps the loudest point of each fixed window that beats the two windows beside it. */
CS_INLINE bool cs_cluster_symmetric(const cs_clustering *job, cs_team team, int64_t begin,
                                    int64_t end) {
    int64_t edge = ((int64_t)job->points[begin].position / job->window + 1) * job->window;
    cs_window before = cs_window_of(job, team, begin, begin, 0),
              own = cs_window_of(job, team, begin, end, edge);
    bool open = false;
    while (own.begin < end) {
        edge += job->window;
        const cs_window after = cs_window_of(job, team, own.end, end, edge);
        const float bar = fmaxf(fmaxf(own.least, job->threshold), fmaxf(before.least, after.least));
        if (own.most >= bar && cs_may_hold_trigger(job, own, bar)) {
            open |= cs_request_rivals(job, team, before.begin, after.end, bar);
            if (own.snr > job->threshold && own.snr > before.snr && own.snr >= after.snr)
                open |= cs_keep(job, team, own.loudest);
        }
        before = own;
        own = after;
    }
    return open;
}

/* The first point from `i` on that may reach the threshold, and is not sure to lose to `loudest`.
 */
CS_INLINE int64_t cs_next_hopeful(const cs_clustering *job, cs_team team, int64_t i, int64_t end,
                                  int64_t loudest) {
    const float bar = i < loudest ? cs_least_snr(&job->points[loudest]) : 0;
    for (;; i += team.size) {
        const int64_t own = i + team.lane;
        const float most = own < end ? cs_most_snr(&job->points[own]) : INFINITY;
        const int first =
            cs_team_first(team, !(most <= job->threshold || (own < loudest && most < bar)));
        if (first < team.size)
            return i + first;
    }
}

/* Whether a point, or a rival in the window after it, is sure to be kept and then vetoed, and to
 * drop no point beyond that window. Which of them it is then makes no difference. */
CS_INLINE bool cs_winner_is_vetoed(const cs_clustering *job, cs_team team, int64_t i,
                                   cs_window ahead, int64_t end) {
    const float least = cs_least_snr(&job->points[i]);
    if (!(job->points[i].state & CS_POINT_VETOED) || least <= job->threshold)
        return false;
    const int64_t out_of_reach =
        ahead.end < end ? (int64_t)job->points[ahead.end].position - job->window : INT64_MAX;
    bool matters = false;
    for (int64_t own = ahead.begin + team.lane; own < ahead.end; own += team.size) {
        const cs_point *rival = &job->points[own];
        matters |= cs_most_snr(rival) >= least &&
                   (!(rival->state & CS_POINT_VETOED) || rival->position >= out_of_reach);
    }
    return cs_team_first(team, matters) == team.size;
}

/* FINDCHIRP's rule (Allen et al., arXiv:gr-qc/0509116) is that a point within the window of the
 * last one kept replaces it if louder, and else is dropped. That comes to keeping the first point
 * with none louder in the window after it, and starting again behind that window. */
CS_INLINE bool cs_cluster_findchirp(const cs_clustering *job, cs_team team, int64_t begin,
                                    int64_t end) {
    cs_window ahead = cs_window_of(job, team, begin, begin, 0);
    bool open = false;
    for (int64_t i = begin; (i = cs_next_hopeful(job, team, i, end, ahead.loudest)) < end; i++) {
        const cs_point *point = &job->points[i];
        ahead = cs_window_of(job, team, i + 1, end, (int64_t)point->position + job->window + 1);
        if (cs_most_snr(point) < ahead.least)
            continue;
        if (cs_winner_is_vetoed(job, team, i, ahead, end)) {
            i = ahead.end - 1;
            continue;
        }
        open |=
            cs_request_rivals(job, team, i, ahead.end, fmaxf(cs_least_snr(point), job->threshold));
        if (point->snr > job->threshold && point->snr >= ahead.snr) {
            open |= cs_keep(job, team, i);
            i = ahead.end - 1;
        }
    }
    return open;
}

CS_INLINE bool cs_starts_open_run(const cs_clustering *job, int64_t i) {
    return i < job->count && cs_starts_run(job, i) && !(job->points[i].state & CS_POINT_DECIDED);
}

/* Forgets which points the last round kept, and returns the run's end. */
CS_INLINE int64_t cs_reopen_run(const cs_clustering *job, cs_team team, int64_t begin) {
    for (int64_t i = begin;; i += team.size) {
        const int64_t own = i + team.lane;
        const int inside = cs_team_first(team, own > begin && cs_starts_run(job, own));
        if (team.lane < inside && (job->points[own].state & CS_POINT_KEPT))
            job->points[own].state &= ~(uint32_t)CS_POINT_KEPT;
        if (inside < team.size)
            return i + inside;
    }
}

/* Runs may be taken in any order. */
CS_INLINE void cs_cluster_run(const cs_clustering *job, cs_team team, int64_t begin) {
    const int64_t end = cs_reopen_run(job, team, begin);
    /* With no window, each point is a run, and either rule keeps it. */
    const bool open = job->findchirp || job->window == 0
                          ? cs_cluster_findchirp(job, team, begin, end)
                          : cs_cluster_symmetric(job, team, begin, end);
    if (!open && team.lane == 0)
        job->points[begin].state |= CS_POINT_DECIDED;
}

#endif
