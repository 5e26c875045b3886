/* One template's SNR at every sample of a segment. */
#ifndef CS_LIB_FILTER_SNR_SERIES_H
#define CS_LIB_FILTER_SNR_SERIES_H

#include <complex.h>

#include "kernels/backend.h"
#include "lib/waveform/waveform.h"

typedef struct {
    const double complex *h; /* from cs_waveform_spectrum */
    cs_band band;
    cs_spectrum_shape shape;
} cs_snr_template;

/* `spectrum` and `inverse_psd` are rows of a chunk on a CPU device. `series` has room for twice the
 * Nyquist bin. */
cs_status cs_snr_series(cs_device *cpu, const cs_snr_template *templ, const cs_complex *spectrum,
                        const float *inverse_psd, cs_complex *series);

#endif
