#ifndef CS_LIB_WAVEFORM_ECCENTRIC_H
#define CS_LIB_WAVEFORM_ECCENTRIC_H

#include "kernels/waveform_recipe.h"
#include "lib/waveform/template.h"

/* What an eccentricity at templ->f_reference adds to an inspiral's turns. */
cs_eccentric_series cs_eccentric_turns(const cs_template *templ);

#endif
