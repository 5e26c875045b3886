/* LALSimulation brings an HDF5 and an FFTW of its own, which must not meet ours. So it is not
 * linked, but loaded on first use, in a scope of its own. */
#include "lib/waveform/lal_library.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <lal/FrequencySeries.h>
#include <lal/LALConstants.h>
#include <lal/LALSimInspiral.h>
#include <lal/TimeSeries.h>

#include "base/numeric.h"
#include "lib/units.h"

#ifdef __SANITIZE_ADDRESS__
#define OWN_SCOPE 0 /* AddressSanitizer does not allow it */
#else
#define OWN_SCOPE RTLD_DEEPBIND
#endif

#define FUNCTIONS(X)                                                                               \
    X(XLALClobberDebugLevel)                                                                       \
    X(XLALGetBaseErrno)                                                                            \
    X(XLALClearErrno)                                                                              \
    X(XLALErrorString)                                                                             \
    X(XLALCreateDict)                                                                              \
    X(XLALDestroyDict)                                                                             \
    X(XLALDestroyCOMPLEX16FrequencySeries)                                                         \
    X(XLALSimInspiralImplementedFDApproximants)                                                    \
    X(XLALSimInspiralGetStringFromApproximant)                                                     \
    X(XLALSimInspiralWaveformParamsInsertPNPhaseOrder)                                             \
    X(XLALSimInspiralWaveformParamsInsertTidalLambda1)                                             \
    X(XLALSimInspiralWaveformParamsInsertTidalLambda2)                                             \
    X(XLALSimInspiralTransformPrecessingNewInitialConditions)                                      \
    X(XLALSimInspiralChooseFDWaveform)                                                             \
    X(XLALSimInspiralChooseTDWaveform)                                                             \
    X(XLALSimInspiralImplementedTDApproximants)                                                    \
    X(XLALSimInspiralGetSpinSupportFromApproximant)                                                \
    X(XLALSimInspiralWaveformParamsInsertPNSpinOrder)                                              \
    X(XLALSimInspiralWaveformParamsInsertPNAmplitudeOrder)                                         \
    X(XLALSimInspiralWaveformParamsInsertPNTidalOrder)                                             \
    X(XLALSimInspiralWaveformParamsInsertModeArray)                                                \
    X(XLALSimInspiralCreateModeArray)                                                              \
    X(XLALSimInspiralModeArrayActivateMode)                                                        \
    X(XLALSimInspiralWaveformParamsInsertPhenomXHMThresholdMband)                                  \
    X(XLALSimInspiralWaveformParamsInsertPhenomXPHMThresholdMband)                                 \
    X(XLALDestroyValue)                                                                            \
    X(XLALDestroyREAL8TimeSeries)                                                                  \
    X(XLALSimInspiralREAL8WaveTaper)                                                               \
    X(XLALSimInspiralChirpTimeBound)                                                               \
    X(XLALSimInspiralMergeTimeBound)                                                               \
    X(XLALSimInspiralGetFrequency)

_Static_assert((int)NumApproximants <= CS_LAL_MAX_APPROXIMANTS, "too many approximants");

static struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
    const char *names[NumApproximants]; /* of those that it can make */
    bool in_frequency_domain[NumApproximants];
    void *library;
    char failure[512];
} lal;

static bool bind_functions(void *library) {
#define BIND(name) &&(lal.name = (__typeof__(lal.name))dlsym(library, #name))
    return library FUNCTIONS(BIND);
}

static void load(void) {
    lal.library = dlopen(CS_LAL_LIBRARY, RTLD_NOW | RTLD_LOCAL | OWN_SCOPE);
    if (!bind_functions(lal.library)) {
        snprintf(lal.failure, sizeof lal.failure, "%s", dlerror());
        return;
    }
    /* It would print each failure once for every thread and rank, unless it is asked to. */
    if (!getenv("LAL_DEBUG_LEVEL"))
        lal.XLALClobberDebugLevel(0);
    for (int i = 0; i < NumApproximants; i++) {
        lal.in_frequency_domain[i] = lal.XLALSimInspiralImplementedFDApproximants((Approximant)i);
        if (i != ExternalPython && (lal.in_frequency_domain[i] ||
                                    lal.XLALSimInspiralImplementedTDApproximants((Approximant)i)))
            lal.names[i] = lal.XLALSimInspiralGetStringFromApproximant((Approximant)i);
    }
}

static cs_status start_call(void) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    if (lal.failure[0])
        return cs_fail(CS_FAILED,
                       "LALSimulation does not load (%s); build again with an environment from "
                       "micromamba create -c conda-forge liblalsimulation 'hdf5<2'",
                       lal.failure);
    lal.XLALClearErrno();
    return CS_OK;
}

/* -1 if there is none. */
static int number_of(const char *name) {
    int i = NumApproximants - 1;
    while (i >= 0 && !(lal.names[i] && strcasecmp(name, lal.names[i]) == 0))
        i--;
    return i;
}

cs_status cs_lal_find_any(const char *name, cs_lal_model_facts *facts) {
    CS_TRY(start_call());
    const int number = number_of(name);
    if (number < 0)
        return cs_fail(CS_BAD_INPUT,
                       "the model '%.60s' is neither SPAtmplt nor one of LALSimulation's, such as "
                       "TaylorF2, IMRPhenomD, IMRPhenomXPHM or SEOBNRv4",
                       name);
    const int spins = lal.XLALSimInspiralGetSpinSupportFromApproximant((Approximant)number);
    *facts = (cs_lal_model_facts){number, lal.names[number], lal.in_frequency_domain[number],
                                  spins != LAL_SIM_INSPIRAL_SPINLESS &&
                                      spins != LAL_SIM_INSPIRAL_ALIGNEDSPIN};
    return CS_OK;
}

cs_status cs_lal_find(const char *name, int *approximant, const char **spelling) {
    CS_TRY(start_call());
    *approximant = number_of(name);
    if (*approximant >= 0 && lal.in_frequency_domain[*approximant]) {
        *spelling = lal.names[*approximant];
        return CS_OK;
    }
    return cs_fail(CS_BAD_INPUT,
                   "the approximant '%.60s' is neither SPAtmplt nor one of LALSimulation's in the "
                   "frequency domain, such as TaylorF2, IMRPhenomD, IMRPhenomXAS or SEOBNRv5_ROM",
                   name);
}

static cs_status refuse(const char *name) {
    const bool has_data = strstr(name, "ROM") || strstr(name, "urrogate") || strstr(name, "NRSur");
    return cs_fail(CS_BAD_INPUT,
                   "LALSimulation cannot make %s (%s); check that the model takes these masses, "
                   "spins and tides%s, or set LAL_DEBUG_LEVEL=error for its own message",
                   name, lal.XLALErrorString(lal.XLALGetBaseErrno()),
                   has_data ? " and that its data file is in LAL_DATA_PATH" : "");
}

static cs_status choose_modes(LALValue *modes, const char *list) {
    for (const char *at = list + strspn(list, " ,"); *at; at += strspn(at, " ,")) {
        char *end = NULL;
        const int l = *at - '0';
        const long m = strtol(at + 1, &end, 10);
        if (l < 2 || l > LAL_SIM_L_MAX_MODE_ARRAY || end == at + 1 || labs(m) > l)
            return cs_fail(CS_BAD_INPUT, "mode_array is '%s'; write it like '22 2-2 33'", list);
        lal.XLALSimInspiralModeArrayActivateMode(modes, l, (int)m);
        at = end;
    }
    return CS_OK;
}

/* The caller destroys the dictionary, after a failure too. */
static cs_status make_dictionary(const cs_binary_signal *signal, LALDict **dictionary) {
    const cs_binary_extras *extras = &signal->extras;
    LALDict *made = *dictionary = lal.XLALCreateDict();
    if (!made)
        return cs_fail(CS_FAILED, "LALSimulation is out of memory");
    if (extras->phase_order != -1)
        lal.XLALSimInspiralWaveformParamsInsertPNPhaseOrder(made, extras->phase_order);
    if (extras->spin_order != -1)
        lal.XLALSimInspiralWaveformParamsInsertPNSpinOrder(made, extras->spin_order);
    if (extras->amplitude_order != -1)
        lal.XLALSimInspiralWaveformParamsInsertPNAmplitudeOrder(made, extras->amplitude_order);
    if (extras->tidal_order != -1)
        lal.XLALSimInspiralWaveformParamsInsertPNTidalOrder(made, extras->tidal_order);
    lal.XLALSimInspiralWaveformParamsInsertTidalLambda1(made, signal->source.lambda1);
    lal.XLALSimInspiralWaveformParamsInsertTidalLambda2(made, signal->source.lambda2);
    if (!*extras->mode_array)
        return CS_OK;
    LALValue *modes = lal.XLALSimInspiralCreateModeArray();
    const cs_status status = choose_modes(modes, extras->mode_array);
    lal.XLALSimInspiralWaveformParamsInsertModeArray(made, modes);
    lal.XLALDestroyValue(modes);
    return status;
}

/* What both of its generators take first, for a source at 1 Mpc. */
#define PARAMETERS(signal)                                                                         \
    (signal)->source.mass1 *LAL_MSUN_SI, (signal)->source.mass2 *LAL_MSUN_SI,                      \
        (signal)->extras.spin1x, (signal)->extras.spin1y, (signal)->source.spin1z,                 \
        (signal)->extras.spin2x, (signal)->extras.spin2y, (signal)->source.spin2z,                 \
        1e6 * LAL_PC_SI, (signal)->inclination, (signal)->coa_phase,                               \
        (signal)->extras.long_asc_nodes, (signal)->extras.eccentricity,                            \
        (signal)->extras.mean_per_ano

typedef struct {
    LALDict *dictionary;
    COMPLEX16FrequencySeries *spectra[2];
    REAL8TimeSeries *series[2];
} lal_waveform;

static void destroy(lal_waveform *made) {
    for (int i = 0; i < 2; i++) {
        lal.XLALDestroyCOMPLEX16FrequencySeries(made->spectra[i]);
        lal.XLALDestroyREAL8TimeSeries(made->series[i]);
    }
    lal.XLALDestroyDict(made->dictionary);
}

static cs_status make_spectra(const cs_binary_signal *signal, cs_lal_request request,
                              lal_waveform *made) {
    CS_TRY(make_dictionary(signal, &made->dictionary));
    if (request.every_point) {
        lal.XLALSimInspiralWaveformParamsInsertPhenomXHMThresholdMband(made->dictionary, 0);
        lal.XLALSimInspiralWaveformParamsInsertPhenomXPHMThresholdMband(made->dictionary, 0);
    }
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* its loops are too short to share out, and ours already are */
    const int result = lal.XLALSimInspiralChooseFDWaveform(
        &made->spectra[0], &made->spectra[1], PARAMETERS(signal), request.step, request.f_min,
        request.f_max, request.f_ref, made->dictionary, (Approximant)request.approximant);
    omp_set_num_threads(threads);
    if (result != XLAL_SUCCESS || !made->spectra[0] || !made->spectra[1])
        return refuse(lal.names[request.approximant]);
    if (made->spectra[0]->f0 != 0 || made->spectra[0]->deltaF != request.step)
        return cs_fail(CS_BAD_INPUT,
                       "LALSimulation makes %s on a grid of its own; use another model",
                       lal.names[request.approximant]);
    return CS_OK;
}

cs_status cs_lal_generate(cs_pool *pool, const cs_template *templ, cs_lal_request request,
                          double complex **h, int64_t *count) {
    CS_TRY(start_call());
    cs_binary_signal face_on = {.source = *templ, .extras = CS_NO_BINARY_EXTRAS};
    face_on.extras.phase_order = templ->order;
    lal_waveform made = {0};
    cs_status status = make_spectra(&face_on, request, &made);
    if (status == CS_OK) {
        *count = CS_MIN((int64_t)made.spectra[0]->data->length,
                        (int64_t)(request.f_max / request.step) + 1);
        status = CS_HOST_ARRAY(pool, *h, *count);
    }
    if (status == CS_OK)
        memcpy(*h, made.spectra[0]->data->data, *count * sizeof **h);
    destroy(&made);
    return status;
}

cs_status cs_lal_signal_spectra(const cs_binary_signal *signal, cs_lal_request request,
                                int64_t bins, double complex *plus, double complex *cross) {
    CS_TRY(start_call());
    lal_waveform made = {0};
    const cs_status status = make_spectra(signal, request, &made);
    for (int i = 0; i < 2 && status == CS_OK; i++) {
        const COMPLEX16Sequence *values = made.spectra[i]->data;
        for (int64_t k = 0; k < CS_MIN(bins, (int64_t)values->length); k++)
            (i ? cross : plus)[k] = values->data[k] * CS_DYNAMIC_RANGE;
    }
    destroy(&made);
    return status;
}

static cs_status make_series(cs_pool *pool, const cs_binary_signal *signal, cs_lal_request request,
                             double sample_rate, lal_waveform *made, cs_signal_series series[2]) {
    CS_TRY(make_dictionary(signal, &made->dictionary));
    const int result = lal.XLALSimInspiralChooseTDWaveform(
        &made->series[0], &made->series[1], PARAMETERS(signal), 1 / sample_rate, request.f_min,
        request.f_ref, made->dictionary, (Approximant)request.approximant);
    if (result != XLAL_SUCCESS || !made->series[0] || !made->series[1])
        return refuse(lal.names[request.approximant]);
    for (int i = 0; i < 2; i++) {
        const REAL8TimeSeries *from = made->series[i];
        lal.XLALSimInspiralREAL8WaveTaper(from->data, LAL_SIM_INSPIRAL_TAPER_START);
        series[i] = (cs_signal_series){NULL, from->data->length,
                                       from->epoch.gpsSeconds + 1e-9 * from->epoch.gpsNanoSeconds,
                                       sample_rate};
        CS_TRY(CS_HOST_ARRAY(pool, series[i].samples, series[i].count));
        for (int64_t j = 0; j < series[i].count; j++)
            series[i].samples[j] = from->data->data[j] * CS_DYNAMIC_RANGE;
    }
    return CS_OK;
}

cs_status cs_lal_signal_series(cs_pool *pool, const cs_binary_signal *signal,
                               cs_lal_request request, double sample_rate,
                               cs_signal_series series[2]) {
    CS_TRY(start_call());
    lal_waveform made = {0};
    const cs_status status = make_series(pool, signal, request, sample_rate, &made, series);
    destroy(&made);
    return status;
}

cs_status cs_lal_duration_bound(const cs_template *source, double hertz, double *seconds) {
    CS_TRY(start_call());
    const double mass1 = source->mass1 * LAL_MSUN_SI, mass2 = source->mass2 * LAL_MSUN_SI;
    *seconds =
        lal.XLALSimInspiralChirpTimeBound(hertz, mass1, mass2, source->spin1z, source->spin2z) +
        lal.XLALSimInspiralMergeTimeBound(mass1, mass2);
    return CS_OK;
}

cs_status cs_lal_cartesian_spins(const cs_lal_spin_angles *angles, double spins[2][3],
                                 double *inclination) {
    CS_TRY(start_call());
    const int result = lal.XLALSimInspiralTransformPrecessingNewInitialConditions(
        inclination, &spins[0][0], &spins[0][1], &spins[0][2], &spins[1][0], &spins[1][1],
        &spins[1][2], angles->theta_jn, angles->phi_jl, angles->tilts[0], angles->tilts[1],
        angles->phi_12, angles->sizes[0], angles->sizes[1], angles->masses[0] * LAL_MSUN_SI,
        angles->masses[1] * LAL_MSUN_SI, angles->f_ref, angles->phase);
    return result == XLAL_SUCCESS ? CS_OK : refuse("spins from these angles");
}

cs_status cs_lal_frequency(const char *name, const cs_template *templ, double *hertz) {
#define NAMED(function) [function] = #function
    static const char *const names[NumFreqFunctions] = {
        NAMED(fIMRPhenomAFinal), NAMED(fIMRPhenomBFinal), NAMED(fIMRPhenomCFinal),
        NAMED(fEOBNRv2RD),       NAMED(fEOBNRv2HMRD),     NAMED(fSEOBNRv1Peak),
        NAMED(fSEOBNRv1RD),      NAMED(fSEOBNRv2RD),      NAMED(fSEOBNRv4RD),
        NAMED(fTEOBResumSFinal), NAMED(fSEOBNRv5Peak),    NAMED(fSEOBNRv5RD)};
    CS_TRY(start_call());
    for (int i = 0; i < NumFreqFunctions; i++) {
        if (names[i] && strcmp(name, names[i]) == 0) {
            *hertz = lal.XLALSimInspiralGetFrequency(
                templ->mass1 * LAL_MSUN_SI, templ->mass2 * LAL_MSUN_SI, 0, 0, templ->spin1z, 0, 0,
                templ->spin2z, (FrequencyFunction)i);
            return *hertz > 0 ? CS_OK : refuse(name);
        }
    }
    return cs_fail(CS_BAD_INPUT,
                   "the frequency '%s' is not one of LALSimulation's, such as fSEOBNRv4Peak or "
                   "fSEOBNRv5RD",
                   name);
}

cs_status cs_lal_noise_curve(const char *name, double step, int64_t count, double *psd) {
    CS_TRY(start_call());
    char symbol[128];
    snprintf(symbol, sizeof symbol, "XLALSimNoisePSD%s", name);
    int (*fill)(REAL8FrequencySeries *, double) = (__typeof__(fill))dlsym(lal.library, symbol);
    REAL8Sequence values = {(UINT4)count, psd};
    REAL8FrequencySeries series = {.deltaF = step, .data = &values};
    if (!fill || fill(&series, step) != 0)
        return cs_fail(
            CS_BAD_INPUT,
            "--psd-model %.60s: LALSimulation has no such curve; spell it as PyCBC does, "
            "or give it as --asd-file",
            name);
    return CS_OK;
}
