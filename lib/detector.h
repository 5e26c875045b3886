/* Where the detectors are, and how they respond to a wave. */
#ifndef CS_LIB_DETECTOR_H
#define CS_LIB_DETECTOR_H

#include "base/error.h"

#define CS_DETECTOR_NAMES "H1|L1|V1|K1|I1|G1"

typedef struct {
    const char *name;
    double position[3]; /* m, fixed to the Earth */
    double longitude, latitude;
    double azimuths[2], altitudes[2]; /* of the arms: east of north, and above the horizon */
} cs_detector;

typedef struct {
    double right_ascension, declination, polarization;
} cs_sky_position;

typedef struct {
    double plus, cross; /* the antenna pattern */
    double delay;       /* s after the wave passes the Earth's centre */
} cs_response;

/* In any letter case. */
cs_status cs_detector_find(const char *name, const cs_detector **detector);

/* Seconds. */
double cs_light_travel_time(const cs_detector *a, const cs_detector *b);

cs_response cs_detector_response(const cs_detector *detector, cs_sky_position sky, double gps);

#endif
