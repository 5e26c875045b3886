/* One template of the bank, with every per-template option already resolved. */
#ifndef CS_LIB_WAVEFORM_TEMPLATE_H
#define CS_LIB_WAVEFORM_TEMPLATE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct cs_model cs_model;
typedef struct cs_stored_waveform cs_stored_waveform;

typedef struct {
    double mass1, mass2; /* solar masses, in the bank's order */
    double spin1z, spin2z;
    double lambda1, lambda2;
    double eccentricity; /* at f_reference */
    double f_lower;      /* Hz: where filtering starts */
    double f_reference;  /* Hz, at most f_lower: the start that sets the phase and the duration */
    double f_final;      /* Hz; 0: the model's own end */
    double duration;     /* s: PyCBC's template_duration; NaN where PyCBC has none */
    int64_t hash;
    const cs_model *model;
    const cs_stored_waveform *stored; /* only for a bank's compressed waveform */
    int32_t chisq_bins;               /* 0: no power chi-squared */
    int32_t tile_set;                 /* into the search's sine-Gaussian tile sets; -1: none */
    int32_t order;                    /* as --order */
    int8_t resolution;    /* of its table, where that was measured; 0: the model decides */
    bool rounds_start_up; /* the bin that f_lower falls in is empty */
} cs_template;

#endif
