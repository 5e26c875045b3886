/* The calls made to LALSimulation. A build without it refuses each, and says what to install. */
#ifndef CS_LIB_WAVEFORM_LAL_LIBRARY_H
#define CS_LIB_WAVEFORM_LAL_LIBRARY_H

#include <complex.h>

#include "lib/waveform/binary_signal.h"
#include "lib/waveform/series_spectrum.h"

enum { CS_LAL_MAX_APPROXIMANTS = 512 };

/* A frequency-domain approximant, in any letter case: its number and its proper spelling. */
cs_status cs_lal_find(const char *name, int *approximant, const char **spelling);

typedef struct {
    int approximant;
    double step, f_min, f_max, f_ref; /* Hz */
    /* IMRPhenomX does not interpolate, which in LALSimulation 6.2 overruns a short series. */
    bool every_point;
} cs_lal_request;

/* h+ at 0, step, 2 step, ... up to f_max at most, face-on at 1 Mpc, in the pool. */
cs_status cs_lal_generate(cs_pool *pool, const cs_template *templ, cs_lal_request request,
                          double complex **h, int64_t *count);

typedef struct {
    int approximant;
    const char *name;
    bool in_frequency_domain, precesses;
} cs_lal_model_facts;

/* An approximant of either domain, in any letter case. */
cs_status cs_lal_find_any(const char *name, cs_lal_model_facts *facts);

/* More than the seconds from a frequency to the merger. */
cs_status cs_lal_duration_bound(const cs_template *source, double hertz, double *seconds);

/* Both polarisations at 1 Mpc, times CS_DYNAMIC_RANGE. Bins past the model's end are left alone. */
cs_status cs_lal_signal_spectra(const cs_binary_signal *signal, cs_lal_request request,
                                int64_t bins, double complex *plus, double complex *cross);

/* The same from a time-domain model, with its start tapered; plus, then cross. */
cs_status cs_lal_signal_series(cs_pool *pool, const cs_binary_signal *signal,
                               cs_lal_request request, double sample_rate,
                               cs_signal_series series[2]);

/* Spins as bilby gives them: about the total angular momentum, at f_ref and that orbital phase. */
typedef struct {
    double masses[2], sizes[2], tilts[2];
    double theta_jn, phi_jl, phi_12, f_ref, phase;
} cs_lal_spin_angles;

cs_status cs_lal_cartesian_spins(const cs_lal_spin_angles *angles, double spins[2][3],
                                 double *inclination);

/* The characteristic frequency of that name, such as "fSEOBNRv4RD", in Hz. */
cs_status cs_lal_frequency(const char *name, const cs_template *templ, double *hertz);

/* One of the noise curves that it keeps as tables, at 0, step, 2 step, ...; zero where it has none.
 */
cs_status cs_lal_noise_curve(const char *name, double step, int64_t count, double *psd);

#endif
