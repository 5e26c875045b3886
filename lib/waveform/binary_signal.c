#include "lib/waveform/binary_signal.h"

#include <stdatomic.h>
#include <string.h>

#include "kernels/cpu/fft.h"
#include "lib/waveform/binary.h"
#include "lib/waveform/evaluate.h"
#include "lib/waveform/lal_library.h"
#include "lib/waveform/model.h"

enum { BATCH_BINS = 1024, HIGHEST_SAMPLE_RATE = 65536 };

/* A signal fades in from this share of f_lower, where it lasts half as long again. */
static const double fade_start = 0.86;
/* For phases and delays, which do not depend on the spectrum that is made. */
static const cs_spectrum_shape fine_spectrum = {1.0 / 1024, 8192 * 1024};

static cs_template faded_source(const cs_binary_signal *signal) {
    cs_template faded = signal->source;
    faded.f_lower *= fade_start;
    return faded;
}

static bool is_taylor_f2(const cs_model *model) {
    return model == &cs_taylor_f2 || model == &cs_taylor_f2_ecc;
}

/* Most models refer their phase to f_reference. Inspirals refer it to coalescence; given an f_ref,
 * LALSimulation leaves only the stationary-phase constant and the amplitude's sign there. */
static cs_status refer_phase(cs_binary_signal *signal) {
    const cs_model *model = signal->source.model;
    signal->phase_offset = 2 * signal->coa_phase;
    if (signal->f_ref == 0 || (!is_taylor_f2(model) && model != &cs_spa_template))
        return CS_OK;
    cs_template wide = signal->source;
    wide.f_lower = signal->f_ref / 2;
    double amplitude = 0, phase = 0;
    CS_TRY(cs_waveform_evaluate(&wide, fine_spectrum, &signal->f_ref, 1, &amplitude, &phase));
    signal->phase_offset += 1.25 * CS_PI - phase;
    return CS_OK;
}

static cs_status prepare_built_in(cs_binary_signal *signal, const char *name) {
    signal->source.eccentricity = signal->extras.eccentricity;
    CS_TRY(cs_template_make(&signal->source, name));
    if (signal->f_ref > 0)
        signal->source.f_reference = signal->f_ref;
    if (is_taylor_f2(signal->source.model)) {
        signal->source.order = signal->extras.phase_order;
        CS_TRY(signal->source.model->prepare(&signal->source, fine_spectrum));
    }
    signal->model_name = cs_template_model_name(&signal->source);

    const cs_template faded = faded_source(signal);
    float delay = 0;
    CS_TRY(cs_waveform_length(&faded, fine_spectrum, &delay));
    signal->duration = delay;
    return refer_phase(signal);
}

enum { UNKNOWN, DOMINANT_MODE, HIGHER_MODES };

/* Only its waveform tells what a model holds. With the dominant mode alone, h+ of an edge-on binary
 * is half that of a face-on one at every frequency. */
static cs_status probe_model(cs_pool *pool, const cs_binary_signal *signal, int *modes) {
    enum { FIRST = 16, BINS = 2 * FIRST };
    cs_binary_signal plain = *signal;
    plain.extras = CS_NO_BINARY_EXTRAS;
    const double start = 0.01 / cs_total_seconds(&signal->source);
    const cs_lal_request request = {signal->approximant, start / FIRST, start, 0, start, true};
    double complex plus[2][BINS] = {{0}}, *cross = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, cross, BINS));
    for (int edge_on = 0; edge_on < 2; edge_on++) {
        plain.inclination = edge_on * CS_PI / 2;
        CS_TRY(cs_lal_signal_spectra(&plain, request, BINS, plus[edge_on], cross));
    }
    *modes = DOMINANT_MODE;
    for (int k = FIRST + 1; k < BINS; k++)
        if (fabs(2 * cabs(plus[1][k]) - cabs(plus[0][k])) > 1e-4 * cabs(plus[0][k]))
            *modes = HIGHER_MODES;
    return CS_OK;
}

static cs_status find_modes(const cs_binary_signal *signal, int *modes) {
    static atomic_int remembered[CS_LAL_MAX_APPROXIMANTS];
    *modes = remembered[signal->approximant];
    if (*modes != UNKNOWN)
        return CS_OK;
    cs_pool pool = {0};
    const cs_status status = probe_model(&pool, signal, modes);
    cs_pool_release(&pool);
    remembered[signal->approximant] = *modes;
    return status;
}

static cs_status check_precession(const cs_binary_signal *signal, const char *name, bool allowed) {
    const cs_binary_extras *extras = &signal->extras;
    const double across[] = {hypot(extras->spin1x, extras->spin1y),
                             hypot(extras->spin2x, extras->spin2y)};
    if (!allowed && across[0] + across[1] > 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s is an aligned-spin model; set spin1x, spin1y, spin2x and spin2y to 0, "
                       "or use one that precesses, such as IMRPhenomXPHM",
                       name);
    const double size =
        fmax(hypot(across[0], signal->source.spin1z), hypot(across[1], signal->source.spin2z));
    return size <= 1 + 1e-12
               ? CS_OK
               : cs_fail(CS_BAD_INPUT, "a spin has size %g; at most 1 is allowed", size);
}

static cs_status prepare_from_lal(cs_binary_signal *signal, const char *name) {
    cs_lal_model_facts facts;
    signal->source.model = NULL;
    signal->source.f_reference = signal->source.f_lower;
    CS_TRY(cs_template_check_parameters(&signal->source));
    CS_TRY(cs_lal_find_any(name, &facts));
    CS_TRY(check_precession(signal, facts.name, facts.precesses));
    signal->model_name = facts.name;
    signal->approximant = facts.approximant;
    signal->in_time_domain = !facts.in_frequency_domain;
    double start = signal->source.f_lower;
    if (facts.in_frequency_domain) {
        int modes = UNKNOWN;
        CS_TRY(find_modes(signal, &modes));
        signal->has_higher_modes = modes == HIGHER_MODES;
        /* The m = 4 mode reaches a frequency when the dominant one is at half of it. */
        start *= signal->has_higher_modes ? fade_start / 2 : fade_start;
    } else if (signal->extras.amplitude_order > 0) {
        start /= 1 + signal->extras.amplitude_order / 2.0; /* as LALSimulation lowers it */
    }
    return cs_lal_duration_bound(&signal->source, start, &signal->duration);
}

cs_status cs_binary_signal_prepare(cs_binary_signal *signal, const char *model_name) {
    const cs_binary_extras *extras = &signal->extras;
    /* LALSimulation's circular models would pass over it in silence. */
    if (extras->eccentricity != 0 && !strcasestr(model_name, "Ecc"))
        return cs_fail(CS_BAD_INPUT,
                       "%.60s is for circular orbits; set eccentricity to 0, or use a model such "
                       "as TaylorF2Ecc or EccentricTD",
                       model_name);
    const cs_model *model = cs_model_built_in(model_name);
    if (model == &cs_spa_template &&
        (extras->spin_order != -1 || signal->source.lambda1 + signal->source.lambda2 > 0))
        return cs_fail(CS_BAD_INPUT, "SPAtmplt has neither tides nor a spin_order; use TaylorF2");
    if (model)
        CS_TRY(check_precession(signal, model->name, false));
    const bool needs_lal =
        extras->long_asc_nodes != 0 || *extras->mode_array ||
        (is_taylor_f2(model) &&
         (extras->spin_order != -1 || extras->tidal_order != -1 || extras->amplitude_order > 0));
    return model && !needs_lal ? prepare_built_in(signal, model_name)
                               : prepare_from_lal(signal, model_name);
}

static cs_status built_in_spectra(const cs_binary_signal *signal, cs_spectrum_shape shape,
                                  double complex *plus, double complex *cross) {
    const cs_template faded = faded_source(signal);
    const cs_band band = cs_waveform_band(&faded, shape);
    const double tilt = cos(signal->inclination);
    double frequencies[BATCH_BINS], amplitudes[BATCH_BINS], phases[BATCH_BINS];
    for (int32_t first = band.first_bin; first < band.end_bin; first += BATCH_BINS) {
        const int32_t count = CS_MIN(BATCH_BINS, band.end_bin - first);
        for (int32_t i = 0; i < count; i++)
            frequencies[i] = (first + i) * shape.delta_f;
        CS_TRY(cs_waveform_evaluate(&faded, shape, frequencies, count, amplitudes, phases));
        for (int32_t i = 0; i < count; i++) {
            const double complex h = amplitudes[i] * cexp(I * (phases[i] + signal->phase_offset));
            plus[first + i] = (1 + tilt * tilt) / 2 * h;
            cross[first + i] = -I * tilt * h;
        }
    }
    return CS_OK;
}

static cs_lal_request request_from(const cs_binary_signal *signal, double f_min) {
    return (cs_lal_request){.approximant = signal->approximant,
                            .f_min = f_min,
                            .f_ref = signal->f_ref > 0 ? signal->f_ref : signal->source.f_lower};
}

/* From 0 at `from` to 1 at `to`. */
static double ramp(double hertz, double from, double to) {
    return pow(sin(CS_PI / 2 * fmax(0, fmin((hertz - from) / (to - from), 1))), 2);
}

static void fade_in(double from, double to, cs_spectrum_shape shape, double complex *h) {
    for (int32_t k = 0; k < shape.nyquist_bin && k * shape.delta_f < to; k++)
        h[k] = k * shape.delta_f > from ? h[k] * ramp(k * shape.delta_f, from, to) : 0;
}

/* Moves a spectrum, whose signal ends within `trail` seconds of t = 0, to a finer grid. */
static cs_status refine(cs_pool *scratch, cs_spectrum_shape coarse, double complex *h, double trail,
                        cs_spectrum_shape fine, double complex *refined) {
    const cs_signal_series series = {(double *)h, 2 * (int64_t)coarse.nyquist_bin,
                                     trail - 1 / coarse.delta_f, 2 * cs_nyquist(coarse)};
    cs_spectrum_delay(h, coarse, coarse.delta_f, -series.start);
    CS_TRY(cs_cpu_fft_row(CS_FFT_DOUBLE_REAL_INVERSE, series.count, h, h));
    return cs_series_spectrum(scratch, series, fine, refined);
}

/* Higher modes make a signal long and each bin dear, but only its lowest frequencies last long. So
 * the rest, above a gentle crossover, is made on a coarse grid. */
static cs_status lal_spectra_in_two_bands(cs_pool *scratch, const cs_binary_signal *signal,
                                          cs_lal_request request, cs_spectrum_shape shape,
                                          double complex *const h[2]) {
    const double from = fmax(2.5 * request.f_min, request.f_ref), to = 1.4 * from,
                 trail = 12 / from;
    double lasts = 0;
    CS_TRY(cs_lal_duration_bound(&signal->source, from / 2, &lasts));
    const double window = fmax(2, ceil(lasts + 2 * trail));
    if (window * shape.delta_f > 0.34 || 2 * to > cs_nyquist(shape))
        return cs_lal_signal_spectra(signal, request, shape.nyquist_bin, h[0], h[1]);
    const cs_spectrum_shape coarse = {1 / window, (int32_t)lround(cs_nyquist(shape) * window)};
    const int32_t low_bins = cs_bin_above(to, shape.delta_f);
    double complex *low[2] = {NULL}, *high[2] = {NULL};
    for (int i = 0; i < 2; i++) {
        CS_TRY(CS_HOST_ARRAY(scratch, low[i], low_bins));
        CS_TRY(CS_HOST_ARRAY(scratch, high[i], coarse.nyquist_bin + 1));
    }
    request.step = coarse.delta_f;
    CS_TRY(cs_lal_signal_spectra(signal, request, coarse.nyquist_bin, high[0], high[1]));
    request.step = shape.delta_f;
    request.f_max = to + 1;
    request.every_point = true;
    CS_TRY(cs_lal_signal_spectra(signal, request, low_bins, low[0], low[1]));
    for (int i = 0; i < 2; i++) {
        fade_in(from, to, coarse, high[i]);
        CS_TRY(refine(scratch, coarse, high[i], trail, shape, h[i]));
        for (int32_t k = 0; k < low_bins; k++)
            h[i][k] += low[i][k] * (1 - ramp(k * shape.delta_f, from, to));
    }
    return CS_OK;
}

static cs_status lal_spectra(cs_pool *scratch, const cs_binary_signal *signal,
                             cs_spectrum_shape shape, double complex *plus, double complex *cross) {
    cs_lal_request request = request_from(signal, fade_start * signal->source.f_lower);
    request.f_min = fmin(request.f_min, request.f_ref);
    request.step = shape.delta_f;
    /* Given an f_max, some models run on to it past their own end. */
    if (signal->has_higher_modes || cs_isco_frequency(&signal->source) > cs_nyquist(shape))
        request.f_max = cs_nyquist(shape);
    if (signal->has_higher_modes)
        return lal_spectra_in_two_bands(scratch, signal, request, shape,
                                        (double complex *[]){plus, cross});
    return cs_lal_signal_spectra(signal, request, shape.nyquist_bin, plus, cross);
}

static cs_status lal_series_spectra(cs_pool *scratch, const cs_binary_signal *signal,
                                    cs_spectrum_shape shape, double complex *plus,
                                    double complex *cross) {
    cs_lal_request request = request_from(signal, signal->source.f_lower);
    request.f_ref = signal->f_ref;
    cs_signal_series series[2];
    /* A model may refuse a rate that its ringdown would not fit under, or alias it. */
    const double ringdown = 0.15 / cs_total_seconds(&signal->source);
    double rate = 2 * cs_nyquist(shape);
    while (rate < fmin(2 * ringdown, 4096))
        rate *= 2;
    while (cs_lal_signal_series(scratch, signal, request, rate, series) != CS_OK)
        if ((rate *= 2) > HIGHEST_SAMPLE_RATE)
            return CS_BAD_INPUT;
    CS_TRY(cs_series_spectrum(scratch, series[0], shape, plus));
    return cs_series_spectrum(scratch, series[1], shape, cross);
}

cs_status cs_binary_signal_spectra(cs_pool *scratch, const cs_binary_signal *signal,
                                   cs_spectrum_shape shape, double complex *plus,
                                   double complex *cross) {
    const cs_template *source = &signal->source;
    CS_TRY(source->model            ? built_in_spectra(signal, shape, plus, cross)
           : signal->in_time_domain ? lal_series_spectra(scratch, signal, shape, plus, cross)
                                    : lal_spectra(scratch, signal, shape, plus, cross));
    if (!signal->in_time_domain) {
        fade_in(fade_start * source->f_lower, source->f_lower, shape, plus);
        fade_in(fade_start * source->f_lower, source->f_lower, shape, cross);
    }
    if (source->f_final > 0)
        for (int32_t k = cs_bin_above(source->f_final, shape.delta_f); k < shape.nyquist_bin; k++)
            plus[k] = cross[k] = 0;
    return CS_OK;
}
