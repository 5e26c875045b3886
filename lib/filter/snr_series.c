#include "lib/filter/snr_series.h"

#include <math.h>
#include <string.h>

cs_status cs_snr_series(cs_device *cpu, const cs_snr_template *templ, const cs_complex *spectrum,
                        const float *inverse_psd, cs_complex *series) {
    const cs_band band = templ->band;
    const int64_t samples = 2 * (int64_t)templ->shape.nyquist_bin;
    double power = 0;
    /* As in PyCBC, SPAtmplt's norm leaves its first bin out. */
    for (int32_t k = band.first_bin + band.shares_power; k < band.end_bin; k++)
        power += creal(templ->h[k] * conj(templ->h[k])) * inverse_psd[k];
    if (!(power > 0))
        return cs_fail(CS_BAD_INPUT, "the PSD leaves out all of the template's band, %g to %g Hz",
                       band.first_bin * templ->shape.delta_f, band.end_bin * templ->shape.delta_f);
    const double norm = sqrt(4 * templ->shape.delta_f / power);
    memset(series, 0, samples * sizeof *series);
    for (int32_t k = band.first_bin; k < band.end_bin; k++) {
        const double complex h = norm * templ->h[k];
        series[k] =
            cs_multiply_conjugate(spectrum[k], cs_make_complex((float)creal(h), (float)cimag(h)));
    }
    return cs_fft(cpu, CS_FFT_INVERSE, samples, 1, series, series);
}
