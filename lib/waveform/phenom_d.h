#ifndef CS_LIB_WAVEFORM_PHENOM_D_H
#define CS_LIB_WAVEFORM_PHENOM_D_H

#include "lib/waveform/template.h"

/* PyCBC's template_duration for this family: 1.1 times the time left at a frequency. */
double cs_phenom_d_duration(const cs_template *templ, double hertz);

#endif
