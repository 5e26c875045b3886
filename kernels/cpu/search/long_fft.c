/* Long inverse transforms as two passes of short ones that stay in the cache (Bailey's four-step
 * method). FFTW's own plans for such lengths are several times slower unless they are timed, and
 * timed plans do not give the same bits on every run. */
#include <complex.h>

#include "base/pool.h"
#include "kernels/cpu/fft.h"
#include "kernels/cpu/search/steps.h"

enum {
    SHORTEST_SPLIT = 1 << 14,
    TILE = 16, /* columns moved together: two cache lines */
    PAD = 8,   /* between rows, so that they fall in different sets of the cache */
    FINE = 32  /* twiddles are products of a fine and a coarse factor */
};

/* The input is `height` rows of `width`, and the output `width` rows of `height`. */
typedef struct {
    int32_t height, width;
    cs_complex *middle, *gathered, *transformed;
} split;

static void gather(const cs_complex *restrict matrix, int32_t stride, int32_t count,
                   cs_complex *restrict columns) {
    for (int32_t row = 0; row < count; row++) {
        __builtin_prefetch(matrix + (int64_t)(row + 8) * stride);
        __builtin_prefetch(matrix + (int64_t)(row + 8) * stride + TILE / 2);
        for (int32_t column = 0; column < TILE; column++)
            columns[column * (count + PAD) + row] = matrix[(int64_t)row * stride + column];
    }
}

/* values[k] *= exp(2 pi i k turns) */
static void twiddle(cs_complex *restrict values, int32_t count, double turns) {
    const double complex step = cexp(2 * CS_PI * I * turns);
    double complex stride = 1, coarse = 1;
    cs_complex fine[FINE];
    for (int k = 0; k < FINE; k++, stride *= step)
        fine[k] = cs_make_complex(creal(stride), cimag(stride));
    for (int32_t first = 0; first < count; first += FINE, coarse *= stride) {
        const cs_complex factor = cs_make_complex(creal(coarse), cimag(coarse));
        for (int k = 0; k < FINE; k++)
            cs_store(&values[first + k],
                     cs_multiply(values[first + k], cs_multiply(fine[k], factor)));
    }
}

static cs_status transform(const split *plan, cs_complex *series) {
    const int32_t height = plan->height, width = plan->width;
    for (int32_t first = 0; first < width; first += TILE) {
        gather(series + first, width, height, plan->gathered);
        for (int32_t i = 0; i < TILE; i++) {
            cs_complex *row = plan->middle + (int64_t)(first + i) * (height + PAD);
            CS_TRY(
                cs_cpu_fft_row(CS_FFT_INVERSE, height, plan->gathered + i * (height + PAD), row));
            twiddle(row, height, (first + i) / ((double)height * width));
        }
    }
    for (int32_t first = 0; first < height; first += TILE) {
        gather(plan->middle + first, height + PAD, width, plan->gathered);
        for (int32_t i = 0; i < TILE; i++)
            CS_TRY(cs_cpu_fft_row(CS_FFT_INVERSE, width, plan->gathered + i * (width + PAD),
                                  plan->transformed + i * (width + PAD)));
        for (int32_t row = 0; row < width; row++)
            for (int32_t i = 0; i < TILE; i++)
                series[(int64_t)row * height + first + i] =
                    plan->transformed[i * (width + PAD) + row];
    }
    return CS_OK;
}

static cs_status transform_rows(cs_pool *pool, split plan, cs_complex *rows, int64_t begin,
                                int64_t end) {
    const int64_t tile = (int64_t)TILE * (CS_MAX(plan.height, plan.width) + PAD);
    CS_TRY(CS_HOST_ARRAY(pool, plan.middle, (int64_t)plan.width * (plan.height + PAD)));
    CS_TRY(CS_HOST_ARRAY(pool, plan.gathered, tile));
    CS_TRY(CS_HOST_ARRAY(pool, plan.transformed, tile));
    for (int64_t row = begin; row < end; row++)
        CS_TRY(transform(&plan, rows + row * plan.height * plan.width));
    return CS_OK;
}

cs_status CS_STEP(long_inverse_fft)(cs_device *device, int32_t length, int64_t count,
                                    cs_complex *rows) {
    split plan = {.height = FINE};
    while (4 * plan.height * plan.height <= length && length % (2 * plan.height * TILE) == 0)
        plan.height *= 2;
    plan.width = length / plan.height;
    if (length < SHORTEST_SPLIT || length % (plan.height * TILE) != 0)
        return cs_fft(device, CS_FFT_INVERSE, length, count, rows, rows);
    const int workers = (int)CS_MIN(device->threads, count);
    int failures = 0;
#pragma omp parallel for num_threads(workers) reduction(+ : failures)
    for (int worker = 0; worker < workers; worker++) {
        cs_pool pool = {0};
        failures += transform_rows(&pool, plan, rows, count * worker / workers,
                                   count * (worker + 1) / workers) != CS_OK;
        cs_pool_release(&pool);
    }
    return failures ? cs_fail(CS_FAILED, "out of memory for transforms of %d points", length)
                    : CS_OK;
}
