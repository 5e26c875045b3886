/* Bursts of noise in one detector, like the common kinds in LIGO. */
#ifndef CS_LIB_SIMULATE_GLITCH_H
#define CS_LIB_SIMULATE_GLITCH_H

#include <complex.h>

#include "base/pool.h"
#include "lib/waveform/waveform.h"

typedef enum {
    CS_SINE_GAUSSIAN,
    CS_BLIP,       /* a Gaussian in log frequency, all in phase */
    CS_WHISTLE,    /* a tone that falls to its frequency and rises again */
    CS_SCATTERING, /* an arch that rises to its frequency and falls again */
    CS_NOISE_BURST /* sine-Gaussians strewn about the time and the frequency */
} cs_glitch_shape;

typedef struct {
    cs_glitch_shape shape;
    double frequency, sigma; /* Hz; s, of its envelope */
    double phase;
} cs_glitch;

/* Names are those of the injection file, such as "blip_glitch", in any letter case. */
bool cs_glitch_find(const char *name, cs_glitch_shape *shape);
const char *cs_glitch_name(cs_glitch_shape shape);

/* Seconds on each side of its centre. */
static inline double cs_glitch_reach(const cs_glitch *glitch) {
    return 8 * glitch->sigma;
}

/* Centred on t = 0 and of no particular size, in bins 0 to shape.nyquist_bin - 1, which start as
 * zeros. */
cs_status cs_glitch_spectrum(cs_pool *scratch, const cs_glitch *glitch, cs_spectrum_shape shape,
                             double complex *spectrum);

#endif
