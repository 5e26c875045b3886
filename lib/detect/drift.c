#include "lib/detect/drift.h"

#include <math.h>
#include <stdlib.h>

/* A gate lowers the variation for seconds round it, where the noise is as it was. */
static const double least_variance = 0.95;

/* Below this, most of the data are gated or faded out. */
static const double least_steady = 0.8;

/* A value this many deviations of the scatter from the usual is believed in any case. */
static const double outlying = 3;

static int rising(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static double median(float *values, int64_t count) {
    qsort(values, count, sizeof *values, rising);
    return values[count / 2];
}

/* From the squares of Gaussian numbers, whatever the outliers. */
static double variance_from(float *squares, int64_t count) {
    return median(squares, count) / 0.4549;
}

cs_status cs_drift_measure(cs_drift *drift, const cs_chunk *chunk, double averaged) {
    const double *values = chunk->variation.values;
    const int64_t count = chunk->variation.count;
    drift->count = 0;
    if (count < 2)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&drift->pool, drift->variances, count));
    CS_TRY(CS_GROW_HOST_ARRAY(&drift->pool, drift->scratch, count));
    float *scratch = drift->scratch;
    for (int64_t i = 0; i < count; i++)
        scratch[i] = (float)values[i];
    /* The estimate leaves outliers out, and so reads a little low in steady noise. */
    const double middle = median(scratch, count), usual = middle > least_steady ? middle : 1;
    /* Neighbouring means share all but their end seconds, so their differences show the scatter. */
    for (int64_t i = 1; i < count; i++)
        scratch[i - 1] = (float)pow((values[i] - values[i - 1]) / usual, 2);
    const double scatter = averaged / 2 * variance_from(scratch, count - 1);
    for (int64_t i = 0; i < count; i++)
        scratch[i] = (float)pow(values[i] / usual - 1, 2);
    const double believed = fmax(1 - scatter / variance_from(scratch, count), 0);
    for (int64_t i = 0; i < count; i++) {
        const double excess = values[i] / usual - 1;
        const double share = fmax(believed, 1 - outlying * outlying * scatter / (excess * excess));
        drift->variances[i] = (float)(fmax(usual, 1) * fmax(1 + share * excess, least_variance));
    }
    drift->count = count;
    drift->first_second = (int64_t)(chunk->variation.first_time - averaged / 2);
    return CS_OK;
}
