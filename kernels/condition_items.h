/* What one item of each conditioning job does, for both back ends. */
#ifndef CS_KERNELS_CONDITION_ITEMS_H
#define CS_KERNELS_CONDITION_ITEMS_H

#include <math.h>
#include <string.h>

#include "kernels/condition.h"

/* The bins of an average, or the blocks of a recursion, that one item takes: a GPU thread has one,
 * and a CPU its vectors. */
#ifdef __CUDACC__
enum { CS_AVERAGE_LANES = 1, CS_RECURSION_LANES = 1 };
#define CS_VECTOR_LOOP
#define CS_VECTOR_LEVELS
#else
enum { CS_AVERAGE_LANES = CS_AVERAGE_PADDING, CS_RECURSION_LANES = CS_RECURSION_CPU_LANES };
#define CS_VECTOR_LOOP _Pragma("omp simd")
#define CS_VECTOR_LEVELS _Pragma("omp simd reduction(+ : sum) reduction(max : peak)")
#endif

/* Samples are loaded in batches: a GPU thread then waits for memory once, and a CPU turns them. */
typedef struct {
    double values[CS_RECURSION_STEP][CS_RECURSION_LANES];
    double delays[CS_BIQUAD_COUNT][2][CS_RECURSION_LANES];
} cs_recursion_batch;

CS_INLINE void cs_apply_biquads(const cs_biquad *sections, cs_recursion_batch *batch) {
    for (int j = 0; j < CS_RECURSION_STEP; j++)
        for (int s = 0; s < CS_BIQUAD_COUNT; s++) {
            const cs_biquad section = sections[s];
            double *first = batch->delays[s][0], *second = batch->delays[s][1];
            CS_VECTOR_LOOP
            for (int lane = 0; lane < CS_RECURSION_LANES; lane++) {
                const double value = batch->values[j][lane];
                const double result = section.b0 * value + first[lane];
                first[lane] = (section.b1 * value + second[lane]) - section.a1 * result;
                second[lane] = section.b2 * value - section.a2 * result;
                batch->values[j][lane] = result;
            }
        }
}

/* Between one lane and the series, from `first` on in the pass's order; beyond the ends lie zeros.
 */
CS_INLINE void cs_move_lane(const cs_recursion_job *job, cs_recursion_batch *batch, int lane,
                            int64_t first, bool storing) {
    double *origin = job->series + (job->backward ? job->count - 1 : 0);
    const int64_t direction = job->backward ? -1 : 1;
    if (first >= 0 && first + CS_RECURSION_STEP <= job->count) {
        for (int j = 0; j < CS_RECURSION_STEP; j++)
            if (storing)
                origin[direction * (first + j)] = batch->values[j][lane];
            else
                batch->values[j][lane] = origin[direction * (first + j)];
        return;
    }
    for (int j = 0; j < CS_RECURSION_STEP; j++) {
        const bool inside = first + j >= 0 && first + j < job->count;
        if (!storing)
            batch->values[j][lane] = inside ? origin[direction * (first + j)] : 0;
        else if (inside)
            origin[direction * (first + j)] = batch->values[j][lane];
    }
}

static inline cs_grid cs_recursion_grid(const cs_recursion_job *job) {
    const cs_grid grid = {cs_divide_up(job->count, job->block * CS_RECURSION_LANES), 1};
    return grid;
}

CS_INLINE void cs_recursion_item(const cs_recursion_job *job, int64_t row, int64_t column) {
    (void)column;
    const int64_t first_block = row * CS_RECURSION_LANES;
    const int64_t lanes =
        CS_MIN((int64_t)CS_RECURSION_LANES, cs_divide_up(job->count, job->block) - first_block);
    cs_recursion_state *states = job->states + first_block;
    cs_recursion_batch batch;
    for (int lane = 0; lane < CS_RECURSION_LANES; lane++)
        for (int i = 0; i < 2 * CS_BIQUAD_COUNT; i++)
            batch.delays[i / 2][i % 2][lane] =
                job->settling || lane >= lanes ? 0 : states[lane].delays[i / 2][i % 2];
    const int64_t end = job->settling ? 0 : job->block;
    for (int64_t at = job->settling ? -job->settle : 0; at < end; at += CS_RECURSION_STEP) {
        for (int lane = 0; lane < CS_RECURSION_LANES; lane++)
            cs_move_lane(job, &batch, lane, (first_block + lane) * job->block + at, false);
        cs_apply_biquads(job->sections, &batch);
        for (int lane = 0; lane < CS_RECURSION_LANES && !job->settling; lane++)
            cs_move_lane(job, &batch, lane, (first_block + lane) * job->block + at, true);
    }
    for (int lane = 0; lane < CS_RECURSION_LANES; lane++)
        for (int i = 0; i < 2 * CS_BIQUAD_COUNT && job->settling && lane < lanes; i++)
            states[lane].delays[i / 2][i % 2] = batch.delays[i / 2][i % 2][lane];
}

CS_INLINE void cs_fir_item(const cs_fir_job *job, int64_t row, int64_t i) {
    (void)row;
    const int64_t first = job->first + i * job->stride;
    double sum = 0;
    if (first >= 0 && first + job->tap_count <= job->count)
        for (int j = 0; j < job->tap_count; j++)
            sum += job->taps[j] * job->input[first + j];
    job->output[i] = job->scale * sum;
}

CS_INLINE double cs_hann(int64_t i, int64_t length) {
    return 0.5 - 0.5 * cos(2 * CS_PI * (double)i / (double)(length - 1));
}

CS_INLINE double cs_bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int k = 1; term > 1e-17 * sum; k++) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

CS_INLINE void cs_window_item(const cs_window_job *job, int64_t row, int64_t i) {
    (void)row;
    const double half = 0.5 * (double)(job->grid.columns - 1), lag = (double)i - half;
    double value = job->kind == CS_WINDOW_HANN
                       ? cs_hann(i, job->grid.columns)
                       : cs_bessel_i0(job->beta * sqrt((half - lag) * (half + lag)) / half) /
                             cs_bessel_i0(job->beta);
    if (job->high > 0) {
        const double angle = CS_PI * lag;
        value *= lag == 0 ? job->high - job->low
                          : (sin(job->high * angle) - sin(job->low * angle)) / angle;
    }
    job->output[i] = value;
}

CS_INLINE void cs_add_item(const cs_add_job *job, int64_t row, int64_t i) {
    (void)row;
    job->series[i] += job->scale * job->addend[i];
}

CS_INLINE void cs_notch_item(const cs_notch_job *job, int64_t row, int64_t i) {
    (void)row;
    const int64_t depth = CS_MIN(job->skip + i, job->length - 1 - job->skip - i);
    job->series[i] *=
        depth < job->taper ? 0.5 + 0.5 * cos(CS_PI * (double)depth / (double)job->taper) : 0;
}

CS_INLINE void cs_frames_item(const cs_frames_job *job, int64_t row, int64_t column) {
    const int64_t i = job->first + row * job->stride + column;
    const int64_t depth = CS_MIN(i, job->count - 1 - i);
    double value = 0;
    if (depth >= job->ramp)
        value = job->series[i];
    else if (depth >= 0)
        value = job->series[i] * (double)depth / (double)job->ramp;
    job->output[row * job->grid.columns + column] =
        (float)(job->window ? value * job->window[column] : value);
}

CS_INLINE void cs_power_item(const cs_power_job *job, int64_t row, int64_t k) {
    const float power = k >= job->first_bin && k < job->bins
                            ? job->scale * cs_power(job->spectra[row * job->bins + k])
                            : 0;
    job->output[row * job->grid.columns + k] = job->root ? sqrtf(power) : power;
}

CS_INLINE float cs_float_from_bits(int32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The value that has `rank` others below it, found one bit at a time: floats that are not negative
 * sort as their bits do. It needs no branch and no scratch memory. */
CS_INLINE void cs_select_lanes(const cs_average_job *job, const float *powers, int32_t rank,
                               float *selected) {
    int32_t bits[CS_AVERAGE_LANES] = {0};
    for (int32_t bit = 1 << 30; bit > 0; bit >>= 1) {
        int32_t below[CS_AVERAGE_LANES] = {0};
        float trial[CS_AVERAGE_LANES];
        for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
            trial[lane] = cs_float_from_bits(bits[lane] | bit);
        for (int64_t r = 0; r < job->count; r++)
            for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
                below[lane] += !(powers[r * job->pitch + lane] >= trial[lane]);
        for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
            bits[lane] |= below[lane] <= rank ? bit : 0;
    }
    for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
        selected[lane] = cs_float_from_bits(bits[lane]);
}

CS_INLINE void cs_median_lanes(const cs_average_job *job, const float *powers, float *medians) {
    const int32_t upper_rank = (int32_t)(job->count / 2);
    cs_select_lanes(job, powers, upper_rank, medians);
    if (job->count % 2 == 1)
        return;
    int32_t below[CS_AVERAGE_LANES] = {0};
    float lower[CS_AVERAGE_LANES] = {0};
    for (int64_t r = 0; r < job->count; r++)
        for (int lane = 0; lane < CS_AVERAGE_LANES; lane++) {
            const float power = powers[r * job->pitch + lane];
            below[lane] += power < medians[lane];
            lower[lane] = power < medians[lane] && power > lower[lane] ? power : lower[lane];
        }
    for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
        if (below[lane] == upper_rank) /* otherwise the two middle values are equal */
            medians[lane] = 0.5F * (medians[lane] + lower[lane]);
}

CS_INLINE void cs_mean_lanes(const cs_average_job *job, const float *powers, float *means) {
    double sums[CS_AVERAGE_LANES] = {0};
    for (int64_t r = 0; r < job->count; r++)
        for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
            sums[lane] += powers[r * job->pitch + lane];
    for (int lane = 0; lane < CS_AVERAGE_LANES; lane++)
        means[lane] = (float)(sums[lane] / (double)job->count);
}

static inline cs_grid cs_average_grid(const cs_average_job *job) {
    const cs_grid grid = {cs_divide_up(job->bins, CS_AVERAGE_LANES), 1};
    return grid;
}

CS_INLINE void cs_average_item(const cs_average_job *job, int64_t row, int64_t column) {
    (void)column;
    const int64_t first = row * CS_AVERAGE_LANES;
    float averages[CS_AVERAGE_LANES];
    if (job->median)
        cs_median_lanes(job, job->powers + first, averages);
    else
        cs_mean_lanes(job, job->powers + first, averages);
    for (int lane = 0; lane < CS_AVERAGE_LANES; lane++) {
        const int64_t k = first + lane;
        if (k < job->bins)
            job->output[k] +=
                (k == 0 || k == job->bins - 1 ? 0.5F : 1) * job->scale * averages[lane];
    }
}

CS_INLINE void cs_whitener_item(const cs_whitener_job *job, int64_t row, int64_t k) {
    (void)row;
    const double position = (double)CS_MAX(k, job->first_bin) * job->step;
    const int64_t left = CS_MIN((int64_t)position, job->psd_bins - 2);
    const float share = (float)(position - (double)left);
    const float psd = job->psd[left] + share * (job->psd[left + 1] - job->psd[left]);
    float value = job->root ? sqrtf(job->fill) : job->fill;
    if (k >= job->first_bin || job->fill_from_first_bin)
        value = k < job->grid.columns - 1 && psd > 0 ? 1 / (job->root ? sqrtf(psd) : psd) : 0;
    job->output[k] = cs_make_complex(value, 0);
}

CS_INLINE void cs_truncate_item(const cs_truncate_job *job, int64_t row, int64_t i) {
    (void)row;
    const int64_t half = job->length / 2, from_end = job->grid.columns - i;
    float factor = 0;
    if (i < half || from_end <= half) {
        const int64_t in_window = i < half ? job->length - half + i : half - from_end;
        factor = job->hann ? job->scale * (float)cs_hann(in_window, job->length) : job->scale;
    }
    job->response[i] *= factor;
}

CS_INLINE void cs_weighting_item(const cs_weighting_job *job, int64_t row, int64_t k) {
    cs_complex *bin = &job->spectra[row * job->grid.columns + k];
    if (job->response)
        *bin = cs_multiply(*bin, cs_scale(job->response[k], job->scale));
    else
        *bin = cs_scale(*bin, job->scale * (job->roots ? sqrtf(job->weights[k]) : job->weights[k]));
}

CS_INLINE void cs_levels_item(const cs_levels_job *job, int64_t row, int64_t column) {
    (void)column;
    const float *samples = job->series + row * job->block;
    const int64_t count = CS_MIN(job->block, job->count - row * job->block);
    float peak = 0, sum = 0;
    CS_VECTOR_LEVELS
    for (int64_t i = 0; i < count; i++) {
        peak = CS_MAX(peak, fabsf(samples[i]));
        sum += samples[i] * samples[i];
    }
    job->output[row].peak = peak;
    job->output[row].mean_square = sum / (float)count;
}

#endif
