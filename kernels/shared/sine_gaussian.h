/* The sine-Gaussian chi-squared (Nitz, arXiv:1709.08974): the power in tiles above the frequency at
 * which the template ends, where a signal has none and many glitches do. */
#ifndef CS_KERNELS_SHARED_SINE_GAUSSIAN_H
#define CS_KERNELS_SHARED_SINE_GAUSSIAN_H

#include "kernels/shared/point.h"
#include "kernels/shared/reweighted_snr.h"

/* PyCBC sums a tile this far either side of its centre. */
#define CS_TILE_REACH_HZ 50.0f

typedef struct {
    int32_t first_bin, end_bin;
    float centre, q; /* the centre in bins */
} cs_tile_band;

/* The template is taken to end where its last chi-squared bin would, were it as wide as the one
 * before. As in PyCBC, a tile starts no lower than the tile before it. */
CS_INLINE cs_tile_band cs_tile_band_of(const cs_exact_inputs *inputs,
                                       const cs_sine_gaussian_veto *job, const cs_point *point,
                                       int32_t index, int32_t lowest_bin) {
    const cs_segment_set *data = &inputs->data;
    const cs_table_entry *entry = &inputs->table.entries[point->member];
    const cs_sine_gaussian tile = job->tiles[entry->first_tile + index];
    const int32_t *last_edge = cs_point_edges(inputs, point) + entry->chisq_bins - 1;
    const float centre = (float)(2 * last_edge[0] - last_edge[-1]) + tile.offset / data->delta_f;
    const float reach = CS_TILE_REACH_HZ / data->delta_f;
    const cs_tile_band band = {CS_MAX((int32_t)(centre - reach), lowest_bin),
                               (int32_t)(centre + reach), centre, tile.q};
    return band;
}

/* Not for quiet triggers, nor where a tile comes near the resampling filter's edge. */
CS_INLINE bool cs_wants_tiles(const cs_exact_inputs *inputs, const cs_sine_gaussian_veto *job,
                              const cs_point *point) {
    const cs_table_entry *entry = &inputs->table.entries[point->member];
    const float reduced =
        point->snr > job->chisq_threshold ? cs_reduced_chisq(point->chisq, entry->chisq_bins) : 0;
    bool wanted = entry->tile_count > 0 && entry->chisq_bins > 1 &&
                  cs_reweighted_snr(point->snr, reduced) >= job->threshold;
    for (int32_t i = 0; wanted && i < entry->tile_count; i++)
        wanted = (float)cs_tile_band_of(inputs, job, point, i, 0).end_bin <=
                 0.45f * (float)(inputs->data.samples + 2);
    return wanted;
}

CS_INLINE float cs_tile_at(cs_tile_band band, int32_t k) {
    const float ratio = (float)k / band.centre, spread = 0.5f * band.q * (ratio - 1);
    return cs_exp(-spread * spread) * (1 + cs_exp(-band.q * band.q * ratio));
}

/* From the sums of tile x data and of tile^2 / S. */
CS_INLINE float cs_tile_snr_squared(const cs_segment_set *data, cs_complex sum, float power) {
    return power > 0 ? 4 * data->delta_f * cs_power(sum) / power : 0;
}

#endif
