/* LALSimulation's frequency-domain approximants, as models. */
#ifndef CS_LIB_WAVEFORM_LAL_H
#define CS_LIB_WAVEFORM_LAL_H

#include "lib/waveform/model.h"

cs_status cs_lal_model(const char *name, const cs_model **model);

#endif
