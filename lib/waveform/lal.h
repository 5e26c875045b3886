/* LALSimulation's frequency-domain approximants, as models. */
#ifndef CS_LIB_WAVEFORM_LAL_H
#define CS_LIB_WAVEFORM_LAL_H

#include "lib/waveform/model.h"
#include "lib/waveform/table_error.h"

cs_status cs_lal_model(const char *name, const cs_model **model);

bool cs_is_lal_model(const cs_model *model);

/* The library's own values, between the points from which the template is interpolated too. */
cs_status cs_lal_check_points(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum,
                              cs_check_points *points);

#endif
