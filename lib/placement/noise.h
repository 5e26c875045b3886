/* The noise that matches are weighted by, summed so that any band's power takes two look-ups. */
#ifndef CS_LIB_PLACEMENT_NOISE_H
#define CS_LIB_PLACEMENT_NOISE_H

#include "lib/condition/noise_curve.h"
#include "lib/placement/space.h"
#include "lib/waveform/waveform.h"

typedef struct {
    cs_extent band;             /* Hz; it ends early if the curve does */
    cs_spectrum_shape spectrum; /* to make waveforms for */
    cs_noise_curve curve;       /* as it was sampled: a table over the band */
    double *power, *moment;     /* integrals of f^(-7/3) / S and f^(-4/3) / S, up to each row */
} cs_match_noise;

/* Refuses a curve with zeros inside the band. The arrays belong to the pool. */
cs_status cs_match_noise_make(cs_pool *pool, const cs_noise_curve *curve, cs_extent band,
                              cs_match_noise *noise);

/* The power of an amplitude f^(-7/6) between two frequencies, in arbitrary units. */
double cs_inspiral_power(const cs_match_noise *noise, double from, double to);

/* The mean frequency of that power, for from < to. */
double cs_inspiral_centroid(const cs_match_noise *noise, double from, double to);

#endif
