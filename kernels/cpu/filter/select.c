#include "kernels/cpu/filter/select.h"

#include <math.h>

#include "kernels/shared/valley.h"

/* A segment's loudest power may have been rounded differently from a single lag's. */
static const float rounding_margin = 1 + 1e-6F;

/* Peaks go to the list some at a time, since a glitch gives thousands. */
typedef struct {
    const cs_peak_list *list;
    int count;
    cs_peak peaks[128];
} peak_buffer;

static void flush(peak_buffer *buffer) {
    if (buffer->count == 0)
        return;
    const cs_peak_list *list = buffer->list;
    const int64_t first =
        (int64_t)__atomic_fetch_add(&list->counts->found, buffer->count, __ATOMIC_RELAXED);
    for (int i = 0; i < buffer->count && first + i < list->capacity; i++)
        list->peaks[first + i] = buffer->peaks[i];
    buffer->count = 0;
}

/* The first lag from `lag` on whose segment may hold `power`; at least `end` if there is none. */
static int skip_quiet(const cs_series *series, int lag, int end, float power) {
    const int shift = __builtin_ctz(series->segment), last = (end - 1) >> shift;
    int segment = lag >> shift;
    while (segment <= last && series->loudest[segment] * rounding_margin < power)
        segment++;
    return CS_MAX(lag, segment << shift);
}

static int segment_end(const cs_series *series, int lag, int end) {
    return CS_MIN((lag | (series->segment - 1)) + 1, end);
}

/* The first of the loudest lags, or -1 if none has at least `power`. */
static int find_loudest(const cs_series *series, int first, int end, float power) {
    const int shift = __builtin_ctz(series->segment);
    float assured = 0;
#pragma omp simd reduction(max : assured)
    for (int whole = (first + series->segment - 1) >> shift; whole < end >> shift; whole++)
        assured = CS_MAX(series->loudest[whole], assured);
    power = CS_MAX(assured / rounding_margin, power);
    int found = -1;
    for (int lag = first; (lag = skip_quiet(series, lag, end, power)) < end;) {
        for (const int stop = segment_end(series, lag, end); lag < stop; lag++) {
            const float here = cs_power(series->values[lag]);
            if (here >= power && (here > power || found < 0)) {
                power = here;
                found = lag;
            }
        }
    }
    return found;
}

/* `peak` has all but its position and value. */
static void select_from(const cs_series *series, int first, int end, int64_t offset, float power,
                        cs_peak peak, peak_buffer *buffer) {
    for (int lag = first; (lag = skip_quiet(series, lag, end, power)) < end;) {
        for (const int stop = segment_end(series, lag, end); lag < stop; lag++) {
            peak.position = (int32_t)(lag + offset);
            peak.value = series->values[lag];
            buffer->peaks[buffer->count] = peak;
            buffer->count += cs_power(peak.value) >= power;
            if (buffer->count == CS_COUNT_OF(buffer->peaks))
                flush(buffer);
        }
    }
}

static void select_in_bin(const cs_series *series, int first, int end, int64_t offset, float lowest,
                          cs_peak peak, peak_buffer *buffer) {
    const int loudest = find_loudest(series, first, end, lowest * lowest);
    if (loudest < 0)
        return;
    const float level = CS_MAX(sqrtf(cs_power(series->values[loudest])) - 2 * peak.margin, lowest);
    if (peak.margin > 0)
        select_from(series, first, loudest, offset, level * level, peak, buffer);
    select_from(series, loudest, loudest + 1, offset, 0, peak, buffer);
    if (peak.margin > 0)
        select_from(series, loudest + 1, end, offset, level * level, peak, buffer);
}

enum { VALLEY_TILES = 128 }; /* taken at a time */

static void select_outside_valleys(const cs_series *series, int first, int end, int64_t offset,
                                   float power, int reach, cs_peak peak, peak_buffer *buffer) {
    const int count = (int)cs_divide_up(end - first, CS_VALLEY_TILE);
    float powers[VALLEY_TILES];
    for (int tile = 0; tile < count; tile++) {
        const int begin = first + tile * CS_VALLEY_TILE, stop = CS_MIN(begin + CS_VALLEY_TILE, end);
        const cs_complex *values = series->values;
        float loudest = 0;
#pragma omp simd reduction(max : loudest)
        for (int lag = skip_quiet(series, begin, stop, power); lag < stop; lag++)
            loudest =
                CS_MAX(values[lag].re * values[lag].re + values[lag].im * values[lag].im, loudest);
        powers[tile] = loudest;
    }
    for (int tile = 0; tile < count; tile++) {
        if (powers[tile] * rounding_margin < power)
            continue;
        const int begin = first + tile * CS_VALLEY_TILE;
        const float floor = cs_valley_floor(powers, count, tile, reach, peak.margin);
        if (powers[tile] * rounding_margin >= floor)
            select_from(series, begin, CS_MIN(begin + CS_VALLEY_TILE, end), offset,
                        CS_MAX(power, floor), peak, buffer);
    }
}

static void select_lags(const cs_series *series, int first, int end, int64_t offset, float power,
                        int reach, cs_peak peak, peak_buffer *buffer) {
    if (reach == 0) {
        select_from(series, first, end, offset, power, peak, buffer);
        return;
    }
    const int step = VALLEY_TILES * CS_VALLEY_TILE;
    for (int lag = first; (lag = skip_quiet(series, lag, end, power)) < end; lag += step)
        select_outside_valleys(series, lag, CS_MIN(lag + step, end), offset, power, reach, peak,
                               buffer);
}

void CS_VARIANT(cs_select_peaks)(const cs_peak_job *job, cs_pair pair, cs_pair_rule rule,
                                 const cs_series *series, const cs_peak_list *list) {
    const cs_peak peak = {.data = rule.label, .templ = pair.templ, .margin = rule.margin};
    const int64_t offset = rule.offset, end = rule.end + offset;
    const float lowest = CS_MAX(job->threshold - peak.margin, 0);
    peak_buffer buffer;
    buffer.list = list;
    buffer.count = 0;
    if (job->bin_size == 1)
        select_lags(series, rule.begin, rule.end, offset, lowest * lowest,
                    cs_valley_reach(job->bin_size, job->valley_width), peak, &buffer);
    for (int64_t first = rule.begin + offset; job->bin_size > 1 && first < end;) {
        const int64_t next = CS_MIN(end, (first / job->bin_size + 1) * job->bin_size);
        select_in_bin(series, first - offset, next - offset, offset, lowest, peak, &buffer);
        first = next;
    }
    flush(&buffer);
}
