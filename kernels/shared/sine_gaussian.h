/* The sine-Gaussian chi-squared (Nitz, arXiv:1709.08974): the power in tiles above the frequency at
 * which the template ends, where a signal has none and many glitches do. */
#ifndef CS_KERNELS_SHARED_SINE_GAUSSIAN_H
#define CS_KERNELS_SHARED_SINE_GAUSSIAN_H

#include "kernels/shared/piece_fit.h"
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

/* A tile as a wave, but for its pieces. Where its amplitude is below exp(-12), it is left out. */
CS_INLINE cs_wave cs_tile_wave(cs_tile_band tile, const cs_piece *pieces) {
    const float reach =
        (float)tile.first_bin < tile.centre ? 7 * tile.centre / tile.q + 2 : INFINITY;
    const cs_band band = {(int32_t)fmaxf((float)tile.first_bin, tile.centre - reach),
                          (int32_t)fminf((float)tile.end_bin, tile.centre + reach), false};
    const cs_piece_grid none = {CS_MIN_RESOLUTION, 0, 0};
    const cs_wave wave = {pieces,
                          band.first_bin < band.end_bin
                              ? cs_grid_covering(CS_MIN_RESOLUTION, band.first_bin, band.end_bin)
                              : none,
                          band};
    return wave;
}

/* In a table of any tile. */
enum { CS_MOST_TILE_PIECES = 30 << CS_MIN_RESOLUTION };

CS_INLINE cs_piece cs_tile_piece(cs_tile_band tile, int32_t number) {
    const double low = cs_piece_start(CS_MIN_RESOLUTION, number),
                 high = cs_piece_start(CS_MIN_RESOLUTION, number + 1);
    const double nodes[] = {-CS_OUTER_NODE, -CS_INNER_NODE, CS_INNER_NODE, CS_OUTER_NODE};
    cs_wave_value values[CS_PIECE_NODES];
    for (int i = 0; i < CS_PIECE_NODES; i++) {
        const double ratio = (low + high + nodes[i] * (high - low)) / (2 * tile.centre);
        const double spread = 0.5 * tile.q * (ratio - 1);
        const float mirror = tile.q * tile.q * (float)ratio; /* the image at negative frequency */
        values[i].turns = 0;
        values[i].log_amplitude = -spread * spread + (mirror < 16 ? log1pf(expf(-mirror)) : 0);
    }
    return cs_fit_piece(values);
}

/* From the sums of tile x data and of tile^2 / S. */
CS_INLINE float cs_tile_snr_squared(const cs_segment_set *data, cs_complex sum, float power) {
    return power > 0 ? 4 * data->delta_f * cs_power(sum) / power : 0;
}

#endif
