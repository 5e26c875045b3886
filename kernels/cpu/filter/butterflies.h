/* Inverse transforms of 64 x radix points, one in each SIMD lane, so that no shuffle is needed.
 *
 * Bin k = strand + 8 x leg + 64 x i. The caller transforms over i and stores the result in its
 * strand; transform_strand and transform_column do the other two passes.
 *
 * Before including this, define the types `lanes` and `factor`, and: times(lanes, lanes);
 * repeat(factor); factor_of(double), for values in [-1, 1]; PASS_SHRINK, by which each of the two
 * passes divides; and shrink(lanes), which divides by it. */
#ifndef CS_KERNELS_CPU_FILTER_BUTTERFLIES_H
#define CS_KERNELS_CPU_FILTER_BUTTERFLIES_H

#include <math.h>

#include "kernels/cpu/filter/vectors.h"

enum { LEGS = 8, STRANDS = 8, MAX_RADIX = 16 };

typedef struct {
    lanes re, im;
} point;

typedef struct {
    factor re, im;
} twiddle;

/* The spare point keeps the strands out of each other's cache sets. */
CS_INLINE int strand_stride(int radix) {
    return LEGS * radix + 1;
}

CS_INLINE twiddle make_twiddle(double turns, double scale) {
    return (twiddle){factor_of(scale * cos(2 * CS_PI * turns)),
                     factor_of(scale * sin(2 * CS_PI * turns))};
}

/* Row n, of LEGS, holds the turns n x leg / (64 x radix); there are LEGS x radix rows. */
CS_INLINE void fill_twiddles(int radix, twiddle *twiddles) {
    for (int n = 0; n < LEGS * radix; n++)
        for (int leg = 0; leg < LEGS; leg++)
            twiddles[n * LEGS + leg] = make_twiddle(n * leg / (64.0 * radix), 1.0 / PASS_SHRINK);
}

/* GCC copies a whole struct in 16-byte pieces. */
CS_INLINE void put(point *to, point value) {
    to->re = value.re;
    to->im = value.im;
}

CS_INLINE point multiply(point a, point b) {
    return (point){times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re)};
}

CS_INLINE point turn(point a, twiddle by) {
    return multiply(a, (point){repeat(by.re), repeat(by.im)});
}

/* (a - b) turned by fewer than 8 sixteenths. */
CS_INLINE point turn_difference(point a, point b, int sixteenths) {
    const point difference =
        sixteenths < 4 ? (point){a.re - b.re, a.im - b.im} : (point){b.im - a.im, a.re - b.re};
    if (sixteenths % 4 == 0)
        return difference;
    if (sixteenths % 2)
        return turn(difference, make_twiddle(sixteenths % 4 / 16.0, 1));
    const lanes re = times(difference.re, repeat(factor_of(M_SQRT1_2)));
    const lanes im = times(difference.im, repeat(factor_of(M_SQRT1_2)));
    return (point){re - im, re + im};
}

CS_INLINE int reverse_bits(int index, int radix) {
    return ((index & 1) * 8 + (index & 2) * 2 + (index & 4) / 2 + index / 8) / (MAX_RADIX / radix);
}

/* In registers. Points from `live` on, which is at least radix / 2, count as zeros. Output n is
 * left in x[reverse_bits(n, radix)]. */
CS_INLINE void butterfly(point *x, int radix, int live) {
    CS_UNROLL
    for (int span = MAX_RADIX / 2; span >= 1; span /= 2) {
        CS_UNROLL
        for (int i = 0; i < radix; i++) {
            if (span >= radix || i & span)
                continue;
            const int padding = 2 * span == radix && i + span >= live;
            const point a = x[i], b = padding ? (point){{0}, {0}} : x[i + span];
            x[i] = padding ? a : (point){a.re + b.re, a.im + b.im};
            x[i + span] = turn_difference(a, b, i % span * (MAX_RADIX / 2 / span));
        }
    }
}

/* The first pass, from the points x[i] of one strand and leg. */
CS_INLINE void begin_leg(point *x, int radix, int live, point *strand, int leg) {
    butterfly(x, radix, live);
    CS_UNROLL
    for (int n = 0; n < radix; n++)
        put(&strand[leg * radix + n], x[reverse_bits(n, radix)]);
}

CS_INLINE void twiddled_butterfly(const point *from, int stride, const twiddle *row, point *x) {
    x[0] = (point){shrink(from[0].re), shrink(from[0].im)};
    CS_UNROLL
    for (int leg = 1; leg < LEGS; leg++)
        x[leg] = turn(from[leg * stride], row[leg]);
    butterfly(x, LEGS, LEGS);
}

CS_INLINE void transform_strand(point *strand, int radix, const twiddle *twiddles) {
#pragma GCC unroll 1
    for (int n = 0; n < radix; n++) {
        point x[LEGS];
        twiddled_butterfly(strand + n, radix, twiddles + n * STRANDS * LEGS, x);
        CS_UNROLL
        for (int leg = 0; leg < LEGS; leg++)
            put(&strand[leg * radix + n], x[reverse_bits(leg, LEGS)]);
    }
}

/* Output column + LEGS x radix x i is left in x[reverse_bits(i, STRANDS)]. */
CS_INLINE void transform_column(const point *work, int radix, const twiddle *twiddles, int column,
                                point *x) {
    twiddled_butterfly(work + column, strand_stride(radix), twiddles + column * LEGS, x);
}

#endif
