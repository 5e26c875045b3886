/* The kernels that make triggers of candidates: exact values at any template and time, clustering,
 * and the vetoes. kernels/candidates.h defines z and sigma. */
#ifndef CS_KERNELS_EXACT_H
#define CS_KERNELS_EXACT_H

#include "kernels/candidates.h"

enum {
    CS_POINT_REQUESTED = 1,   /* it is on the list of points to evaluate */
    CS_POINT_WANTS_CHISQ = 2, /* with its SNR */
    CS_POINT_HAS_CHISQ = 4,
    CS_POINT_KEPT = 8,
    CS_POINT_DECIDED = 16, /* on the first point of a run that needs no more clustering */
    CS_POINT_BOUNDED = 32, /* the bound on its chi-squared has had its try */
    CS_POINT_VETOED = 64   /* and showed that it cannot pass the cuts */
};

/* One sample of one member's series in one segment. */
typedef struct {
    int32_t member, segment, position;
    uint32_t state;
    float snr, margin; /* |z| lies within the margin of `snr`; the margin is 0 once it is exact */
    float phase;       /* arg z, in radians */
    float sigmasq;
    float chisq, sg_chisq;
} cs_point;

/* Templates and data together, with what is known of each member under each PSD. */
typedef struct {
    cs_template_table table;
    cs_segment_set data;
    const float *sigmasq;  /* PSDs x members */
    int32_t *edges;        /* PSDs x table.edge_count: where each chi-squared bin starts, and the
                            * last ends */
    uint32_t *edges_found; /* PSDs x members; starts as zeros */
} cs_exact_inputs;

enum { CS_FLOOR_TICK = 256 }; /* positions that share a floor */

/* What a trigger must reach, unless it is within a cluster window of either end of its segment. */
typedef struct {
    const cs_table_entry *entries;
    const cs_segment_window *windows;
    int32_t segment_count, ticks, cluster_window;
    float newsnr_threshold, chisq_threshold;
    bool has_floors;
    const float *floors;       /* the least SNR: rows x segments x ticks */
    const uint8_t *floor_rows; /* of each member */
} cs_point_cuts;

/* Sets the SNR, phase and sigmasq of points[requests[i]], unless that has been withdrawn. Where the
 * point wants it and the SNR is above chisq_threshold, it also sets, from the parts z_j of z in p
 * bins of equal power,
 *
 *     chisq = p x sum over j of |z_j|^2 - |z|^2. */
typedef struct {
    cs_point *points;
    const uint32_t *requests;
    int64_t count;
    float chisq_threshold;
    /* Segments x members, or NULL. It is set where a point's SNR lay outside its margin. */
    uint8_t *redo;
    /* For the bound on chi-squared, which is left out where the spectrogram's length is 0. */
    cs_point_cuts cuts;
    cs_tile_map spectrogram;
} cs_evaluation;

/* A candidate while it waits to be sorted; its key holds its segment, member and position. */
typedef struct {
    float snr, margin;
} cs_estimate;

typedef struct {
    uint64_t *keys;
    cs_estimate *estimates;
    int64_t count;
    int32_t member_count, segment_count, samples;
} cs_candidate_list;

/* Peaks whose row is `data` lie in the segment of places[data % place_count]; without places, in
 * segment `data`. */
typedef struct {
    const cs_peak *peaks;
    int64_t count;
    const cs_block_place *places;
    int32_t place_count;
} cs_found_peaks;

/* One round of clustering, on sorted points. It keeps each point that it can tell is a trigger, and
 * lists those whose exact values it needs. It is done once a round lists none. */
typedef struct {
    cs_point *points;
    int64_t count;
    float threshold;
    int32_t window;     /* samples; 0: no clustering */
    bool findchirp;     /* else symmetric */
    cs_point_cuts cuts; /* a point that is vetoed, or below its floor, need not be kept */
    uint32_t *requests;
    uint32_t *request_count; /* starts as 0 */
} cs_clustering;

typedef struct {
    cs_point *points;
    int64_t count;
    const uint8_t *redo; /* segments x members, or NULL: where it is set, no point is a trigger */
    int32_t member_count;
    cs_point_cuts cuts;
} cs_point_selection;

typedef struct {
    float q, offset; /* quality factor; Hz above the template's peak frequency */
} cs_sine_gaussian;

/* For n tiles g of unit norm, sg_chisq = sum of |4 delta_f x sum over k of d(k) g(k) exp(2 pi i k t
 * / samples)|^2 over 2n. It is left as 1 where the reweighted SNR is below `threshold`. */
typedef struct {
    cs_point *points;
    int64_t count;
    const cs_sine_gaussian *tiles;
    float threshold, chisq_threshold;
} cs_sine_gaussian_veto;

/* Device memory that a kernel grows as it needs, and keeps for the next call. */
typedef struct {
    cs_pool *pool;
    char *bytes;
} cs_scratch;

/* In powers of two, since growing stalls the device. */
static inline cs_status cs_scratch_reserve(cs_scratch *scratch, size_t bytes) {
    return CS_GROW_DEVICE_ARRAY(scratch->pool, scratch->bytes, cs_round_up_to_power(bytes));
}

/* Writes the peaks behind the list's `count` candidates. */
typedef cs_status cs_list_candidates_step(cs_device *device, const cs_found_peaks *found,
                                          const cs_candidate_list *list);

/* Makes points of them, in order of segment, member and position. It may reorder the list. */
typedef cs_status cs_sort_candidates_step(cs_device *device, const cs_candidate_list *list,
                                          cs_scratch *scratch, cs_point *points);

typedef cs_status cs_cluster_step(cs_device *device, const cs_clustering *job);

/* Finds the edges that the evaluation needs and that are not yet found. */
typedef cs_status cs_find_edges_step(cs_device *device, const cs_exact_inputs *inputs,
                                     const cs_evaluation *job);

/* Vetoes those requested points whose chi-squared is cheaply shown to fail the cuts, and withdraws
 * their requests. Each is tried once, so asking again gets its exact values. */
typedef cs_status cs_bound_chisq_step(cs_device *device, const cs_exact_inputs *inputs,
                                      const cs_evaluation *job);

typedef cs_status cs_evaluate_step(cs_device *device, const cs_exact_inputs *inputs,
                                   const cs_evaluation *job);

/* Moves the kept points that pass the cuts to the front, in order. *kept is on the host. */
typedef cs_status cs_keep_points_step(cs_device *device, const cs_point_selection *job,
                                      cs_scratch *scratch, int64_t *kept);

typedef cs_status cs_veto_sine_gaussian_step(cs_device *device, const cs_exact_inputs *inputs,
                                             const cs_sine_gaussian_veto *job);

#endif
