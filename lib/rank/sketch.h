/* A waveform at a few frequencies, in noise like LIGO's: enough to tell how loud it is, and which
 * templates are near it. */
#ifndef CS_LIB_RANK_SKETCH_H
#define CS_LIB_RANK_SKETCH_H

#include "lib/waveform/template.h"

enum { CS_SKETCH_POINTS = 32 };

typedef struct {
    float amplitudes[CS_SKETCH_POINTS]; /* whitened; the squares sum to 1 */
    float phases[CS_SKETCH_POINTS];
    double loudness; /* at a fixed distance; 0 if the waveform cannot be made */
} cs_sketch;

/* From the masses and aligned spins alone. */
cs_sketch cs_sketch_of(const cs_template *source);

/* 1 - match, to second order in the difference of phase. */
float cs_sketch_mismatch(const cs_sketch *a, const cs_sketch *b);

#endif
