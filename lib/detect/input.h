/* What a network search is given of one detector. */
#ifndef CS_LIB_DETECT_INPUT_H
#define CS_LIB_DETECT_INPUT_H

#include "lib/options/detect.h"
#include "lib/strain/source.h"

typedef struct {
    const char *detector; /* "H1" */
    int32_t rate;
    cs_intervals held;    /* the time that the source has, before its quality is looked at */
    cs_intervals allowed; /* that, less the vetoes */
    cs_strain_source source;
} cs_detect_input;

/* The strain's options for one input, which need not cover all the time that they ask for. */
cs_status cs_detect_input_options(const cs_detect_options *given, const cs_detect_input *input,
                                  cs_strain_options *options);

/* Whether it has nothing to search even with the defaults for the shortest data. It may read all
 * the strain, and leaves any other fault for the search to report. */
bool cs_detect_input_is_empty(const cs_detect_options *given, const cs_detect_input *input);

#endif
