#include "lib/simulate/injection.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "kernels/cpu/fft.h"
#include "lib/units.h"
#include "lib/waveform/series_spectrum.h"

enum { METER_BINS_PER_HZ = 8, MAX_LEAD_SECONDS = 8192, SAMPLES_AT_ONCE = 1 << 24 };

/* Seconds kept at both ends, for ringing and for the delay to a detector. */
static const double margin = 2;

/* LALSimulation gives this model's phase the opposite sign to every other's. */
static bool runs_backwards(const cs_injection *injection) {
    return !cs_injection_is_glitch(injection) &&
           strcmp(injection->binary.model_name, "IMRPhenomA") == 0;
}

cs_status cs_injection_prepare(cs_injection *injection, const char *model_name) {
    if (cs_injection_is_glitch(injection))
        return CS_OK;
    CS_TRY(cs_binary_signal_prepare(&injection->binary, model_name));
    if (!(injection->binary.duration < MAX_LEAD_SECONDS))
        return cs_fail(CS_BAD_INPUT,
                       "the signal lasts %.0f s, and the limit is %d s; raise f_lower",
                       injection->binary.duration, MAX_LEAD_SECONDS);
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (runs_backwards(injection) && !atomic_flag_test_and_set(&warned))
        cs_warn("LALSimulation's IMRPhenomA runs backwards in time, and is injected as it is; "
                "for a chirp, use IMRPhenomD");
    return CS_OK;
}

static cs_response response_of(const cs_injection *injection, const cs_detector *detector) {
    if (injection->detector && injection->detector != detector)
        return (cs_response){0};
    if (!injection->has_sky)
        return (cs_response){.plus = 1};
    return cs_detector_response(detector, injection->sky, injection->time);
}

double cs_injection_arrival(const cs_injection *injection, const cs_detector *detector) {
    return injection->time + response_of(injection, detector).delay;
}

typedef struct {
    double complex *plus, *cross;
} polarisations;

static cs_status polarise(cs_pool *scratch, const cs_injection *injection, cs_spectrum_shape shape,
                          polarisations *out) {
    CS_TRY(CS_HOST_ARRAY(scratch, out->plus, shape.nyquist_bin + 1));
    CS_TRY(CS_HOST_ARRAY(scratch, out->cross, shape.nyquist_bin + 1));
    if (cs_injection_is_glitch(injection))
        return cs_glitch_spectrum(scratch, &injection->glitch, shape, out->plus);
    CS_TRY(cs_binary_signal_spectra(scratch, &injection->binary, shape, out->plus, out->cross));
    for (int32_t k = 0; k < shape.nyquist_bin; k++)
        if (!isfinite(creal(out->plus[k]) + creal(out->cross[k])))
            return cs_fail(CS_BAD_INPUT, "%s is not a number at %g Hz; use another model",
                           injection->binary.model_name, k * shape.delta_f);
    return CS_OK;
}

/* Does `work` for each item, on many threads, and fails as the first in their order does. */
typedef struct {
    cs_status (*work)(cs_pool *scratch, const void *context, int64_t item);
    const cs_injection *(*injection)(const void *context, int64_t item);
    const void *context;
} job;

static cs_status share_out(job task, int64_t count, int threads) {
    int64_t failed = count;
    cs_status failure = CS_OK;
    char message[512] = "";
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t i = 0; i < count; i++) {
        cs_pool scratch = {0};
        const cs_status status = task.work(&scratch, task.context, i);
        cs_pool_release(&scratch);
#pragma omp critical(cs_injection_failure)
        if (status != CS_OK && i < failed) {
            failed = i;
            failure = status;
            snprintf(message, sizeof message, "%s", cs_error_message());
        }
    }
    if (failure == CS_OK)
        return CS_OK;
    return cs_fail(failure, "the injection at %.3f: %s", task.injection(task.context, failed)->time,
                   message);
}

/* One injection as one detector records it. */
typedef struct {
    const cs_injection *injection;
    int64_t first_sample, count;
    double *samples;
} rendering;

/* Whole seconds, of few different lengths, all quick to transform. */
static rendering place(const cs_injection *injection, int32_t sample_rate) {
    const bool is_glitch = cs_injection_is_glitch(injection);
    const double reach = is_glitch ? cs_glitch_reach(&injection->glitch)
                                   : 1.02 * fmax(injection->binary.duration, 0);
    const double lead = margin + (runs_backwards(injection) ? 0 : reach);
    const double trail = margin + (is_glitch || runs_backwards(injection) ? reach : 0);
    const int64_t start = (int64_t)floor(injection->time - lead);
    const double needed = injection->time + trail - (double)start;
    int64_t unit = 1;
    while (needed > (double)(8 * unit))
        unit *= 2;
    const int64_t seconds = unit * (int64_t)ceil(needed / (double)unit);
    return (rendering){injection, start * sample_rate, seconds * sample_rate, NULL};
}

typedef struct {
    rendering *items;
    const cs_detector *detector;
    int32_t sample_rate;
} rendering_batch;

static const cs_injection *rendered(const void *context, int64_t item) {
    return ((const rendering_batch *)context)->items[item].injection;
}

static cs_status render(cs_pool *scratch, const void *context, int64_t item) {
    const rendering_batch *batch = context;
    const rendering *out = &batch->items[item];
    const cs_injection *injection = out->injection;
    const double rate = batch->sample_rate;
    const cs_spectrum_shape shape = {rate / (double)out->count, (int32_t)(out->count / 2)};
    const cs_response response = response_of(injection, batch->detector);
    polarisations h;
    CS_TRY(polarise(scratch, injection, shape, &h));
    for (int32_t k = 0; k < shape.nyquist_bin; k++)
        h.plus[k] = response.plus * h.plus[k] + response.cross * h.cross[k];
    cs_spectrum_delay(h.plus, shape, shape.delta_f / (injection->distance * CS_DYNAMIC_RANGE),
                      injection->time - (double)out->first_sample / rate + response.delay);
    return cs_cpu_fft_row(CS_FFT_DOUBLE_REAL_INVERSE, out->count, h.plus, out->samples);
}

/* Signals are made side by side, then added in order, so that the sums round alike. */
static cs_status add_all(cs_pool *pool, cs_injections injections, rendering_batch batch,
                         int64_t first_sample, int64_t count, int threads, double *strain) {
    for (int64_t next = 0; next < injections.count;) {
        int64_t size = 0;
        for (int64_t samples = 0; next < injections.count && samples < SAMPLES_AT_ONCE; next++) {
            rendering at = place(&injections.items[next], batch.sample_rate);
            if (at.first_sample >= first_sample + count ||
                at.first_sample + at.count <= first_sample ||
                (at.injection->detector && at.injection->detector != batch.detector))
                continue;
            CS_TRY(CS_HOST_ARRAY(pool, at.samples, at.count));
            CS_TRY(CS_GROW_HOST_ARRAY(pool, batch.items, size + 1));
            batch.items[size++] = at;
            samples += at.count;
        }
        CS_TRY(share_out((job){render, rendered, &batch}, size, threads));
        for (int64_t j = 0; j < size; j++) {
            const rendering *signal = &batch.items[j];
            const int64_t offset = signal->first_sample - first_sample;
            for (int64_t i = CS_MAX(0, -offset); i < CS_MIN(signal->count, count - offset); i++)
                strain[offset + i] += signal->samples[i];
            cs_pool_drop(pool, signal->samples);
        }
    }
    return CS_OK;
}

cs_status cs_injections_add(cs_injections injections, const cs_detector *detector, int64_t start,
                            int32_t sample_rate, int64_t count, int threads, double *strain) {
    cs_pool pool = {0};
    const cs_status status =
        add_all(&pool, injections, (rendering_batch){NULL, detector, sample_rate},
                start * sample_rate, count, threads, strain);
    cs_pool_release(&pool);
    return status;
}

static cs_spectrum_shape meter_shape(int32_t sample_rate) {
    return (cs_spectrum_shape){1.0 / METER_BINS_PER_HZ, sample_rate / 2 * METER_BINS_PER_HZ};
}

cs_status cs_snr_meter_make(cs_pool *pool, const cs_noise_curve *curve, double low_frequency,
                            int32_t sample_rate, cs_snr_meter *meter) {
    const cs_spectrum_shape shape = meter_shape(sample_rate);
    meter->sample_rate = sample_rate;
    CS_TRY(CS_HOST_ARRAY(pool, meter->psd, shape.nyquist_bin + 1));
    return cs_noise_curve_sample(curve, low_frequency, shape.delta_f, shape.nyquist_bin + 1,
                                 meter->psd);
}

typedef struct {
    cs_injections injections;
    const cs_detector *const *network;
    int network_size;
    const cs_snr_meter *meter;
    double *snrs;
} measurement;

static const cs_injection *measured(const void *context, int64_t item) {
    return &((const measurement *)context)->injections.items[item];
}

static double snr_at_1_mpc(const cs_injection *injection, polarisations h,
                           const cs_detector *detector, const cs_snr_meter *meter) {
    const cs_spectrum_shape shape = meter_shape(meter->sample_rate);
    const cs_response response = response_of(injection, detector);
    const double from =
        injection->snr_f_lower > 0 ? injection->snr_f_lower : injection->binary.source.f_lower;
    const int64_t first_bin = cs_whole(CS_MIN(from, meter->sample_rate) / shape.delta_f);
    double sum = 0;
    for (int64_t k = first_bin; k < shape.nyquist_bin; k++) {
        const double complex seen = response.plus * h.plus[k] + response.cross * h.cross[k];
        /* The trapezium rule, since signals are loud where the sum starts. */
        if (meter->psd[k] > 0)
            sum += (k == first_bin ? 0.5 : 1) * creal(seen * conj(seen)) / meter->psd[k];
    }
    return sqrt(4 * shape.delta_f * sum) / CS_DYNAMIC_RANGE;
}

static cs_status measure(cs_pool *scratch, const void *context, int64_t item) {
    const measurement *all = context;
    const cs_injection *injection = &all->injections.items[item];
    polarisations h;
    CS_TRY(polarise(scratch, injection, meter_shape(all->meter->sample_rate), &h));
    for (int d = 0; d < all->network_size; d++)
        all->snrs[item * all->network_size + d] =
            snr_at_1_mpc(injection, h, all->network[d], all->meter) / injection->distance;
    return CS_OK;
}

cs_status cs_injections_measure(cs_injections injections, const cs_detector *const *network,
                                int network_size, const cs_snr_meter *meter, int threads,
                                double *snrs) {
    const measurement all = {injections, network, network_size, meter, snrs};
    return share_out((job){measure, measured, &all}, injections.count, threads);
}

static cs_status scale(cs_pool *scratch, const void *context, int64_t item) {
    const measurement *all = context;
    cs_injection *injection = &all->injections.items[item];
    if (injection->distance > 0)
        return CS_OK;
    polarisations h;
    CS_TRY(polarise(scratch, injection, meter_shape(all->meter->sample_rate), &h));
    double total = 0;
    for (int d = 0; d < (injection->has_sky && !injection->detector ? all->network_size : 1); d++) {
        const cs_detector *detector = injection->detector ? injection->detector : all->network[d];
        total = hypot(total, snr_at_1_mpc(injection, h, detector, all->meter));
    }
    injection->distance = total / injection->snr;
    if (!(injection->distance > 1e-9))
        return cs_fail(CS_BAD_INPUT,
                       "it has no power where there is noise, below %d Hz, so no SNR can be set",
                       all->meter->sample_rate / 2);
    return CS_OK;
}

cs_status cs_injections_scale(cs_injections injections, const cs_detector *const *network,
                              int network_size, const cs_snr_meter *meter, int threads) {
    const measurement all = {injections, network, network_size, meter, NULL};
    return share_out((job){scale, measured, &all}, injections.count, threads);
}
