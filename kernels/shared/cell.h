/* The exact step's shortcut. Each octave of the spectrum is cut into 256 cells, so narrow that a
 * template times a time shift is, within one, a tone times a smooth function. With x running from
 * -1 to 1 across a cell of W bins, that function is the polynomial through its values at 8
 * Chebyshev nodes. L_n being 1 at node n and 0 at the others, the data's moments
 *
 *     M[j][n] = sum over m < W of d[start + m] L_n(x) exp(2 pi i m j / 2W),   j < 2W
 *
 * serve every template and every time: a cell then costs 8 terms, whatever its width. */
#ifndef CS_KERNELS_SHARED_CELL_H
#define CS_KERNELS_SHARED_CELL_H

#include "kernels/segment_set.h"
#include "kernels/shared/wave.h"

enum { CS_CELL_BITS = 8, CS_OCTAVE_CELLS = 1 << CS_CELL_BITS };

/* Up to bin 512, each bin is a cell. */
CS_INLINE int32_t cs_cell_of(int32_t k) {
    const int32_t width_bits = CS_MAX(cs_octave_of(k) - CS_CELL_BITS, 0);
    return width_bits * CS_OCTAVE_CELLS + (k >> width_bits);
}

CS_INLINE int32_t cs_cell_width_bits(int32_t cell) {
    return CS_MAX((cell >> CS_CELL_BITS) - 1, 0);
}

CS_INLINE int32_t cs_cell_start(int32_t cell) {
    const int32_t width_bits = cs_cell_width_bits(cell);
    return (cell - width_bits * CS_OCTAVE_CELLS) << width_bits;
}

CS_INLINE float cs_cell_x(int32_t offset, int32_t width) {
    return (float)(2 * offset - width) / (float)width;
}

/* They come in pairs of opposite sign. */
CS_INLINE float cs_cell_node(int n) {
    const float size = n < 2   ? 0.98078528f
                       : n < 4 ? 0.83146961f
                       : n < 6 ? 0.55557023f
                               : 0.19509032f;
    return n % 2 ? -size : size;
}

/* L_n(x) */
CS_INLINE float cs_node_weight(int n, float x) {
    float product = 1;
    CS_UNROLLED
    for (int other = 0; other < CS_MOMENTS; other++)
        if (other != n)
            product *= (x - cs_cell_node(other)) * (1 / (cs_cell_node(n) - cs_cell_node(other)));
    return product;
}

/* The cells that lie wholly in first_bin <= k < end_bin, and within one piece of any table. */
typedef struct {
    int32_t begin, end;
} cs_cell_range;

CS_INLINE cs_cell_range cs_whole_cells(int32_t first_bin, int32_t end_bin) {
    const int32_t begin = cs_cell_of(CS_MAX(first_bin, CS_OCTAVE_CELLS) - 1) + 1;
    const cs_cell_range range = {begin, CS_MAX(cs_cell_of(end_bin), begin)};
    return range;
}

/* The cells that a band touches. */
CS_INLINE cs_cell_range cs_band_cells(cs_band band) {
    const cs_cell_range range = {cs_cell_of(band.first_bin), cs_cell_of(band.end_bin - 1) + 1};
    return range;
}

/* In any band of the data, and in any band at all. */
CS_INLINE int32_t cs_most_band_cells(const cs_segment_set *data) {
    return cs_cell_of(data->samples / 2) + 1 - cs_cell_of(data->first_bin);
}

enum { CS_MOST_CELLS = (31 - CS_CELL_BITS) * CS_OCTAVE_CELLS };

/* Those of a band's cells that can be taken as a whole. The others are summed frequency by
 * frequency. */
CS_INLINE cs_cell_range cs_smooth_cells(const cs_wave *wave) {
    const cs_cell_range all = cs_band_cells(wave->band), none = {all.end, all.end};
    const cs_cell_range whole = cs_whole_cells(wave->band.first_bin, wave->band.end_bin);
    return whole.begin < whole.end && wave->grid.resolution <= CS_CELL_BITS ? whole : none;
}

typedef struct {
    int32_t begin, end;
} cs_bin_range;

/* The part of a cell that lies in the band. */
CS_INLINE cs_bin_range cs_cell_bins(cs_band band, int32_t cell) {
    const cs_bin_range bins = {CS_MAX(cs_cell_start(cell), band.first_bin),
                               CS_MIN(cs_cell_start(cell + 1), band.end_bin)};
    return bins;
}

CS_INLINE const cs_piece *cs_cell_piece(const cs_wave *wave, int32_t cell) {
    const int32_t finest_piece = cell + (CS_CELL_BITS - 1) * CS_OCTAVE_CELLS;
    return cs_piece_of(wave, finest_piece >> (CS_CELL_BITS - wave->grid.resolution));
}

CS_INLINE const cs_complex *cs_moments_of(const cs_segment_set *data, int32_t segment) {
    return data->moments + (int64_t)segment * data->samples * CS_MOMENTS;
}

/* A piece's cubics about a cell's centre, in powers of x. */
CS_INLINE void cs_recentre(const float piece[4], int32_t resolution, int32_t cell, float out[4]) {
    const int32_t cells = 1 << (CS_CELL_BITS - resolution);
    const float h = cs_power_of_two(resolution - CS_CELL_BITS),
                u = (float)(2 * (cell & (cells - 1)) + 1) * h - 1;
    out[0] = cs_cubic(piece, u);
    out[1] = h * cs_cubic_slope(piece, u);
    out[2] = h * h * (piece[2] + 3 * u * piece[3]);
    out[3] = h * h * h * piece[3];
}

/* The sum of |h|^2 / S over a cell. */
CS_INLINE float cs_cell_power(const cs_piece *piece, int32_t resolution, int32_t cell,
                              cs_psd_view psd) {
    const float *weights = psd.cell_weights + 3 * cell;
    float log_amplitude[4];
    cs_recentre(piece->log_amplitude, resolution, cell, log_amplitude);
    const float slope = 2 * log_amplitude[1];
    return cs_exp(2 * log_amplitude[0]) *
           (weights[0] + slope * weights[1] +
            (2 * log_amplitude[2] + 0.5f * slope * slope) * weights[2]);
}

/* Within a cell, conj(h) exp(2 pi i k t) is tone j times
 *
 *     factor x (1 + a1 x + a2 x^2 + a3 x^3) exp(i (p1 x + p2 x^2 + p3 x^3)). */
typedef struct {
    cs_complex factor;
    float amplitude[3], phase[3];
    int32_t moment_row; /* of the segment's moments */
    float roughness;    /* above 1, the nodes are too few: sum the bins instead */
} cs_cell_model;

CS_INLINE cs_cell_model cs_model_cell(const cs_piece *piece, int32_t resolution, int32_t cell,
                                      cs_instant time) {
    float turns[4], log_amplitude[4];
    cs_recentre(piece->turns, resolution, cell, turns);
    cs_recentre(piece->log_amplitude, resolution, cell, log_amplitude);
    const int32_t width_bits = cs_cell_width_bits(cell), width = 1 << width_bits;
    const int32_t start = cs_cell_start(cell);
    /* The phase's slope in quarter turns per unit of x, the time's whole part kept apart. */
    const float fraction = (float)(int32_t)((time.high << (width_bits + 2)) >> 1) * 0x1p-31f;
    const float slope = fraction - 4 * turns[1], nearest = cs_nearest(slope);
    const int32_t tone = (int32_t)(time.high >> (30 - width_bits)) + (int32_t)nearest;
    const float phase = cs_instant_turns(time, 2 * start + width) - 0.25f * (float)(tone & 3) -
                        (turns[0] - cs_nearest(turns[0]));
    const float *log = log_amplitude;
    const cs_cell_model model = {
        cs_scale(cs_phasor(phase), cs_exp(log[0])),
        {log[1], log[2] + 0.5f * log[1] * log[1],
         log[3] + log[1] * (log[2] + log[1] * log[1] * (1 / 6.0f))},
        {0.25f * CS_TURN * (slope - nearest), -CS_TURN * turns[2], -CS_TURN * turns[3]},
        2 * start + (tone & (2 * width - 1)),
        2 * CS_TURN * fabsf(turns[2]) + 16 * CS_TURN * fabsf(turns[3]) + 8 * fabsf(log[1]) +
            128 * fabsf(log[2]),
    };
    return model;
}

CS_INLINE cs_complex cs_cell_sum(const cs_cell_model *model, const cs_complex moments[CS_MOMENTS]) {
    const float *a = model->amplitude, *p = model->phase;
    cs_complex sum = {0, 0};
    CS_UNROLLED
    for (int n = 0; n < CS_MOMENTS; n += 2) {
        const float x = cs_cell_node(n), square = x * x;
        const float even = 1 + a[1] * square, odd = a[0] * x + a[2] * (x * square);
        const cs_complex above = cs_scale(moments[n], even + odd),
                         below = cs_scale(moments[n + 1], even - odd);
        const cs_complex turn = cs_small_rotation(p[0] * x + p[2] * (x * square));
        const cs_complex pair = {turn.re * (above.re + below.re) - turn.im * (above.im - below.im),
                                 turn.re * (above.im + below.im) + turn.im * (above.re - below.re)};
        sum = cs_add(sum, cs_multiply(pair, cs_small_rotation(p[1] * square)));
    }
    return cs_multiply(sum, model->factor);
}

#endif
