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

#include "base/numeric.h"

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
    X(XLALSimInspiralChooseFDWaveform)                                                             \
    X(XLALSimInspiralGetFrequency)

_Static_assert((int)NumApproximants <= CS_LAL_MAX_APPROXIMANTS, "too many approximants");

static struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
    const char *names[NumApproximants]; /* of frequency-domain approximants */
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
    for (int i = 0; i < NumApproximants; i++)
        if (i != ExternalPython && lal.XLALSimInspiralImplementedFDApproximants((Approximant)i))
            lal.names[i] = lal.XLALSimInspiralGetStringFromApproximant((Approximant)i);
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

cs_status cs_lal_find(const char *name, int *approximant, const char **spelling) {
    CS_TRY(start_call());
    for (*approximant = 0; *approximant < NumApproximants; ++*approximant) {
        *spelling = lal.names[*approximant];
        if (*spelling && strcasecmp(name, *spelling) == 0)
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

static cs_status copy_series(cs_pool *pool, const COMPLEX16FrequencySeries *series,
                             cs_lal_request request, double complex **h, int64_t *count) {
    if (series->f0 != 0 || series->deltaF != request.step)
        return cs_fail(CS_BAD_INPUT,
                       "LALSimulation makes %s on a grid of its own; use another model",
                       lal.names[request.approximant]);
    *count = CS_MIN((int64_t)series->data->length, (int64_t)(request.f_max / request.step) + 1);
    CS_TRY(CS_HOST_ARRAY(pool, *h, *count));
    memcpy(*h, series->data->data, *count * sizeof **h);
    return CS_OK;
}

cs_status cs_lal_generate(cs_pool *pool, const cs_template *templ, cs_lal_request request,
                          double complex **h, int64_t *count) {
    CS_TRY(start_call());
    LALDict *extras = lal.XLALCreateDict();
    if (!extras)
        return cs_fail(CS_FAILED, "LALSimulation is out of memory");
    if (templ->order != -1)
        lal.XLALSimInspiralWaveformParamsInsertPNPhaseOrder(extras, templ->order);
    lal.XLALSimInspiralWaveformParamsInsertTidalLambda1(extras, templ->lambda1);
    lal.XLALSimInspiralWaveformParamsInsertTidalLambda2(extras, templ->lambda2);
    COMPLEX16FrequencySeries *plus = NULL, *cross = NULL;
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* its loops are too short to share out, and ours already are */
    const int result = lal.XLALSimInspiralChooseFDWaveform(
        &plus, &cross, templ->mass1 * LAL_MSUN_SI, templ->mass2 * LAL_MSUN_SI, 0, 0, templ->spin1z,
        0, 0, templ->spin2z, 1e6 * LAL_PC_SI, 0, 0, 0, 0, 0, request.step, request.f_min,
        request.f_max, request.f_ref, extras, (Approximant)request.approximant);
    omp_set_num_threads(threads);
    const cs_status status = result == XLAL_SUCCESS && plus
                                 ? copy_series(pool, plus, request, h, count)
                                 : refuse(lal.names[request.approximant]);
    lal.XLALDestroyCOMPLEX16FrequencySeries(plus);
    lal.XLALDestroyCOMPLEX16FrequencySeries(cross);
    lal.XLALDestroyDict(extras);
    return status;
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
