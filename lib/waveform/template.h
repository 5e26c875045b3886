/* One template of the bank, with every per-template option already resolved. */
#ifndef CS_LIB_WAVEFORM_TEMPLATE_H
#define CS_LIB_WAVEFORM_TEMPLATE_H

#include <stdint.h>

typedef struct cs_model cs_model;

typedef struct {
    double mass1, mass2; /* solar masses, in the bank's order */
    double spin1z, spin2z;
    double lambda1, lambda2;
    double f_lower;  /* Hz: where filtering starts */
    double duration; /* s: PyCBC's template_duration */
    int64_t hash;
    const cs_model *model;
    int32_t chisq_bins; /* 0: no power chi-squared */
    int32_t tile_set;   /* into the search's sine-Gaussian tile sets; -1: none */
} cs_template;

#endif
