/* The search's kernels, around the filter engine: docs/method.md explains each step. */
#ifndef CS_KERNELS_SEARCH_H
#define CS_KERNELS_SEARCH_H

#include "kernels/filter.h"
#include "kernels/waveform_table.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CS_MOMENTS = 8,      /* terms of the Taylor series within a cell */
    CS_ERROR_BANDS = 256 /* equal bands over which a filter's error is kept */
};

/* A slice's templates: its members, then its roots. */
typedef struct {
    cs_band band;
    int32_t root, shift; /* the root's entry; samples by which the member's series lags it */
    int32_t chisq_bins, first_edge; /* see cs_settlement */
    int32_t first_tile, tile_count;
} cs_table_entry;

typedef struct {
    cs_piece_grid grid;
    const cs_piece *pieces; /* grid.count for each entry */
    const cs_table_entry *entries;
    int32_t member_count;
} cs_template_table;

typedef struct {
    int32_t first_member, member_count;
} cs_member_range;

/* Segments of overwhitened data that share a PSD. */
typedef struct {
    int32_t samples;   /* in a segment; a spectrum has samples / 2 + 1 bins */
    int32_t first_bin; /* the data is zero below it */
    int32_t count;
    float delta_f;
    const cs_complex *spectra;
    const cs_complex *moments;    /* samples x CS_MOMENTS for each segment; see shared/cell.h */
    const int32_t *analyse_begin; /* each segment's position 0, in samples */
    const int32_t *analyse_span;
    const float *inverse_psd;
    const float *shared_power; /* the running sum of ((k + 1) delta_f)^(-7/3) / S; see cs_band */
    const float *cell_weights; /* for each cell, three sums: of 1 / S times 1, x and x^2 */
} cs_segment_set;

/* Short filters that turn a root's series into its members'. */
typedef struct {
    int32_t block_length; /* samples; a filter has half as many bins */
    int32_t half_width;   /* samples either side of 0 that a filter spans */
    int32_t first_bin;    /* of the roots, in bins of the segment */
    float bins_per_step;  /* segment bins per filter bin */
    cs_complex *filters;  /* one row for each member */
    float *errors;        /* CS_ERROR_BANDS for each member: sums of |filter - ratio|^2 */
} cs_filter_design;

typedef struct {
    float sigmasq;
    float missing_power; /* the variance of the error in a filtered SNR */
} cs_template_norm;

/* How the members' filters fare under one PSD. */
typedef struct {
    const float *errors;     /* the design's */
    const float *band_noise; /* CS_ERROR_BANDS: mean noise power of a block's bins */
    const cs_member_range *groups;
    int32_t group_count;
    /* For each group and band, the weight of a block's power in its loudness: the size of the
     * filters' error there, relative to that in Gaussian noise. */
    float *loudness_weights;
} cs_filter_check;

/* rows[template][segment][k] = scale x spectrum x conj(template), zero outside the band. */
typedef struct {
    const int32_t *entries; /* NULL: only the entry `first` */
    int32_t first, count;
    int32_t first_segment, segment_count;
    int32_t row_length;
    float scale;
    cs_complex *rows;
} cs_correlation;

/* Row `data` of a peak: a block of a root's series, or after the blocks a whole segment. */
typedef struct {
    int32_t segment;
    int32_t start; /* even; in samples from the segment's start, round the circle */
} cs_row_source;

/* Cuts one group's series, at half the sample rate, into the engine's data. */
typedef struct {
    const cs_complex *series; /* samples / 2 for each segment */
    const cs_row_source *sources;
    int32_t block_count, block_length;
    const float *loudness_weights; /* the group's */
    cs_member_range members;
    float loudness_limit; /* a segment with a louder block is left to direct filtering */
    float *loudness;      /* scratch: block_count + segments */
    cs_complex *blocks;
    cs_data_placement *placements;
    uint8_t *redo;        /* segments x members: set for what is left */
    int32_t member_count; /* of the slice */
} cs_block_cut;

/* Finds the contenders, as cs_peak_job defines them, in the series of a cs_correlation. */
typedef struct {
    const cs_template_norm *norms;
    int32_t first_segment_row; /* a peak's `data` for segment 0 */
    int32_t bin_size;
    float threshold;
} cs_series_scan;

typedef struct {
    float q, offset;
} cs_sine_gaussian;

/* A candidate with its exact values. */
typedef struct {
    int32_t member, segment, position;
    cs_complex snr;
    float chisq, sg_chisq;
} cs_point;

/* Evaluates candidates exactly and clusters them. A candidate whose value is further from the
 * truth than its margin sets `redo`, and its template gives no triggers in that segment. */
typedef struct {
    const cs_peak *peaks;
    int64_t peak_count;
    const cs_row_source *sources;
    const cs_template_norm *norms;
    uint8_t *redo; /* NULL: the candidates are trusted */
    int32_t
        *edges; /* scratch: from its first_edge on, each member's chi-squared bins and their end */
    float threshold;
    int32_t window; /* 0: no clustering */
    bool findchirp; /* else symmetric */
    float chisq_threshold, sg_threshold;
    const cs_sine_gaussian *tiles; /* NULL: no sine-Gaussian veto */
    cs_pool *scratch_pool;
    char **scratch; /* grown in scratch_pool as needed, and kept for the next call */
} cs_settlement;

/* For one spectrum; scratch has the size of `moments`. */
typedef cs_status cs_take_moments_step(cs_device *device, const cs_segment_set *data,
                                       const cs_complex *spectrum, cs_complex *moments,
                                       cs_complex *scratch);

typedef cs_status cs_design_filters_step(cs_device *device, const cs_template_table *table,
                                         const cs_filter_design *design);

/* check may be NULL, where there are no filters. */
typedef cs_status cs_weigh_step(cs_device *device, const cs_template_table *table,
                                const cs_segment_set *data, const cs_filter_check *check,
                                cs_template_norm *norms);

/* Leaves the rows' inverse transforms in their place. */
typedef cs_status cs_filter_segments_step(cs_device *device, const cs_template_table *table,
                                          const cs_segment_set *data, const cs_correlation *job);

typedef cs_status cs_cut_blocks_step(cs_device *device, const cs_segment_set *data,
                                     const cs_block_cut *cut);

typedef cs_status cs_scan_series_step(cs_device *device, const cs_segment_set *data,
                                      const cs_correlation *job, const cs_series_scan *scan,
                                      const cs_peak_list *list);

/* The triggers lie in the scratch, sorted by member and time; *count is on the host. */
typedef cs_status cs_settle_step(cs_device *device, const cs_template_table *table,
                                 const cs_segment_set *data, const cs_settlement *job,
                                 const cs_point **triggers, int64_t *count);

struct cs_search_ops {
    cs_take_moments_step *take_moments;
    cs_design_filters_step *design_filters;
    cs_weigh_step *weigh;
    cs_filter_segments_step *filter_segments;
    cs_cut_blocks_step *cut_blocks;
    cs_scan_series_step *scan_series;
    cs_settle_step *settle;
};

extern const struct cs_search_ops cs_cuda_search_ops;

#ifdef __cplusplus
}
#endif
#endif
