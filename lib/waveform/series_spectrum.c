#include "lib/waveform/series_spectrum.h"

#include <math.h>
#include <string.h>

#include "kernels/cpu/fft.h"

void cs_spectrum_delay(double complex *spectrum, cs_spectrum_shape shape, double complex factor,
                       double seconds) {
    enum { RUN = 256 };
    const double angle = -2 * CS_PI * shape.delta_f * seconds;
    double complex steps[RUN];
    for (int i = 0; i < RUN; i++)
        steps[i] = cexp(I * (angle * i));
    for (int32_t first = 0; first < shape.nyquist_bin; first += RUN) {
        const double complex turn = factor * cexp(I * (angle * first));
        for (int32_t k = first; k < CS_MIN(first + RUN, shape.nyquist_bin); k++)
            spectrum[k] *= turn * steps[k - first];
    }
}

cs_status cs_series_spectrum(cs_pool *scratch, cs_signal_series series, cs_spectrum_shape shape,
                             double complex *spectrum) {
    const int64_t length = llround(series.sample_rate / shape.delta_f);
    double *folded = NULL;
    CS_TRY(CS_HOST_ARRAY(scratch, folded, length + 2));
    /* Wrapping the series round leaves its spectrum at these frequencies exactly as it was. */
    for (int64_t first = 0; first < series.count; first += length)
        for (int64_t i = 0; i < CS_MIN(length, series.count - first); i++)
            folded[i] += series.samples[first + i];
    CS_TRY(cs_cpu_fft_row(CS_FFT_DOUBLE_REAL_FORWARD, length, folded, folded));
    memcpy(spectrum, folded, shape.nyquist_bin * sizeof *spectrum);
    cs_pool_drop(scratch, folded);
    cs_spectrum_delay(spectrum, shape, 1 / series.sample_rate, series.start);
    return CS_OK;
}
