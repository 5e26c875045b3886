/* Tables of stored waveforms and of LALSimulation's are measured against their source, since
 * nothing says beforehand how smooth those are. */
#ifndef CS_LIB_WAVEFORM_TABLE_ERROR_H
#define CS_LIB_WAVEFORM_TABLE_ERROR_H

#include <complex.h>

#include "base/pool.h"
#include "lib/waveform/waveform.h"

/* The waveform as its source gives it, at rising frequencies. */
typedef struct {
    double *hertz;
    double complex *h;
    int64_t count;
} cs_check_points;

/* Sets the resolution of a prepared template of such a source to the least at which its table is
 * good, or refuses it. Any other template is left alone. */
cs_status cs_template_refine(cs_template *templ, cs_spectrum_shape spectrum);

#endif
