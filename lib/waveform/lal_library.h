/* The calls made to LALSimulation. A build without it refuses each, and says what to install. */
#ifndef CS_LIB_WAVEFORM_LAL_LIBRARY_H
#define CS_LIB_WAVEFORM_LAL_LIBRARY_H

#include <complex.h>

#include "base/pool.h"
#include "lib/waveform/template.h"

enum { CS_LAL_MAX_APPROXIMANTS = 512 };

/* A frequency-domain approximant, in any letter case: its number and its proper spelling. */
cs_status cs_lal_find(const char *name, int *approximant, const char **spelling);

typedef struct {
    int approximant;
    double step, f_min, f_max, f_ref; /* Hz */
} cs_lal_request;

/* h+ at 0, step, 2 step, ... up to f_max at most, face-on at 1 Mpc, in the pool. */
cs_status cs_lal_generate(cs_pool *pool, const cs_template *templ, cs_lal_request request,
                          double complex **h, int64_t *count);

/* The characteristic frequency of that name, such as "fSEOBNRv4RD", in Hz. */
cs_status cs_lal_frequency(const char *name, const cs_template *templ, double *hertz);

/* One of the noise curves that it keeps as tables, at 0, step, 2 step, ...; zero where it has none.
 */
cs_status cs_lal_noise_curve(const char *name, double step, int64_t count, double *psd);

#endif
