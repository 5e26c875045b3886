/* Reading a template's value from its table (kernels/waveform_table.h). */
#ifndef CS_KERNELS_SHARED_WAVE_H
#define CS_KERNELS_SHARED_WAVE_H

#include "kernels/shared/fast_math.h"
#include "kernels/template_table.h"

/* One entry of a table. */
typedef struct {
    const cs_piece *pieces;
    cs_piece_grid grid;
    cs_band band;
} cs_wave;

CS_INLINE cs_wave cs_wave_of(const cs_template_table *table, int32_t index) {
    const cs_table_entry *entry = &table->entries[index];
    const cs_wave wave = {table->pieces + entry->first_piece, entry->grid, entry->band};
    return wave;
}

CS_INLINE const cs_piece *cs_piece_of(const cs_wave *wave, int32_t number) {
    return wave->pieces + (number - wave->grid.first);
}

/* A piece with its bins: u = (k - first_bin) x du - 1, for first_bin <= k < end_bin. */
typedef struct {
    cs_piece piece;
    int32_t first_bin, end_bin;
    float du;
} cs_placed_piece;

CS_INLINE cs_placed_piece cs_piece_at(const cs_wave *wave, int32_t k) {
    const int32_t resolution = wave->grid.resolution, octave = cs_octave_of(k);
    const int32_t width = 1 << CS_MAX(octave - resolution, 0);
    const cs_placed_piece placed = {*cs_piece_of(wave, cs_piece_number(resolution, k)), k & -width,
                                    (k & -width) + width, cs_power_of_two(resolution + 1 - octave)};
    return placed;
}

CS_INLINE float cs_piece_u(const cs_placed_piece *placed, int32_t k) {
    return (float)(k - placed->first_bin) * placed->du - 1;
}

CS_INLINE float cs_cubic(const float c[4], float u) {
    return c[0] + u * (c[1] + u * (c[2] + u * c[3]));
}

CS_INLINE float cs_cubic_slope(const float c[4], float u) {
    return c[1] + u * (2 * c[2] + u * 3 * c[3]);
}

/* How long before t = 0 the wave passes a frequency, in samples. */
CS_INLINE float cs_delay_at(const cs_wave *wave, int32_t k, int32_t samples) {
    const cs_placed_piece placed = cs_piece_at(wave, k);
    return cs_cubic_slope(placed.piece.turns, cs_piece_u(&placed, k)) * placed.du * (float)samples;
}

/* |h(k)| */
CS_INLINE float cs_piece_amplitude(const cs_placed_piece *placed, int32_t k) {
    return cs_exp(cs_cubic(placed->piece.log_amplitude, cs_piece_u(placed, k)));
}

/* |h(k)|^2 / S(k) */
CS_INLINE float cs_piece_power(const cs_placed_piece *placed, const float *inverse_psd, int32_t k) {
    const float amplitude = cs_piece_amplitude(placed, k);
    return amplitude * amplitude * inverse_psd[k];
}

/* |h(k)|^2 over the term that cs_segment_set's inspiral_sums has there. */
CS_INLINE float cs_inspiral_scale(const cs_wave *wave, int32_t k, float delta_f) {
    const cs_placed_piece placed = cs_piece_at(wave, k);
    const float amplitude = cs_piece_amplitude(&placed, k);
    return amplitude * amplitude * powf((float)(k + 1) * delta_f, 7 / 3.0f);
}

/* conj(h) exp(2 pi i turns) */
CS_INLINE cs_complex cs_piece_conjugate_at(const cs_piece *piece, float u, float turns) {
    return cs_scale(cs_phasor(turns - cs_cubic(piece->turns, u)),
                    cs_exp(cs_cubic(piece->log_amplitude, u)));
}

CS_INLINE cs_complex cs_piece_conjugate(const cs_placed_piece *placed, int32_t k, float turns) {
    return cs_piece_conjugate_at(&placed->piece, cs_piece_u(placed, k), turns);
}

#endif
