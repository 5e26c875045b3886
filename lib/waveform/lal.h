/* LALSimulation's frequency-domain models, where the build found that library. */
#ifndef CS_LIB_WAVEFORM_LAL_H
#define CS_LIB_WAVEFORM_LAL_H

#include "lib/waveform/model.h"

/* A build without the library refuses every name, and says what to install. */
cs_status cs_lal_model(const char *name, const cs_model **model);

/* LALSimulation's characteristic frequency of that name, such as "fSEOBNRv4RD", in Hz. */
cs_status cs_lal_frequency(const char *name, const cs_template *templ, double *hertz);

#endif
