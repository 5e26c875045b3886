/* Lane l transforms the bins l, l + CS_FLOAT_LANES, ...; a last pass then joins the lanes. */
#include "kernels/cpu/filter/transform.h"

#include "kernels/cpu/fft.h"
#include "kernels/cpu/filter/vectors.h"

typedef cs_floats lanes;
typedef float factor;
enum { PASS_SHRINK = 1, LANES = CS_FLOAT_LANES, LIBRARY_SEGMENT = 64 };

CS_INLINE lanes times(lanes a, lanes b) {
    return a * b;
}

CS_INLINE lanes repeat(factor value) {
    return cs_repeat_float(value);
}

CS_INLINE factor factor_of(double value) {
    return (float)value;
}

CS_INLINE lanes shrink(lanes a) {
    return a;
}

#include "kernels/cpu/filter/butterflies.h"

/* Which of LANES consecutive complex numbers cs_unzip puts in a lane, and cs_zip takes from it. */
CS_INLINE int number_in_lane(int lane) {
    return lane / 4 * 2 + lane % 2 + lane % 4 / 2 * (LANES / 2);
}

CS_INLINE point load_point(const cs_complex *from) {
    const lanes low = cs_load_floats(from), high = cs_load_floats(from + LANES / 2);
    return (point){cs_unzip(low, high, 0), cs_unzip(low, high, 1)};
}

CS_INLINE void multiply_and_begin(cs_pair_spectra pair, int radix, int live, point *work) {
    for (int low = 0; low < LEGS * STRANDS; low++) {
        point x[MAX_RADIX];
        CS_UNROLL
        for (int i = 0; i < live; i++) {
            const int bin = (low + LEGS * STRANDS * i) * LANES;
            const point d = load_point(pair.data + bin), t = load_point(pair.spectrum + bin);
            x[i] = (point){d.re * t.re + d.im * t.im, d.im * t.re - d.re * t.im};
        }
        begin_leg(x, radix, live, work + low % STRANDS * strand_stride(radix), low / STRANDS);
    }
}

/* From the lanes' outputs at LANES consecutive indices, to LANES runs of as many lags. */
CS_INLINE void join_lanes(const point *outputs, const point *twiddles, point *x) {
    lanes re[LANES], im[LANES];
    CS_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const point turned =
            multiply(outputs[number_in_lane(lane)], twiddles[number_in_lane(lane)]);
        re[lane] = turned.re;
        im[lane] = turned.im;
    }
    cs_transpose(re);
    cs_transpose(im);
    CS_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        x[number_in_lane(lane)] = (point){re[lane], im[lane]};
    butterfly(x, LANES, LANES);
}

CS_INLINE void deliver(point z, cs_complex *to, lanes *loudest) {
    const lanes low = cs_zip(z.re, z.im, 0), high = cs_zip(z.re, z.im, 1);
    memcpy(to, &low, sizeof low);
    memcpy(to + LANES / 2, &high, sizeof high);
    *loudest = cs_max_floats(z.re * z.re + z.im * z.im, *loudest);
}

CS_INLINE void finish(const cs_transform *transform, const point *work, float gain,
                      cs_complex *series, lanes *loudest) {
    const int radix = transform->radix, segment = LEGS * radix;
    const point *lane_twiddles = transform->lane_twiddles;
    for (int first = 0; first < segment; first += LANES) {
        point outputs[STRANDS][LANES], x[MAX_RADIX];
        for (int column = 0; column < LANES; column++) {
            transform_column(work, radix, transform->twiddles, first + column, x);
            CS_UNROLL
            for (int i = 0; i < STRANDS; i++)
                outputs[i][column] = (point){gain * x[reverse_bits(i, STRANDS)].re,
                                             gain * x[reverse_bits(i, STRANDS)].im};
        }
        for (int i = 0; i < STRANDS; i++, lane_twiddles += LANES) {
            join_lanes(outputs[i], lane_twiddles, x);
            CS_UNROLL
            for (int run = 0; run < LANES; run++) {
                const int at = i + STRANDS * run;
                deliver(x[reverse_bits(run, LANES)], series + at * segment + first, &loudest[at]);
            }
        }
    }
}

CS_INLINE void begin(const cs_transform *transform, cs_pair_spectra pair, int radix, point *work) {
    if (transform->shape.bins == transform->shape.length)
        multiply_and_begin(pair, radix, radix, work);
    else
        multiply_and_begin(pair, radix, radix / 2, work);
    for (int strand = 0; strand < STRANDS; strand++)
        transform_strand(work + strand * strand_stride(radix), radix, transform->twiddles);
}

static void run_fused(const cs_transform *transform, cs_pair_spectra pair, point *work,
                      cs_complex *series, float *loudest) {
    switch (transform->radix) {
    case 2:
        begin(transform, pair, 2, work);
        break;
    case 4:
        begin(transform, pair, 4, work);
        break;
    case 8:
        begin(transform, pair, 8, work);
        break;
    default:
        begin(transform, pair, 16, work);
    }
    lanes maxima[STRANDS * LANES] = {{0}};
    finish(transform, work, pair.gain, series, maxima);
    for (int first = 0; first < STRANDS * LANES; first += LANES) {
        lanes *rows = maxima + first;
        cs_transpose(rows);
        for (int lane = 1; lane < LANES; lane++)
            rows[0] = cs_max_floats(rows[lane], rows[0]);
        memcpy(loudest + first, rows, sizeof *rows);
    }
}

static cs_status run_library(const cs_transform *transform, cs_pair_spectra pair,
                             cs_complex *product, cs_complex *series, float *loudest) {
    const cs_filter_shape shape = transform->shape;
    for (int k = 0; k < shape.bins; k++)
        product[k] = cs_multiply_conjugate(pair.data[k], cs_scale(pair.spectrum[k], pair.gain));
    memset(product + shape.bins, 0, (shape.length - shape.bins) * sizeof *product);
    CS_TRY(cs_cpu_fft_row(CS_FFT_INVERSE, shape.length, product, series));
    for (int first = 0; first < shape.length; first += LIBRARY_SEGMENT) {
        lanes maxima = {0};
        for (int lag = first; lag < first + LIBRARY_SEGMENT; lag += LANES) {
            const point z = load_point(series + lag);
            maxima = cs_max_floats(z.re * z.re + z.im * z.im, maxima);
        }
        float largest = 0;
        for (int lane = 0; lane < LANES; lane++)
            largest = CS_MAX(maxima[lane], largest);
        loudest[first / LIBRARY_SEGMENT] = largest;
    }
    return CS_OK;
}

cs_status CS_VARIANT(cs_transform_run)(const cs_transform *transform, cs_pair_spectra pair,
                                       void *work, cs_complex *series, float *loudest) {
    if (transform->radix == 0)
        return run_library(transform, pair, work, series, loudest);
    run_fused(transform, pair, work, series, loudest);
    return CS_OK;
}

/* In the order in which `finish` reads them. */
static void fill_lane_twiddles(int length, int segment, point *twiddles) {
    for (int entry = 0; entry < length / LANES; entry++) {
        const int index =
            entry % LANES + entry / LANES % STRANDS * segment + entry / (LANES * STRANDS) * LANES;
        for (int lane = 0; lane < LANES; lane++) {
            const twiddle by = make_twiddle((double)index * number_in_lane(lane) / length, 1);
            twiddles[entry].re[lane] = by.re;
            twiddles[entry].im[lane] = by.im;
        }
    }
}

cs_status CS_VARIANT(cs_transform_prepare)(cs_pool *pool, cs_filter_shape shape,
                                           cs_transform *transform) {
    const int radix = shape.length / (LEGS * STRANDS * LANES);
    if (radix < 2 || radix > MAX_RADIX) {
        *transform = (cs_transform){.shape = shape,
                                    .segment = LIBRARY_SEGMENT,
                                    .work_bytes = shape.length * sizeof(cs_complex)};
        return CS_OK;
    }
    twiddle *twiddles = NULL;
    point *lane_twiddles = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, twiddles, LEGS * radix * LEGS));
    CS_TRY(CS_HOST_ARRAY(pool, lane_twiddles, shape.length / LANES));
    fill_twiddles(radix, twiddles);
    fill_lane_twiddles(shape.length, LEGS * radix, lane_twiddles);
    *transform = (cs_transform){.shape = shape,
                                .radix = radix,
                                .segment = LEGS * radix,
                                .work_bytes = STRANDS * strand_stride(radix) * sizeof(point),
                                .twiddles = twiddles,
                                .lane_twiddles = lane_twiddles};
    return CS_OK;
}
