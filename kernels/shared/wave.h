/* Reading a template's value from its table (kernels/waveform_table.h). */
#ifndef CS_KERNELS_SHARED_WAVE_H
#define CS_KERNELS_SHARED_WAVE_H

#include "kernels/search.h"
#include "kernels/shared/fast_math.h"

/* The piece that holds a bin: u = (k - first_bin) x du - 1, for first_bin <= k < end_bin. */
typedef struct {
    cs_piece piece;
    int32_t first_bin, end_bin;
    float du;
} cs_stretch;

CS_INLINE const cs_piece *cs_piece_of(const cs_template_table *table, int32_t entry,
                                      int32_t number) {
    return table->pieces + (int64_t)entry * table->grid.count + (number - table->grid.first);
}

CS_INLINE cs_stretch cs_stretch_at(const cs_template_table *table, int32_t entry, int32_t k) {
    const int32_t resolution = table->grid.resolution, octave = cs_octave_of(k);
    const int32_t width = 1 << CS_MAX(octave - resolution, 0);
    const cs_stretch stretch = {*cs_piece_of(table, entry, cs_piece_number(resolution, k)),
                                k & -width, (k & -width) + width,
                                (float)(2 << resolution) / (float)(1 << octave)};
    return stretch;
}

CS_INLINE float cs_stretch_u(const cs_stretch *stretch, int32_t k) {
    return (float)(k - stretch->first_bin) * stretch->du - 1;
}

CS_INLINE float cs_cubic(const float c[4], float u) {
    return c[0] + u * (c[1] + u * (c[2] + u * c[3]));
}

CS_INLINE float cs_cubic_slope(const float c[4], float u) {
    return c[1] + u * (2 * c[2] + u * 3 * c[3]);
}

CS_INLINE float cs_stretch_amplitude(const cs_stretch *stretch, int32_t k) {
    return cs_exp(cs_cubic(stretch->piece.log_amplitude, cs_stretch_u(stretch, k)));
}

/* conj(h) exp(2 pi i turns) */
CS_INLINE cs_complex cs_stretch_conjugate(const cs_stretch *stretch, int32_t k, float turns) {
    return cs_scale(cs_phasor(turns - cs_cubic(stretch->piece.turns, cs_stretch_u(stretch, k))),
                    cs_stretch_amplitude(stretch, k));
}

CS_INLINE const cs_complex *cs_spectrum_of(const cs_segment_set *data, int32_t segment) {
    return data->spectra + (int64_t)segment * (data->samples / 2 + 1);
}

CS_INLINE cs_instant cs_point_instant(const cs_segment_set *data, const cs_point *point) {
    return cs_instant_of(data->analyse_begin[point->segment] + point->position, data->samples);
}

#endif
