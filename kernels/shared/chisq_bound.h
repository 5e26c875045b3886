/* A glitch gives its excess to the few chi-squared bins in which the template's track crosses it.
 * Those alone bound the chi-squared from below, at a tenth of its cost:
 *
 *     chisq >= p x sum over any of the bins of |z_j|^2 - |z|^2.
 *
 * The spectrogram only says where to look, so its errors can cost time but never a trigger. */
#ifndef CS_KERNELS_SHARED_CHISQ_BOUND_H
#define CS_KERNELS_SHARED_CHISQ_BOUND_H

#include "kernels/shared/point.h"
#include "kernels/shared/point_cuts.h"
#include "kernels/shared/team.h"

enum { CS_TRACK_PROBES = 32, CS_PROBED_TILES = 16 };
enum { CS_RUN_BINS = 8, CS_BOUND_RUNS = 3, CS_MOST_RUN_CELLS = 511 };

/* Gaussian noise has such a tile on one track in a thousand. */
#define CS_TRACK_SNR_SQUARED 26.0f

/* The bound is summed in another order than the chi-squared. */
#define CS_BOUND_SAFETY (1 - 1e-3f)

CS_INLINE bool cs_worth_bounding(const cs_evaluation *job, const cs_point *point) {
    const cs_point_cuts *cuts = &job->cuts;
    return !(point->state & CS_POINT_BOUNDED) && cs_least_snr(point) > cuts->chisq_threshold &&
           cuts->entries[point->member].chisq_bins > 1 && !cs_is_spared(cuts, point);
}

/* The loudest tile on the template's way from one frequency to another. */
CS_INLINE float cs_track_snr_squared(const cs_segment_set *data, const cs_tile_map *spectrogram,
                                     const cs_point *point, const cs_wave *wave,
                                     cs_bin_range bins) {
    const int32_t length = spectrogram->length, last_bin = wave->band.end_bin - 1;
    const int32_t low = CS_MIN(bins.begin, last_bin), high = CS_MIN(bins.end, last_bin);
    const float *tiles = cs_tile_row(spectrogram, point->segment,
                                     CS_MIN((low + high) / length, spectrogram->rows - 1));
    const float sample = (float)(data->windows[point->segment].analyse_begin + point->position);
    const float per_sample = (float)length / (float)data->samples;
    const float start = (sample - cs_delay_at(wave, low, data->samples)) * per_sample,
                end = (sample - cs_delay_at(wave, high, data->samples)) * per_sample;
    const int32_t first = (int32_t)cs_nearest(fminf(start, end));
    const int32_t count = (int32_t)fminf(fabsf(end - start) + 1.5f, (float)length);
    const int32_t step = 1 + count / CS_PROBED_TILES;
    float loudest = 0;
    for (int32_t i = 0; i < count; i += step)
        loudest = CS_MAX(loudest, tiles[(first + i) & (length - 1)]);
    return loudest;
}

/* The chi-squared bin in which the track is loudest, or -1 if it is quiet. */
CS_INLINE int32_t cs_crossing_bin(const cs_exact_inputs *inputs, const cs_evaluation *job,
                                  cs_team team, const cs_point *point) {
    const cs_wave wave = cs_wave_of(&inputs->table, point->member);
    const int32_t bins = inputs->table.entries[point->member].chisq_bins;
    const int32_t *edges = cs_point_edges(inputs, point);
    float loudest = 0, weights = 0, moment = 0;
    for (int32_t probe = team.lane; probe < CS_TRACK_PROBES; probe += team.size) {
        const int32_t first = probe * bins / CS_TRACK_PROBES;
        const int32_t end = CS_MAX((probe + 1) * bins / CS_TRACK_PROBES, first + 1);
        const cs_bin_range range = {edges[first], edges[end]};
        const float own =
            cs_track_snr_squared(&inputs->data, &job->spectrogram, point, &wave, range);
        const float weight = own * own * own;
        loudest = CS_MAX(loudest, own);
        weights += weight;
        moment += weight * 0.5f * (float)(first + end);
    }
    const float centre = cs_team_sum(team, moment) / cs_team_sum(team, weights);
    return cs_team_max(team, loudest) > CS_TRACK_SNR_SQUARED && centre < (float)bins
               ? (int32_t)centre
               : -1;
}

/* Neighbouring chi-squared bins, with the sum over the band that they fill. */
typedef struct {
    cs_band_sum sum;
    const int32_t *edges;
    int32_t bins; /* 0: it is not to be summed */
} cs_bin_run;

/* Run 0 is centred on the crossing, and the next two lie above and below it. */
CS_INLINE cs_bin_run cs_bin_run_of(const cs_exact_inputs *inputs, const cs_point *point,
                                   int32_t crossing, int32_t run) {
    const int32_t bins = inputs->table.entries[point->member].chisq_bins;
    const int32_t start = CS_MAX(CS_MIN(crossing - CS_RUN_BINS / 2, bins - CS_RUN_BINS), 0) +
                          (run % 2 ? run + 1 : -run) / 2 * CS_RUN_BINS;
    const int32_t first = CS_MIN(CS_MAX(start, 0), bins);
    const int32_t count = CS_MIN(CS_MAX(start + CS_RUN_BINS, 0), bins) - first;
    const int32_t *edges = cs_point_edges(inputs, point) + first;
    cs_wave wave = cs_wave_of(&inputs->table, point->member);
    wave.band.first_bin = edges[0];
    wave.band.end_bin = edges[count];
    const bool fits = edges[0] < edges[count] &&
                      cs_cell_of(edges[count]) - cs_cell_of(edges[0]) < CS_MOST_RUN_CELLS;
    const cs_bin_run made = {cs_band_sum_at(&inputs->data, point, wave), edges, fits ? count : 0};
    return made;
}

/* `squares` is the unscaled sum of |z_j|^2 over some of the bins. */
CS_INLINE bool cs_bound_vetoes(const cs_exact_inputs *inputs, const cs_evaluation *job,
                               const cs_point *point, float squares) {
    const int32_t bins = inputs->table.entries[point->member].chisq_bins;
    const float scale = cs_point_scale(inputs, point), snr = cs_most_snr(point);
    const float chisq = CS_BOUND_SAFETY * (float)bins * scale * scale * squares - snr * snr;
    return cs_reweighted_snr(snr, cs_reduced_chisq(chisq, bins)) < job->cuts.newsnr_threshold;
}

CS_INLINE void cs_note_bound(cs_point *point, bool vetoed) {
    point->state |= CS_POINT_BOUNDED;
    if (vetoed)
        point->state = (point->state | CS_POINT_VETOED) & ~(uint32_t)CS_POINT_REQUESTED;
}

#endif
