/* The spectrum of a signal that was made in the time domain. */
#ifndef CS_LIB_WAVEFORM_SERIES_SPECTRUM_H
#define CS_LIB_WAVEFORM_SERIES_SPECTRUM_H

#include <complex.h>

#include "base/pool.h"
#include "lib/waveform/waveform.h"

typedef struct {
    double *samples;
    int64_t count;
    double start;       /* s, from the signal's t = 0 */
    double sample_rate; /* a whole multiple of twice the spectrum's Nyquist frequency */
} cs_signal_series;

/* Fills bins 0 to shape.nyquist_bin - 1. The series may last longer than 1 / delta_f. */
cs_status cs_series_spectrum(cs_pool *scratch, cs_signal_series series, cs_spectrum_shape shape,
                             double complex *spectrum);

/* Multiplies the bins below the Nyquist frequency by `factor`, and delays the signal. */
void cs_spectrum_delay(double complex *spectrum, cs_spectrum_shape shape, double complex factor,
                       double seconds);

#endif
