#include <math.h>

#include "lib/waveform/lal_library.h"

#define REMEDY                                                                                     \
    "this build has no LALSimulation; install conda-forge's liblalsimulation and 'hdf5<2', and "   \
    "build again "                                                                                 \
    "with -DCHIRPSIEVE_LAL_PREFIX=<its environment>"

cs_status cs_lal_find(const char *name, int *approximant, const char **spelling) {
    *approximant = 0;
    *spelling = name;
    return cs_fail(CS_BAD_INPUT,
                   "the approximant '%.60s' is none of SPAtmplt, TaylorF2, TaylorF2Ecc and "
                   "IMRPhenomD, and " REMEDY,
                   name);
}

cs_status cs_lal_generate(cs_pool *pool, const cs_template *templ, cs_lal_request request,
                          double complex **h, int64_t *count) {
    (void)pool, (void)templ, (void)request;
    *h = NULL;
    *count = 0;
    return cs_fail(CS_BAD_INPUT, REMEDY);
}

cs_status cs_lal_find_any(const char *name, cs_lal_model_facts *facts) {
    *facts = (cs_lal_model_facts){.name = name};
    return cs_fail(CS_BAD_INPUT, "this signal of the model '%.60s' is not built in, and " REMEDY,
                   name);
}

cs_status cs_lal_duration_bound(const cs_template *source, double hertz, double *seconds) {
    (void)source, (void)hertz;
    *seconds = NAN;
    return cs_fail(CS_BAD_INPUT, REMEDY);
}

cs_status cs_lal_signal_spectra(const cs_binary_signal *signal, cs_lal_request request,
                                int64_t bins, double complex *plus, double complex *cross) {
    (void)signal, (void)request, (void)bins, (void)plus, (void)cross;
    return cs_fail(CS_BAD_INPUT, REMEDY);
}

cs_status cs_lal_signal_series(cs_pool *pool, const cs_binary_signal *signal,
                               cs_lal_request request, double sample_rate,
                               cs_signal_series series[2]) {
    (void)pool, (void)signal, (void)request, (void)sample_rate, (void)series;
    return cs_fail(CS_BAD_INPUT, REMEDY);
}

cs_status cs_lal_cartesian_spins(const cs_lal_spin_angles *angles, double spins[2][3],
                                 double *inclination) {
    (void)angles, (void)spins;
    *inclination = NAN;
    return cs_fail(CS_BAD_INPUT, "the spins precess, and " REMEDY);
}

cs_status cs_lal_frequency(const char *name, const cs_template *templ, double *hertz) {
    (void)templ;
    *hertz = NAN;
    return cs_fail(CS_BAD_INPUT,
                   "the frequency '%s' is none of fSEOBNRv4Peak, fSEOBNRv2Peak, fIMRPhenomDPeak "
                   "and fSchwarzISCO, and " REMEDY,
                   name);
}

cs_status cs_lal_noise_curve(const char *name, double step, int64_t count, double *psd) {
    (void)step, (void)count, (void)psd;
    return cs_fail(CS_BAD_INPUT,
                   "--psd-model %.60s is not built in, so give it as --asd-file; or, as " REMEDY,
                   name);
}
