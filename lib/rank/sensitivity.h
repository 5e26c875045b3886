/* The volume that a search reaches at each false-alarm rate, from its injections.
 *
 * Their distances may follow any law, in luminosity distance, in chirp distance or in SNR. Space is
 * cut into shells that hold equally many, and each shell counts by the share of them found. */
#ifndef CS_LIB_RANK_SENSITIVITY_H
#define CS_LIB_RANK_SENSITIVITY_H

#include "base/pool.h"

typedef struct {
    double chirp_mass, distance; /* solar masses; Mpc */
    double snr;                  /* 0 unless that is what set the distance */
    double ifar_years;           /* 0: missed */
} cs_injection_outcome;

/* Errors are one standard deviation, from the finite number of injections. */
typedef struct {
    double ifar_years;
    int64_t found;
    double distance, distance_error;       /* Mpc: the radius of a sphere of that volume */
    double volume_time, volume_time_error; /* Gpc^3 years */
    uint8_t is_bound;                      /* the furthest injections are often found too */
} cs_sensitivity_point;

enum { CS_SENSITIVITY_POINTS = 16, CS_SENSITIVITY_LEAST_INJECTIONS = 10 };

typedef struct {
    cs_sensitivity_point points[CS_SENSITIVITY_POINTS]; /* from one an hour to the rarest reached */
    int count; /* 0 if the injections are too few, or all equally far */
} cs_sensitivity;

/* The outcomes are those of the signals within the time analysed. */
cs_status cs_sensitivity_measure(const cs_injection_outcome *outcomes, int64_t count,
                                 double analysed_seconds, cs_sensitivity *curve);

#endif
