/* A binary as an observer sees it: both polarisations, from one of our models or from any of
 * LALSimulation's, with precession and higher modes. Names and angles follow that library. */
#ifndef CS_LIB_WAVEFORM_BINARY_SIGNAL_H
#define CS_LIB_WAVEFORM_BINARY_SIGNAL_H

#include <complex.h>

#include "base/pool.h"
#include "lib/waveform/waveform.h"

/* What a template does not have. */
typedef struct {
    double spin1x, spin1y, spin2x, spin2y;
    double eccentricity, mean_per_ano, long_asc_nodes;
    int32_t phase_order, spin_order, amplitude_order, tidal_order; /* -1: the model's own */
    char mode_array[64]; /* like "22 21 33 2-2"; empty: the model's own */
} cs_binary_extras;

#define CS_NO_BINARY_EXTRAS                                                                        \
    ((cs_binary_extras){                                                                           \
        .phase_order = -1, .spin_order = -1, .amplitude_order = -1, .tidal_order = -1})

typedef struct {
    /* The caller sets the masses, aligned spins, tides, f_lower and maybe f_final. */
    cs_template source;
    cs_binary_extras extras;
    double inclination, coa_phase;
    double f_ref; /* where the phase and spins hold; 0: at f_lower, or for TaylorF2 coalescence */

    /* Set by cs_binary_signal_prepare. source.model is NULL if LALSimulation makes the signal. */
    const char *model_name;
    double duration; /* s, at most, from its start to its t = 0 */
    double phase_offset;
    int approximant;
    bool in_time_domain, has_higher_modes;
} cs_binary_signal;

/* Refuses what the model cannot make. */
cs_status cs_binary_signal_prepare(cs_binary_signal *signal, const char *model_name);

/* At 1 Mpc, times CS_DYNAMIC_RANGE, in bins 0 to shape.nyquist_bin - 1, which start as zeros.
 * A frequency-domain model fades in below f_lower; a time-domain one starts there, tapered. */
cs_status cs_binary_signal_spectra(cs_pool *scratch, const cs_binary_signal *signal,
                                   cs_spectrum_shape shape, double complex *plus,
                                   double complex *cross);

#endif
