/* Fitting factors: each signal's best match in a bank, maximised over time and phase.
 *
 * The best template is found on cells, as in placement. Its match is then taken again by an FFT of
 * the two whole waveforms, so a fitting factor can only err by being too low. */
#ifndef CS_LIB_PLACEMENT_FITTING_H
#define CS_LIB_PLACEMENT_FITTING_H

#include "lib/placement/noise.h"

typedef struct {
    double match;  /* 0 if no template comes near */
    int32_t templ; /* -1 then */
} cs_fit;

typedef struct {
    const cs_template *items; /* ready to be evaluated */
    int32_t count;
} cs_waveforms;

cs_status cs_fitting_factors(cs_device *device, const cs_match_noise *noise, cs_waveforms bank,
                             cs_waveforms signals, cs_fit *fits);

#endif
