/* The characteristic frequencies that PyCBC's get_freq knows by name. */
#ifndef CS_LIB_WAVEFORM_NAMED_FREQUENCY_H
#define CS_LIB_WAVEFORM_NAMED_FREQUENCY_H

#include "base/error.h"
#include "lib/waveform/template.h"

/* In Hz, from the masses and spins alone. Names that are not built in need LALSimulation. */
cs_status cs_named_frequency(const char *name, const cs_template *templ, double *hertz);

#endif
