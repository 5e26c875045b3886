#include "lib/simulate/injection.h"

#include <complex.h>
#include <stdio.h>
#include <string.h>

#include "kernels/cpu/fft.h"
#include "lib/simulate/noise.h"
#include "lib/units.h"
#include "lib/waveform/evaluate.h"

enum { BATCH_BINS = 1024, METER_BINS_PER_HZ = 8, MAX_LEAD_SECONDS = 8192 };

/* A binary fades in from this share of f_lower, where it lasts half as long again. */
static const double fade_start = 0.86;
/* Seconds kept at both ends, for ringing and for the delay to a detector. */
static const double margin = 2;
/* For phases and delays, which do not depend on the spectrum that is made. */
static const cs_spectrum_shape fine_spectrum = {1.0 / 1024, 8192 * 1024};

/* Most models refer their phase to f_reference. These two refer it to coalescence; given an f_ref,
 * LALSimulation leaves only the stationary-phase constant and the amplitude's sign there. */
static cs_status refer_phase(cs_injection *injection) {
    const char *name = cs_template_model_name(&injection->source);
    injection->phase_offset = 2 * injection->coa_phase;
    if (injection->f_ref == 0 || (strcmp(name, "TaylorF2") != 0 && strcmp(name, "SPAtmplt") != 0))
        return CS_OK;
    cs_template wide = injection->source;
    wide.f_lower = injection->f_ref / 2;
    double amplitude = 0, phase = 0;
    CS_TRY(cs_waveform_evaluate(&wide, fine_spectrum, &injection->f_ref, 1, &amplitude, &phase));
    injection->phase_offset += 1.25 * CS_PI - phase;
    return CS_OK;
}

static cs_template faded_source(const cs_injection *injection) {
    cs_template faded = injection->source;
    faded.f_lower *= fade_start;
    return faded;
}

cs_status cs_injection_prepare(cs_injection *injection, const char *model_name) {
    if (cs_injection_is_glitch(injection)) {
        injection->lead = 8 * injection->glitch_sigma + margin;
        injection->phase_offset = injection->coa_phase;
        return CS_OK;
    }
    CS_TRY(cs_template_make(&injection->source, model_name));
    if (injection->f_ref > 0)
        injection->source.f_reference = injection->f_ref;
    const cs_template faded = faded_source(injection);
    float delay = 0;
    CS_TRY(cs_waveform_delays(&faded, fine_spectrum, &faded.f_lower, 1, &delay));
    if (!(delay < MAX_LEAD_SECONDS))
        return cs_fail(CS_BAD_INPUT,
                       "the signal lasts %.0f s, and the limit is %d s; raise f_lower", delay,
                       MAX_LEAD_SECONDS);
    injection->lead = 1.02 * CS_MAX(delay, 0) + margin;
    return refer_phase(injection);
}

static double trail(const cs_injection *injection) {
    return cs_injection_is_glitch(injection) ? injection->lead : margin;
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

/* What turns the model's spectrum into a detector's plain strain. */
static double complex projection(const cs_injection *injection, cs_response response) {
    const double tilt = cos(injection->inclination);
    return (response.plus * (1 + tilt * tilt) / 2 - I * response.cross * tilt) /
           (injection->distance * CS_DYNAMIC_RANGE);
}

typedef struct {
    int64_t count;
    double frequencies[BATCH_BINS], amplitudes[BATCH_BINS], phases[BATCH_BINS];
} batch;

static cs_band band_of(const cs_injection *injection, cs_spectrum_shape spectrum) {
    if (cs_injection_is_glitch(injection))
        return (cs_band){.first_bin = 1, .end_bin = spectrum.nyquist_bin};
    const cs_template faded = faded_source(injection);
    return cs_waveform_band(&faded, spectrum);
}

static cs_status evaluate(const cs_injection *injection, cs_spectrum_shape spectrum,
                          int64_t first_bin, int64_t end_bin, batch *out) {
    out->count = CS_MIN(BATCH_BINS, end_bin - first_bin);
    for (int64_t i = 0; i < out->count; i++)
        out->frequencies[i] = (double)(first_bin + i) * spectrum.delta_f;
    if (cs_injection_is_glitch(injection)) {
        for (int64_t i = 0; i < out->count; i++) {
            const double detuning = out->frequencies[i] - injection->glitch_frequency;
            out->amplitudes[i] = exp(-2 * pow(CS_PI * injection->glitch_sigma * detuning, 2));
            out->phases[i] = 0;
        }
        return CS_OK;
    }
    const cs_template faded = faded_source(injection);
    CS_TRY(cs_waveform_evaluate(&faded, spectrum, out->frequencies, out->count, out->amplitudes,
                                out->phases));
    const double full = injection->source.f_lower;
    for (int64_t i = 0; i < out->count && out->frequencies[i] < full; i++) {
        const double share = (out->frequencies[i] - faded.f_lower) / (full - faded.f_lower);
        out->amplitudes[i] *= pow(sin(CS_PI / 2 * share), 2);
    }
    return CS_OK;
}

/* One injection as one detector records it. */
typedef struct {
    int64_t first_sample, count;
    double *samples, *spectrum;
} rendering;

/* Whole seconds, of few different lengths, all quick to transform. */
static rendering place(const cs_injection *injection, int32_t sample_rate) {
    const int64_t start = (int64_t)floor(injection->time - injection->lead);
    const double needed = injection->time + trail(injection) - (double)start;
    int64_t unit = 1;
    while (needed > (double)(8 * unit))
        unit *= 2;
    const int64_t seconds = unit * (int64_t)ceil(needed / (double)unit);
    return (rendering){.first_sample = start * sample_rate, .count = seconds * sample_rate};
}

static cs_status render(cs_pool *pool, const cs_injection *injection, cs_response response,
                        int32_t sample_rate, rendering *out) {
    const cs_spectrum_shape shape = {(double)sample_rate / out->count, (int32_t)(out->count / 2)};
    CS_TRY(CS_GROW_HOST_ARRAY(pool, out->spectrum, out->count + 2));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, out->samples, out->count));
    memset(out->spectrum, 0, (out->count + 2) * sizeof *out->spectrum);
    const double complex factor = projection(injection, response) * shape.delta_f;
    const double size = cabs(factor), turn = carg(factor) + injection->phase_offset;
    const double shift = injection->time - (double)out->first_sample / sample_rate + response.delay;
    const cs_band band = band_of(injection, shape);
    batch bins = {0};
    for (int64_t k = band.first_bin; k < band.end_bin; k += BATCH_BINS) {
        CS_TRY(evaluate(injection, shape, k, band.end_bin, &bins));
        for (int64_t i = 0; i < bins.count; i++) {
            const double phase = bins.phases[i] + turn - 2 * CS_PI * bins.frequencies[i] * shift;
            out->spectrum[2 * (k + i)] = size * bins.amplitudes[i] * cos(phase);
            out->spectrum[2 * (k + i) + 1] = size * bins.amplitudes[i] * sin(phase);
        }
    }
    return cs_cpu_fft_row(CS_FFT_DOUBLE_REAL_INVERSE, out->count, out->spectrum, out->samples);
}

/* Carries the first failure out of a parallel loop, in which each thread has its own message. */
typedef struct {
    cs_status status;
    char message[512];
} first_failure;

static void keep_failure(first_failure *failure, const cs_injection *injection, cs_status status) {
    if (status == CS_OK || failure->status != CS_OK)
        return;
    failure->status = status;
    snprintf(failure->message, sizeof failure->message, "the injection at %.3f: %s",
             injection->time, cs_error_message());
}

static cs_status report_failure(const first_failure *failure) {
    return failure->status == CS_OK ? CS_OK : cs_fail(failure->status, "%s", failure->message);
}

cs_status cs_injections_add(cs_injections injections, const cs_detector *detector, int64_t start,
                            int32_t sample_rate, int64_t count, int threads, double *strain) {
    cs_pool list_pool = {0};
    const cs_injection **present = NULL;
    CS_TRY(CS_HOST_ARRAY(&list_pool, present, injections.count));
    int64_t present_count = 0;
    const int64_t first_sample = start * sample_rate;
    for (const cs_injection *item = injections.items; item < injections.items + injections.count;
         item++) {
        const rendering at = place(item, sample_rate);
        if (at.first_sample < first_sample + count && at.first_sample + at.count > first_sample &&
            (!item->detector || item->detector == detector))
            present[present_count++] = item;
    }

    first_failure failure = {0};
#pragma omp parallel num_threads(threads)
    {
        cs_pool pool = {0};
        rendering signal = {0};
#pragma omp for ordered schedule(dynamic)
        for (int64_t j = 0; j < present_count; j++) {
            const rendering at = place(present[j], sample_rate);
            signal.first_sample = at.first_sample;
            signal.count = at.count;
            const cs_status status =
                render(&pool, present[j], response_of(present[j], detector), sample_rate, &signal);
            const int64_t offset = signal.first_sample - first_sample;
            const int64_t end = CS_MIN(signal.count, count - offset);
#pragma omp ordered
            {
                keep_failure(&failure, present[j], status);
                for (int64_t i = CS_MAX(0, -offset); status == CS_OK && i < end; i++)
                    strain[offset + i] += signal.samples[i];
            }
        }
        cs_pool_release(&pool);
    }
    cs_pool_release(&list_pool);
    return report_failure(&failure);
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

cs_status cs_injection_snr(const cs_injection *injection, const cs_detector *detector,
                           const cs_snr_meter *meter, double *snr) {
    const cs_spectrum_shape shape = meter_shape(meter->sample_rate);
    const cs_band band = band_of(injection, shape);
    const double from =
        injection->snr_f_lower > 0 ? injection->snr_f_lower : injection->source.f_lower;
    const int64_t first_bin = cs_whole(CS_MIN(from, meter->sample_rate) / shape.delta_f);
    double sum = 0;
    batch bins = {0};
    for (int64_t k = CS_MAX(band.first_bin, first_bin); k < band.end_bin; k += BATCH_BINS) {
        CS_TRY(evaluate(injection, shape, k, band.end_bin, &bins));
        for (int64_t i = 0; i < bins.count; i++) {
            /* The trapezium rule, since signals are loud where the sum starts. */
            const double weight = k + i == first_bin ? 0.5 : 1;
            if (meter->psd[k + i] > 0)
                sum += weight * bins.amplitudes[i] * bins.amplitudes[i] / meter->psd[k + i];
        }
    }
    *snr = cabs(projection(injection, response_of(injection, detector))) *
           sqrt(4 * shape.delta_f * sum);
    return CS_OK;
}

static cs_status scale(cs_injection *injection, const cs_detector *const *network, int network_size,
                       const cs_snr_meter *meter) {
    injection->distance = 1;
    double total = 0;
    for (int i = 0; i < network_size; i++) {
        double snr = 0;
        CS_TRY(cs_injection_snr(injection, injection->detector ? injection->detector : network[i],
                                meter, &snr));
        total = injection->has_sky && !injection->detector ? hypot(total, snr) : snr;
    }
    injection->distance = total / injection->snr;
    if (!(injection->distance > 1e-9))
        return cs_fail(CS_BAD_INPUT,
                       "it has no power where there is noise, below %d Hz, so no SNR can be set",
                       meter->sample_rate / 2);
    return CS_OK;
}

cs_status cs_injections_scale(cs_injections injections, const cs_detector *const *network,
                              int network_size, const cs_snr_meter *meter, int threads) {
    first_failure failure = {0};
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads)
    for (int64_t i = 0; i < injections.count; i++) {
        cs_injection *injection = &injections.items[i];
        const cs_status status =
            injection->distance > 0 ? CS_OK : scale(injection, network, network_size, meter);
#pragma omp ordered
        keep_failure(&failure, injection, status);
    }
    return report_failure(&failure);
}

cs_status cs_injections_append_glitches(cs_pool *pool, cs_injections *injections,
                                        cs_injection glitch, double interval, int64_t start,
                                        int64_t end, uint64_t seed) {
    CS_TRY(cs_injection_prepare(&glitch, NULL));
    const int64_t first = (int64_t)((double)start / interval);
    const int64_t last = (int64_t)((double)end / interval);
    CS_TRY(CS_GROW_HOST_ARRAY(pool, injections->items, injections->count + last - first + 1));
    for (int64_t index = first; index <= last; index++) {
        cs_random random = cs_simulation_stream(seed, glitch.detector, 'g', index);
        glitch.time = ((double)index + 0.25 + cs_random_uniform(&random) / 2) * interval;
        if (glitch.time >= (double)start && glitch.time < (double)end)
            injections->items[injections->count++] = glitch;
    }
    return CS_OK;
}
