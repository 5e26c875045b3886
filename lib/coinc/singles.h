/* One detector's triggers, with just what coincidences are made of. */
#ifndef CS_LIB_COINC_SINGLES_H
#define CS_LIB_COINC_SINGLES_H

#include "base/intervals.h"
#include "lib/rank/ranking.h"

typedef struct {
    double time; /* GPS */
    int64_t hash;
    float snr, reduced_chisq;
} cs_single;

/* What the fitted ranking needs beside. */
typedef struct {
    cs_single single;   /* set by cs_singles_prepare */
    float phase, sigma; /* NaN if the file lacks them */
    float sg_chisq, psd_variation;
    int32_t chisq_bins;
    float score, log_prior; /* set by cs_fitted_score */
} cs_single_details;

enum { CS_MAX_SINGLES = 2000000000 };

typedef struct {
    char detector[8];
    cs_single *triggers;
    int64_t count;
    cs_intervals searched;
    cs_single_details *details; /* NULL, or one for each trigger */
} cs_singles;

static inline float cs_single_newsnr(const cs_single *single) {
    return cs_rank(CS_RANK_NEWSNR, (cs_rank_terms){single->snr, single->reduced_chisq, 1, 1});
}

/* Drops the triggers outside the searched time, and sorts the others by hash and time, into a new
 * array of the pool that held them. */
cs_status cs_singles_prepare(cs_pool *pool, cs_singles *singles, int threads);

#endif
