/* What a network search is given of one detector. */
#ifndef CS_LIB_DETECT_INPUT_H
#define CS_LIB_DETECT_INPUT_H

#include "lib/strain/source.h"

typedef struct {
    const char *detector; /* "H1" */
    int32_t rate;
    cs_intervals held;    /* the time that the source has, before its quality is looked at */
    cs_intervals allowed; /* that, less the vetoes */
    cs_strain_source source;
} cs_detect_input;

#endif
