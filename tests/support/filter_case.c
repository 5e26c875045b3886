#include "tests/support/filter_case.h"

#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { GUARD_PEAKS = 8, GUARD_BYTE = 0xA5, LONGEST = 1 << 16 };
static const double tolerance = 1e-5; /* of a pair's loudest value */

static double falling(int k, int bins, double slope) {
    return k < bins / 100 ? 0 : pow(1 + 16.0 * k / bins, -slope);
}

static void make_template(filter_case *c, int templ, cs_random *random) {
    const int bins = c->layout.shape.bins;
    cs_complex *spectrum = c->spectra + (size_t)templ * bins;
    double norm = 0;
    for (int k = 0; k < bins; k++) {
        const double power = c->layout.coloured ? 1 + templ % 5 : falling(k, bins, 2 + templ % 3);
        const double complex value = sqrt(power) * cexp(2 * CS_PI * I * cs_random_uniform(random));
        spectrum[k] = cs_make_complex(creal(value), cimag(value));
        norm += power * c->noise_power[k];
    }
    c->gains[templ] = c->layout.coloured ? 1 / sqrt(norm) : 1;
    for (int k = 0; k < bins && !c->layout.coloured; k++)
        spectrum[k] = cs_scale(spectrum[k], 1 / sqrt(norm));
}

static void make_inputs(filter_case *c) {
    const filter_layout layout = c->layout;
    const int bins = layout.shape.bins, length = layout.shape.length;
    cs_random random = cs_random_stream(3, length + layout.data_count);
    for (int k = 0; k < bins; k++)
        c->noise_power[k] = layout.coloured ? 300 * falling(k, bins, 3) : 1;
    for (int64_t i = 0; i < (int64_t)layout.data_count * bins; i++) {
        double pair[2];
        cs_random_normals(&random, pair);
        c->data[i] = cs_scale(cs_make_complex(pair[0], pair[1]), sqrtf(c->noise_power[i % bins]));
    }
    for (int row = 0; row < layout.data_count; row++)
        c->data_placements[row] =
            (cs_data_placement){.origin = (row % 4) * (length * 3 / 4) - length / 3,
                                .span = length * 5 / 2,
                                .margin = 0.5F * (row % 3)};
    for (int templ = 0; templ < layout.template_count; templ++) {
        make_template(c, templ, &random);
        c->template_placements[templ] =
            (cs_template_placement){templ * 37 % 101 - 50, 0.06F * ((templ + 1) % 4)};
    }
}

void filter_case_open(filter_case *c, cs_device *device, filter_layout layout) {
    *c = (filter_case){.layout = layout, .pool = {.device = device}};
    const size_t bins = layout.shape.bins;
    snprintf(c->label, sizeof c->label, "%s, length %d, %zu bins, %d x %d%s%s", device->variant,
             layout.shape.length, bins, layout.data_count, layout.template_count,
             layout.coloured ? ", coloured" : "", layout.placed ? ", placed" : "");
    assert_ok(CS_HOST_ARRAY(&c->pool, c->data, layout.data_count * bins));
    assert_ok(CS_HOST_ARRAY(&c->pool, c->spectra, layout.template_count * bins));
    assert_ok(CS_HOST_ARRAY(&c->pool, c->gains, layout.template_count));
    assert_ok(CS_HOST_ARRAY(&c->pool, c->noise_power, bins));
    assert_ok(CS_HOST_ARRAY(&c->pool, c->data_placements, layout.data_count));
    assert_ok(CS_HOST_ARRAY(&c->pool, c->template_placements, layout.template_count));
    make_inputs(c);
    c->job = (cs_peak_job){.data_count = layout.data_count,
                           .template_count = layout.template_count,
                           .lag_end = layout.shape.length,
                           .bin_size = INT32_MAX};
}

void filter_case_close(filter_case *c) {
    if (c->kernel)
        c->pool.device->filter->destroy(c->kernel);
    cs_pool_release(&c->pool);
}

void filter_case_inject(filter_case *c, int row, int templ, double lag, double snr) {
    const cs_filter_shape shape = c->layout.shape;
    for (int k = 0; k < shape.bins; k++) {
        const double complex turn = snr * c->gains[templ] * c->noise_power[k] *
                                    cexp(-2 * CS_PI * I * k * lag / shape.length);
        cs_complex *value = &c->data[(size_t)row * shape.bins + k];
        *value = cs_add(*value, cs_multiply(c->spectra[(size_t)templ * shape.bins + k],
                                            cs_make_complex(creal(turn), cimag(turn))));
    }
}

static void *upload(filter_case *c, const void *from, size_t count, size_t size) {
    void *array = cs_pool_take(&c->pool, CS_POOL_DEVICE, count, size);
    require(array, "%s", cs_error_message());
    assert_ok(cs_upload(c->pool.device, array, from, count * size));
    return array;
}

#define UPLOAD(c, array, count) upload(c, (c)->array, count, sizeof *(c)->array)

void filter_case_load(filter_case *c, const cs_cascade *cascade, const float *thresholds) {
    cs_device *device = c->pool.device;
    const filter_layout layout = c->layout;
    const size_t bins = layout.shape.bins;
    c->job.data = UPLOAD(c, data, layout.data_count * bins);
    c->templates =
        (cs_filter_templates){.spectra = UPLOAD(c, spectra, layout.template_count * bins),
                              .count = layout.template_count};
    if (layout.coloured) {
        c->templates.gains = UPLOAD(c, gains, layout.template_count);
        c->templates.noise_power = UPLOAD(c, noise_power, bins);
    }
    if (layout.placed) {
        for (int row = 0; row < layout.data_count; row++)
            c->data_placements[row].label = c->job.data_base + row;
        c->job.data_placements = UPLOAD(c, data_placements, layout.data_count);
        c->job.template_placements = UPLOAD(c, template_placements, layout.template_count);
    }
    if (c->kernel)
        device->filter->destroy(c->kernel);
    assert_ok(device->filter->create(device, layout.shape, &c->kernel));
    const cs_cascade none = {0};
    if (cascade && cascade->stage_count > 0)
        thresholds = upload(c, thresholds, (size_t)layout.template_count * cascade->stage_count,
                            sizeof(float));
    assert_ok(
        device->filter->load(c->kernel, &c->templates, cascade ? cascade : &none, thresholds));
}

void filter_case_reference(const filter_case *c, int row, int templ, const cs_cascade *cascade,
                           int index, double complex *series) {
    const cs_filter_shape shape = c->layout.shape;
    const cs_screen_stage stage =
        cascade ? cascade->stages[index] : (cs_screen_stage){shape.bins, shape.length};
    const int first_bin = cascade ? cascade->first_bin : 0;
    static fftw_plan plans[LONGEST + 1];
    fftw_plan *plan = &plans[stage.length];
    if (!*plan)
        *plan = fftw_plan_dft_1d(stage.length, series, series, FFTW_BACKWARD,
                                 FFTW_ESTIMATE | FFTW_UNALIGNED);
    const cs_complex *data = c->data + (size_t)row * c->layout.shape.bins + first_bin;
    const cs_complex *spectrum = c->spectra + (size_t)templ * c->layout.shape.bins + first_bin;
    memset(series, 0, stage.length * sizeof *series);
    for (int k = 0; k < stage.bins; k++)
        series[k] = c->gains[templ] * ((double)data[k].re + (double)data[k].im * I) *
                    ((double)spectrum[k].re - (double)spectrum[k].im * I);
    for (int k = 0; cascade && k < stage.bins; k++)
        series[k] *= cs_stage_weight(shape, cascade, index, k);
    fftw_execute_dft(*plan, series, series);
}

static int compare_peaks(const void *left, const void *right) {
    const cs_peak *a = left, *b = right;
    if (a->data != b->data)
        return a->data - b->data;
    return a->templ != b->templ ? a->templ - b->templ : a->position - b->position;
}

static cs_status run_kernel(filter_case *c, const cs_peak_list *list) {
    const struct cs_filter_ops *ops = c->pool.device->filter;
    cs_pair_list survivors = {.capacity = cs_pair_count(&c->job)};
    CS_TRY(CS_DEVICE_ARRAY(&c->pool, survivors.pairs, survivors.capacity));
    if (!c->holes)
        CS_TRY(CS_DEVICE_ARRAY(&c->pool, survivors.count, 1));
    CS_TRY(ops->screen(c->kernel, &c->job, &survivors, list->counts));
    return ops->refine(c->kernel, &c->job, &survivors, list);
}

filter_result filter_case_run(filter_case *c, int64_t capacity) {
    cs_device *device = c->pool.device;
    const size_t room = capacity + 2 * GUARD_PEAKS;
    filter_result result = {0};
    assert_ok(CS_HOST_ARRAY(&c->pool, result.peaks, room));
    memset(result.peaks, GUARD_BYTE, room * sizeof(cs_peak));
    cs_peak *guarded = upload(c, result.peaks, room, sizeof(cs_peak));
    const cs_peak_list list = {guarded + GUARD_PEAKS, capacity,
                               upload(c, &result.counts, 1, sizeof result.counts)};
    assert_ok(c->engine ? cs_engine_peaks(c->engine, &c->job, &list) : run_kernel(c, &list));
    assert_ok(cs_download(device, result.peaks, guarded, room * sizeof(cs_peak)));
    assert_ok(cs_download(device, &result.counts, list.counts, sizeof result.counts));
    const unsigned char *before = (const unsigned char *)result.peaks;
    const unsigned char *after = (const unsigned char *)(result.peaks + GUARD_PEAKS + capacity);
    for (size_t i = 0; i < GUARD_PEAKS * sizeof(cs_peak); i++)
        require(before[i] == GUARD_BYTE && after[i] == GUARD_BYTE,
                "%s: a guard round %lld peaks was overwritten", c->label, (long long)capacity);
    cs_pool_drop(&c->pool, guarded);
    result.peaks += GUARD_PEAKS;
    result.count = CS_MIN((int64_t)result.counts.found, capacity);
    qsort(result.peaks, result.count, sizeof(cs_peak), compare_peaks);
    return result;
}

typedef struct {
    const filter_case *c;
    int row, templ;
    const double complex *series;
    int offset; /* position - lag */
    double margin, error;
    const cs_peak *next, *end; /* its peaks, not yet checked */
} pair_check;

#define PAIR_FORMAT "%s, lags %d to %d, bins of %d: row %d, template %d, position %d: "
#define PAIR(p, position)                                                                          \
    (p)->c->label, (p)->c->job.lag_begin, (p)->c->job.lag_end, (p)->c->job.bin_size, (p)->row,     \
        (p)->templ, (int)(position)

static double magnitude(double complex z) {
    return sqrt(creal(z) * creal(z) + cimag(z) * cimag(z));
}

static void check_bin(pair_check *p, int first, int end) {
    double loudest = 0;
    for (int at = first; at < end; at++)
        loudest = fmax(loudest, magnitude(p->series[at - p->offset]));
    const double level = fmax(p->c->job.threshold - p->margin, loudest - 2 * p->margin);
    int found = 0;
    for (int at = first; at < end; at++) {
        const double complex z = p->series[at - p->offset];
        if (p->next == p->end || p->next->position != at) {
            require(p->margin == 0 || magnitude(z) < level + 2 * p->error,
                    PAIR_FORMAT "missing: |z| = %g, level %g", PAIR(p, at), cabs(z), level);
            continue;
        }
        const cs_peak peak = *p->next++;
        found++;
        require(cabs(peak.value.re + peak.value.im * I - z) <= p->error,
                PAIR_FORMAT "%.7g%+.7gi, not %.7g%+.7gi", PAIR(p, at), peak.value.re, peak.value.im,
                creal(z), cimag(z));
        require(cabs(z) >= level - 2 * p->error, PAIR_FORMAT "|z| = %g is under the level, %g",
                PAIR(p, at), cabs(z), level);
        require(fabs(peak.margin - p->margin) <= 1e-6 * p->margin, PAIR_FORMAT "margin %g, not %g",
                PAIR(p, at), peak.margin, p->margin);
    }
    require(p->margin > 0 || found == 1 || (found == 0 && loudest < p->c->job.threshold + p->error),
            PAIR_FORMAT "%d peaks in the bin that starts here; its loudest is %g", PAIR(p, first),
            found, loudest);
}

static void check_pair(pair_check *p) {
    const cs_peak_job *job = &p->c->job;
    int span = job->lag_end - job->lag_begin;
    p->offset = -job->lag_begin;
    if (job->data_placements) {
        const cs_data_placement place = p->c->data_placements[p->row];
        p->offset = place.origin + p->c->template_placements[p->templ].shift;
        p->margin = place.margin * p->c->template_placements[p->templ].margin;
        span = place.span;
    }
    for (int lag = 0; lag < p->c->layout.shape.length; lag++)
        p->error = fmax(p->error, tolerance * magnitude(p->series[lag]));
    const int end = CS_MIN(span, job->lag_end + p->offset);
    for (int first = CS_MAX(0, job->lag_begin + p->offset); first < end;) {
        const int next = CS_MIN(end, (first / job->bin_size + 1) * job->bin_size);
        check_bin(p, first, next);
        first = next;
    }
    require(p->next == p->end, PAIR_FORMAT "repeated, or outside the window",
            PAIR(p, p->next->position));
}

void filter_case_check(filter_case *c, const filter_result *result, bool screened) {
    const cs_peak_job *job = &c->job;
    require(result->count == (int64_t)result->counts.found, "%s: %llu peaks, with room for %lld",
            c->label, result->counts.found, (long long)result->count);
    double complex *series = NULL;
    assert_ok(CS_HOST_ARRAY(&c->pool, series, c->layout.shape.length));
    const cs_peak *next = result->peaks, *end = next + result->count;
    for (int row = 0; row < job->data_count; row++) {
        for (int i = 0; i < job->template_count; i++) {
            pair_check pair = {c, row, job->first_template + i, series, .next = next};
            while (next < end && next->data == job->data_base + row && next->templ == pair.templ)
                next++;
            pair.end = next;
            if (screened && pair.next == pair.end)
                continue;
            filter_case_reference(c, row, pair.templ, NULL, 0, series);
            check_pair(&pair);
        }
    }
    require(next == end, "%s: a peak of data %d and template %d is outside the job", c->label,
            next->data, next->templ);
    cs_pool_drop(&c->pool, series);
}
