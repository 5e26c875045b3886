/* Glitches, as tiles of the whitened data with excess power, and the blocks that they reach. */
#ifndef CS_KERNELS_SHARED_EXCESS_H
#define CS_KERNELS_SHARED_EXCESS_H

#include "kernels/candidates.h"
#include "kernels/shared/wave.h"

/* Gaussian noise has such a tile once in 1000 s. */
#define CS_LOUD_TILE_SNR_SQUARED 32.0f

/* A block skips the screen where a glitch could add this much SNR outside the screen's band. Less
 * than that moves the screen's statistic by under one standard deviation. */
#define CS_MOST_UNSEEN_SNR 0.5f

enum { CS_EXCESS_SAMPLED_MEMBERS = 8 };

/* The bin at which a row's window starts; its middle half starts at row x length / 2. */
CS_INLINE int32_t cs_excess_row_start(const cs_excess_search *job, int32_t row) {
    return row * (job->length / 2) - job->length / 4;
}

/* A bin of the data, whitened, at place `index` of a window. */
CS_INLINE cs_complex cs_excess_input(cs_complex bin, float inverse_psd, int32_t index,
                                     int32_t length) {
    const float window = cs_phasor(((float)index + 0.5f) * (0.5f / (float)length)).im;
    return cs_scale(bin, window / sqrtf(CS_MAX(inverse_psd, 1e-37f)));
}

CS_INLINE void cs_note_excess(const cs_segment_set *data, const cs_excess_search *job, int32_t row,
                              int32_t tick) {
    const int32_t count = job->length / job->ticks, hop = job->length / 2;
    const cs_complex *tiles = job->scratch + (int64_t)row * job->length + tick * count;
    float power = 0;
    for (int32_t i = 0; i < count; i++)
        power = CS_MAX(power, tiles[i].re * tiles[i].re + tiles[i].im * tiles[i].im);
    for (int32_t i = 0; job->spectrogram.length == job->length && i < count; i++)
        cs_tile_row(&job->spectrogram, job->segment, row)[tick * count + i] =
            4 * data->delta_f * cs_power(tiles[i]) / (float)hop;
    const float snr_squared = 4 * data->delta_f * power / (float)hop;
    if (snr_squared <= CS_LOUD_TILE_SNR_SQUARED)
        return;
    const int64_t samples = data->samples;
    const cs_loud_tile tile = {job->segment,
                               (int32_t)((tick * count - 1) * samples / job->length),
                               (int32_t)((tick + 1) * count * samples / job->length),
                               row * hop,
                               (row + 1) * hop,
                               snr_squared};
    const uint32_t slot = cs_count_up(job->list.count);
    if (slot < (uint32_t)job->list.capacity)
        job->list.tiles[slot] = tile;
}

/* The most SNR^2 that a member can take from a tile's part in these bins: the tile's, times the
 * member's share of power there, over the number of tiles that the member crosses on its way. */
CS_INLINE float cs_unseen_snr_squared(const cs_template_table *table, const cs_segment_set *data,
                                      const cs_norm_set *norms, const cs_loud_tile *tile,
                                      int32_t member, int32_t begin, int32_t end) {
    const cs_wave wave = cs_wave_of(table, member);
    const int32_t psd = data->windows[tile->segment].psd;
    const int32_t first = CS_MAX(begin, wave.band.first_bin),
                  last = CS_MIN(end, wave.band.end_bin) - 1;
    if (first > last)
        return 0;
    const double *sums = cs_psd_of(data, psd).inspiral_sums;
    const float share = 4 * data->delta_f * (float)(sums[last] - sums[first - 1]) *
                        fmaxf(cs_inspiral_scale(&wave, first, data->delta_f),
                              cs_inspiral_scale(&wave, last, data->delta_f)) /
                        norms->sigmasq[(int64_t)psd * table->member_count + member];
    const float crossing =
        fabsf(cs_delay_at(&wave, first, data->samples) - cs_delay_at(&wave, last, data->samples));
    return tile->snr_squared * share /
           (1 + crossing * (float)(last + 1 - first) / (float)data->samples);
}

/* Those that hold any of these samples of the root's series, which runs round a circle. */
CS_INLINE void cs_unscreen_blocks(const cs_segment_set *data, const cs_block_cut *cut,
                                  int32_t group, int32_t segment, float begin, float end) {
    const cs_segment_window window = data->windows[segment];
    for (int turn = -1; turn <= 1; turn++) {
        const float origin = (float)(cut->places[window.first_block].start + turn * data->samples);
        const float stride = (float)cut->block_stride;
        const float first = fmaxf(ceilf((begin - origin - (float)cut->block_length) / stride), 0);
        const float last = fminf(floorf((end - origin) / stride), (float)(window.block_count - 1));
        for (int32_t block = (int32_t)first; block <= (int32_t)last; block++)
            cut->placements[group * cut->block_count + window.first_block + block].unscreened =
                true;
    }
}

/* Evenly spaced members, then the two that reach frequencies which all of those may lack. */
CS_INLINE int32_t cs_sampled_member(cs_member_range members, int32_t i) {
    if (i >= CS_EXCESS_SAMPLED_MEMBERS)
        return i == CS_EXCESS_SAMPLED_MEMBERS ? members.highest_member : members.lowest_member;
    return members.first_member + i * (members.member_count - 1) / (CS_EXCESS_SAMPLED_MEMBERS - 1);
}

CS_INLINE void cs_judge_tile_part(const cs_template_table *table, const cs_segment_set *data,
                                  const cs_norm_set *norms, const cs_block_cut *cut, int32_t group,
                                  const cs_loud_tile *tile, int32_t begin, int32_t end) {
    const cs_member_range members = table->groups[cut->first_group + group];
    bool matters = false;
    for (int32_t i = 0; begin < end && !matters && i < CS_EXCESS_SAMPLED_MEMBERS + 2; i++) {
        const int32_t member = cs_sampled_member(members, i);
        matters = cs_unseen_snr_squared(table, data, norms, tile, member, begin, end) >
                  CS_MOST_UNSEEN_SNR * CS_MOST_UNSEEN_SNR;
    }
    if (!matters)
        return;
    const cs_wave root = cs_wave_of(table, table->member_count + cut->first_group + group);
    const float low = cs_delay_at(&root, CS_MAX(begin, root.band.first_bin), data->samples),
                high = cs_delay_at(&root, CS_MIN(end, root.band.end_bin) - 1, data->samples);
    cs_unscreen_blocks(data, cut, group, tile->segment, (float)tile->begin + fminf(low, high),
                       (float)tile->end + fmaxf(low, high));
}

/* Once the group's blocks are placed, for every `step`th tile from the `first`th. */
CS_INLINE void cs_unscreen_glitches(const cs_template_table *table, const cs_segment_set *data,
                                    const cs_norm_set *norms, const cs_block_cut *cut,
                                    int32_t group, int32_t first, int32_t step) {
    const uint32_t count = cut->loud_tiles.count ? *cut->loud_tiles.count : 0;
    if (count > (uint32_t)cut->loud_tiles.capacity) {
        for (int32_t block = first; block < cut->block_count; block += step)
            cut->placements[group * cut->block_count + block].unscreened = true;
        return;
    }
    for (int32_t i = first; i < (int32_t)count; i += step) {
        const cs_loud_tile *tile = &cut->loud_tiles.tiles[i];
        cs_judge_tile_part(table, data, norms, cut, group, tile, tile->first_bin,
                           CS_MIN(tile->end_bin, cut->first_screened_bin));
        cs_judge_tile_part(table, data, norms, cut, group, tile,
                           CS_MAX(tile->first_bin, cut->end_screened_bin), tile->end_bin);
    }
}

#endif
