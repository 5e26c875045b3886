/* Long inverse transforms as two passes of short ones that stay in the cache (Bailey's four-step
 * method), with a short transform in each SIMD lane. FFTW's own plans for such lengths are several
 * times slower unless they are timed, and timed plans do not give the same bits on every run. */
#include <complex.h>
#include <stdlib.h>

#include "base/pool.h"
#include "kernels/cpu/filter/vectors.h"
#include "kernels/cpu/search/steps.h"
#include "kernels/shared/fast_math.h"

typedef cs_floats lanes;
typedef float factor;
enum { PASS_SHRINK = 1 };

CS_INLINE lanes times(lanes a, lanes b) {
    return a * b;
}

CS_INLINE lanes repeat(factor value) {
    return cs_repeat_float(value);
}

CS_INLINE factor factor_of(double value) {
    return (factor)value;
}

CS_INLINE lanes shrink(lanes value) {
    return value;
}

#include "kernels/cpu/filter/butterflies.h"

enum { SHORTEST_SPLIT = 1 << 13, LANES = CS_FLOAT_LANES, WIDEST_LANES = 16, MOST_ODD_RADIX = 31 };

typedef struct {
    int32_t length;
    twiddle *circle; /* exp(2 pi i k / length) */
    int32_t *places; /* where each output is left */
} short_plan;

/* The input is down.length rows of across.length, and the output the other way round. */
typedef struct {
    short_plan down, across;
    point *lane_turns;     /* by row: the twiddles of the first LANES columns */
    double complex *steps; /* by row: from those of one tile of columns to the next's */
} long_plan;

/* The odd factors come last, where they need no twiddles. */
static int32_t radix_for(int32_t length) {
    if (length % 8 == 0 && length % 32 != 16)
        return 8;
    return length % 4 == 0 ? 4 : length % 2 == 0 ? 2 : length;
}

/* Of the LANES complex numbers in two vectors, the one that cs_unzip puts in a lane. */
CS_INLINE int unzipped(int lane) {
    return lane / 4 * 2 + lane % 2 + lane % 4 / 2 * (LANES / 2);
}

CS_INLINE void even_pass(const short_plan *plan, point *points, int32_t block, const int radix) {
    const int32_t stride = block / radix, step = plan->length / block;
    for (point *first = points; first < points + plan->length; first += block)
        for (int32_t j = 0; j < stride; j++) {
            point x[LEGS];
            CS_UNROLL
            for (int i = 0; i < radix; i++)
                put(&x[i], first[j + i * stride]);
            butterfly(x, radix, radix);
            CS_UNROLL
            for (int k = 0; k < radix; k++) {
                const point value = x[reverse_bits(k, radix)];
                put(&first[j + k * stride],
                    k == 0 || j == 0 ? value : turn(value, plan->circle[j * k * step]));
            }
        }
}

static void odd_pass(const short_plan *plan, point *points, int32_t radix) {
    const int32_t step = plan->length / radix;
    for (point *first = points; first < points + plan->length; first += radix) {
        point x[MOST_ODD_RADIX];
        memcpy(x, first, radix * sizeof *x);
        for (int32_t k = 0; k < radix; k++) {
            point sum = x[0];
            for (int32_t i = 1; i < radix; i++) {
                const point term = turn(x[i], plan->circle[i * k % radix * step]);
                sum = (point){sum.re + term.re, sum.im + term.im};
            }
            put(&first[k], sum);
        }
    }
}

static void transform_short(const short_plan *plan, point *points) {
    for (int32_t block = plan->length, radix; block > 1; block /= radix) {
        radix = radix_for(block);
        if (radix == 8)
            even_pass(plan, points, block, 8);
        else if (radix == 4)
            even_pass(plan, points, block, 4);
        else if (radix == 2)
            even_pass(plan, points, block, 2);
        else
            odd_pass(plan, points, radix);
    }
}

static cs_status plan_short(cs_pool *pool, short_plan *plan) {
    CS_TRY(CS_HOST_ARRAY(pool, plan->circle, plan->length));
    CS_TRY(CS_HOST_ARRAY(pool, plan->places, plan->length));
    const double complex step = cexp(2 * CS_PI * I / plan->length);
    double complex at = 1;
    for (int32_t k = 0; k < plan->length; k++, at *= step)
        plan->circle[k] = (twiddle){(float)creal(at), (float)cimag(at)};
    for (int32_t block = plan->length, done = 1, radix; block > 1; block /= radix, done *= radix) {
        radix = radix_for(block);
        for (int32_t digit = 1, stride = block / radix; digit < radix; digit++)
            for (int32_t k = 0; k < done; k++)
                plan->places[digit * done + k] = plan->places[k] + digit * stride;
    }
    return CS_OK;
}

static cs_status plan_long(cs_pool *pool, long_plan *plan) {
    const int32_t height = plan->down.length;
    const double length = (double)height * plan->across.length;
    CS_TRY(plan_short(pool, &plan->down));
    CS_TRY(plan_short(pool, &plan->across));
    CS_TRY(CS_HOST_ARRAY(pool, plan->lane_turns, height));
    CS_TRY(CS_HOST_ARRAY(pool, plan->steps, height));
    const double complex step = cexp(2 * CS_PI * I * LANES / length);
    float columns[LANES];
    for (int lane = 0; lane < LANES; lane++)
        columns[lane] = (float)(unzipped(lane) / length);
    for (int32_t row = 0; row < height; row++) {
        plan->steps[row] = row == 0 ? 1 : plan->steps[row - 1] * step;
        float parts[2][LANES];
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const cs_complex value = cs_phasor((float)row * columns[lane]);
            parts[0][lane] = value.re;
            parts[1][lane] = value.im;
        }
        put(&plan->lane_turns[row], (point){cs_load_floats(parts[0]), cs_load_floats(parts[1])});
    }
    return CS_OK;
}

/* The lanes of `middle` are rows, in tiles: each tile has a point for every column. */
typedef struct {
    point *middle, *columns;
    double (*turns)[2]; /* by row: the twiddle of the tile's first column */
} workspace;

/* Twiddles a tile of transformed columns, and turns its rows into lanes. */
static void pass_on(const long_plan *plan, workspace work, int32_t first_column) {
    for (int32_t first = 0; first < plan->down.length; first += LANES) {
        lanes re[LANES], im[LANES];
        CS_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            const int32_t row = first + unzipped(lane);
            const twiddle coarse = {(float)work.turns[row][0], (float)work.turns[row][1]};
            const point value =
                multiply(work.columns[plan->down.places[row]], turn(plan->lane_turns[row], coarse));
            re[lane] = value.re;
            im[lane] = value.im;
        }
        cs_transpose(re);
        cs_transpose(im);
        point *to = work.middle + (int64_t)first / LANES * (plan->across.length + 1) + first_column;
        CS_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            put(&to[unzipped(lane)], (point){re[lane], im[lane]});
    }
    for (int32_t row = 0; row < plan->down.length; row++) {
        const double re = work.turns[row][0], im = work.turns[row][1];
        work.turns[row][0] = re * creal(plan->steps[row]) - im * cimag(plan->steps[row]);
        work.turns[row][1] = re * cimag(plan->steps[row]) + im * creal(plan->steps[row]);
    }
}

static void transform(const long_plan *plan, workspace work, cs_complex *series) {
    enum { AHEAD = 12 };
    const int32_t height = plan->down.length, width = plan->across.length;
    for (int32_t row = 0; row < height; row++) {
        work.turns[row][0] = 1;
        work.turns[row][1] = 0;
    }
    for (int32_t first = 0; first < width; first += LANES) {
        for (int32_t row = 0; row < height; row++) {
            const cs_complex *from = series + (int64_t)row * width + first;
            const cs_complex *later = row + AHEAD < height ? from + (int64_t)AHEAD * width : from;
            __builtin_prefetch(later);
            __builtin_prefetch(later + LANES / 2);
            const lanes low = cs_load_floats(from), high = cs_load_floats(from + LANES / 2);
            put(&work.columns[row], (point){cs_unzip(low, high, 0), cs_unzip(low, high, 1)});
        }
        transform_short(&plan->down, work.columns);
        pass_on(plan, work, first);
    }
    for (int32_t first = 0; first < height; first += LANES) {
        point *tile = work.middle + (int64_t)first / LANES * (width + 1);
        transform_short(&plan->across, tile);
        for (int32_t row = 0; row < width; row++) {
            cs_complex *to = series + (int64_t)row * height + first;
            const cs_complex *later = row + AHEAD < width ? to + (int64_t)AHEAD * height : to;
            __builtin_prefetch(later, 1);
            __builtin_prefetch(later + LANES / 2, 1);
            const point *value = &tile[plan->across.places[row]];
            const lanes low = cs_zip(value->re, value->im, 0),
                        high = cs_zip(value->re, value->im, 1);
            memcpy(to, &low, sizeof low);
            memcpy(to + LANES / 2, &high, sizeof high);
        }
    }
}

/* A pool would spend as long on clearing the workspace as a transform takes. */
static bool transform_rows(const long_plan *plan, cs_complex *rows, int64_t count) {
    const int64_t height = plan->down.length, width = plan->across.length;
    const int64_t middle = height / LANES * (width + 1);
    point *memory = aligned_alloc(sizeof(point), (middle + 2 * height) * sizeof(point));
    if (!memory)
        return false;
    const workspace work = {memory, memory + middle, (double(*)[2])(memory + middle + height)};
    for (int64_t row = 0; row < count; row++)
        transform(plan, work, rows + row * height * width);
    free(memory);
    return true;
}

cs_status CS_STEP(long_inverse_fft)(cs_device *device, int32_t length, int64_t count,
                                    cs_complex *rows) {
    int32_t height = WIDEST_LANES;
    while (4 * (int64_t)height * height <= length && length % (2 * height * WIDEST_LANES) == 0)
        height *= 2;
    if (length < SHORTEST_SPLIT || length % (height * WIDEST_LANES) != 0 ||
        length >> __builtin_ctz(length) > MOST_ODD_RADIX)
        return cs_fft(device, CS_FFT_INVERSE, length, count, rows, rows);
    cs_pool pool = {0};
    long_plan plan = {.down.length = height, .across.length = length / height};
    int failures = plan_long(&pool, &plan) != CS_OK;
    const int workers = failures ? 0 : (int)CS_MIN(device->threads, count);
#pragma omp parallel for num_threads(CS_MAX(workers, 1)) reduction(+ : failures)
    for (int worker = 0; worker < workers; worker++) {
        const int64_t begin = count * worker / workers, end = count * (worker + 1) / workers;
        failures += !transform_rows(&plan, rows + begin * length, end - begin);
    }
    cs_pool_release(&pool);
    return failures ? cs_fail(CS_FAILED, "out of memory for transforms of %d points", length)
                    : CS_OK;
}
