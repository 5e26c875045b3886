/* The kernels that find candidates: samples of a template's SNR series that could be triggers.
 *
 *     z(t) = (4 delta_f / sigma) x sum over k of d(k) conj(h(k)) exp(2 pi i k t / samples)
 *     sigma^2 = 4 delta_f x sum over k of |h(k)|^2 / S(k)
 *
 * Here t counts samples, and |z| is the SNR. docs/method.md explains each step. */
#ifndef CS_KERNELS_CANDIDATES_H
#define CS_KERNELS_CANDIDATES_H

#include "kernels/filter.h"
#include "kernels/segment_set.h"
#include "kernels/template_table.h"

enum { CS_ERROR_BANDS = 256 }; /* equal bands over which a filter's error is kept */
enum { CS_MOST_FIRST_STEP = 16 };

/* Short filters that turn a root's series into its members'. Bin s - first_step of a filter
 * approximates
 *
 *     h_member(k) / h_root(k) x exp(-2 pi i s shift / block_length),   k = s x bins_per_step,
 *
 * with an impulse response that is cut to half_width samples either side of 0. */
typedef struct {
    int32_t block_length; /* samples; a filter has half as many bins */
    int32_t half_width;
    int32_t first_step;  /* so that the filters can taper off above the Nyquist frequency */
    float bins_per_step; /* segment bins per filter bin */
    cs_complex *filters; /* one row for each member */
    float *errors;       /* CS_ERROR_BANDS for each member: sums of |filter - ratio|^2 */
} cs_filter_design;

/* Each member's sigma^2 under each PSD and, where there are filters, how these fare under it. */
typedef struct {
    const float *errors;     /* the design's; NULL: only sigmasq and unusable are set */
    const float *band_noise; /* PSDs x CS_ERROR_BANDS: mean noise power of a block's bins */
    /* PSDs x members: */
    float *sigmasq;
    float *gains;         /* 1 / sigma */
    float *missing_power; /* the variance of the error in a filtered SNR */
    cs_template_placement *placements;
    /* PSDs x groups x CS_ERROR_BANDS: the weight of a block's power in its loudness, which is the
     * size of the filters' error there relative to that in Gaussian noise. */
    float *loudness_weights;
    float *loudness_limits; /* PSDs x groups: a segment with a louder block is filtered directly */
    uint8_t *redo;          /* segments x members: set where a member is left to direct filtering */
    int32_t *unusable;      /* starts as 0; becomes 1 + a member whose sigma^2 is not positive */
} cs_norm_set;

/* rows[template][segment](t) = scale x sum over k of d(k) conj(h(k)) exp(2 pi i k t / row_length)
 */
typedef struct {
    const int32_t *entries; /* entries[first] on; NULL: the table's own, from `first` on */
    int32_t first, count;
    int32_t first_segment, segment_count;
    int32_t row_length; /* samples, or half of that */
    float scale;
    cs_complex *rows;
} cs_correlation;

/* A block of a root's series. */
typedef struct {
    int32_t segment;
    int32_t start; /* even; in samples from the segment's start, round the circle */
} cs_block_place;

/* Samples and bins of a segment in which the whitened data is loud. */
typedef struct {
    int32_t segment, begin, end;
    int32_t first_bin, end_bin;
    float snr_squared;
} cs_loud_tile;

/* In any order. It keeps counting when it is full. */
typedef struct {
    cs_loud_tile *tiles;
    uint32_t *count;
    int32_t capacity;
} cs_loud_tile_list;

/* The SNR^2 of the whitened data in tiles. Row r holds the bins from r x length / 2 on, at `length`
 * even times round the segment. */
typedef struct {
    float *tiles; /* segments x rows x length */
    int32_t rows, length;
} cs_tile_map;

CS_INLINE float *cs_tile_row(const cs_tile_map *spectrogram, int32_t segment, int32_t row) {
    return spectrogram->tiles + ((int64_t)segment * spectrogram->rows + row) * spectrogram->length;
}

/* Filters a segment with `rows` sine windows of `length` bins, half a length apart, on the whitened
 * data. In each of `ticks` equal parts of the segment, it lists a row's loudest SNR if that is
 * loud.
 */
typedef struct {
    int32_t segment, rows, length, ticks;
    cs_complex *scratch; /* rows x length */
    cs_loud_tile_list list;
    cs_tile_map spectrogram; /* it is filled if its length is this one */
} cs_excess_search;

/* Cuts the half-rate series of neighbouring groups' roots into the engine's data: for each group
 * and place, the Fourier transform of block_length / 2 values, turned round to start at
 * first_step. Blocks that a loud tile reaches outside the screened bins are to skip the screen. */
typedef struct {
    const cs_complex *series; /* groups x segments x samples / 2 */
    int32_t first_group, group_count;
    const cs_block_place *places;
    int32_t block_count, block_length; /* of each group */
    int32_t block_stride, first_step;
    cs_loud_tile_list loud_tiles; /* without a count, there is no screen */
    int32_t first_screened_bin, end_screened_bin;
    float *loudness;   /* scratch: groups x block_count */
    uint8_t *too_loud; /* scratch: groups x segments */
    cs_complex *blocks;
    cs_data_placement *placements;
} cs_block_cut;

/* Finds the contenders, as cs_peak_job defines them, in the series of a cs_correlation. A peak's
 * `data` is its segment. */
typedef struct {
    const float *sigmasq; /* PSDs x members */
    int32_t member_count;
    int32_t bin_size, valley_width;
    float threshold;
} cs_series_scan;

typedef cs_status cs_tabulate_step(cs_device *device, const cs_template_table *table,
                                   const cs_tabulation *job);

/* M of shared/cell.h, for one segment; scratch has the size of `moments`. */
typedef cs_status cs_take_moments_step(cs_device *device, const cs_segment_set *data,
                                       const cs_complex *spectrum, cs_complex *moments,
                                       cs_complex *scratch);

typedef cs_status cs_find_excess_step(cs_device *device, const cs_segment_set *data,
                                      const cs_excess_search *job);

typedef cs_status cs_design_filters_step(cs_device *device, const cs_template_table *table,
                                         const cs_filter_design *design);

typedef cs_status cs_measure_norms_step(cs_device *device, const cs_template_table *table,
                                        const cs_segment_set *data, const cs_norm_set *norms);

typedef cs_status cs_filter_segments_step(cs_device *device, const cs_template_table *table,
                                          const cs_segment_set *data, const cs_correlation *job);

/* Sets norms->redo for the members of a group, in a segment where it has too loud a block. */
typedef cs_status cs_cut_blocks_step(cs_device *device, const cs_template_table *table,
                                     const cs_segment_set *data, const cs_norm_set *norms,
                                     const cs_block_cut *cut);

typedef cs_status cs_scan_series_step(cs_device *device, const cs_segment_set *data,
                                      const cs_correlation *job, const cs_series_scan *scan,
                                      const cs_peak_list *list);

#endif
