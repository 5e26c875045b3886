#include "lib/detector.h"

#include <math.h>
#include <strings.h>

#include "base/numeric.h"
#include "lib/gps_time.h"

static const double light_speed = 299792458;

/* The surveyed sites, as LALSuite's lal.cached_detector_by_prefix gives them. */
// clang-format off
static const cs_detector detectors[] = {
    {"H1", {-2161414.92636, -3834695.17889, 4600350.22664}, -2.08405676917, 0.81079526383,
     {5.654877186, 4.084080696}, {-6.195e-4, 1.25e-5}},
    {"L1", {-74276.0447238, -5496283.71971, 3224257.01744}, -1.58430937078, 0.53342313506,
     {4.403177738, 2.832381487}, {-3.121e-4, -6.107e-4}},
    {"V1", {4546374.099, 842989.697626, 4378576.96241}, 0.18333805213, 0.76151183984,
     {0.339162856, 5.051551819}, {0, 0}},
    {"K1", {-3777336.024, 3484898.411, 3765313.697}, 2.396441015, 0.6355068497,
     {1.054113030, -0.516679823}, {3.1414e-3, -3.627e-3}},
    {"I1", {1348971.15479, 5857428.26577, 2127569.25209}, 1.34444215058, 0.34231676739,
     {5.801201344, 4.230390549}, {0, 0}},
    {"G1", {3856309.94926, 666598.956317, 5019641.41725}, 0.17116780435, 0.91184982752,
     {1.193601012, 5.830392838}, {0, 0}}};
// clang-format on

cs_status cs_detector_find(const char *name, const cs_detector **detector) {
    for (int i = 0; i < CS_COUNT_OF(detectors); i++) {
        if (strcasecmp(name, detectors[i].name) == 0) {
            *detector = &detectors[i];
            return CS_OK;
        }
    }
    return cs_fail(CS_BAD_INPUT, "the detector \"%s\" is unknown; use one of %s", name,
                   CS_DETECTOR_NAMES);
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

double cs_light_travel_time(const cs_detector *a, const cs_detector *b) {
    double between[3];
    for (int i = 0; i < 3; i++)
        between[i] = a->position[i] - b->position[i];
    return sqrt(dot(between, between)) / light_speed;
}

/* The unit vector at an azimuth and altitude, seen from a longitude and latitude. */
static void direction(double longitude, double latitude, double azimuth, double altitude,
                      double vector[3]) {
    const double east = cos(altitude) * sin(azimuth), north = cos(altitude) * cos(azimuth);
    const double outward = sin(altitude) * cos(latitude) - north * sin(latitude);
    vector[0] = outward * cos(longitude) - east * sin(longitude);
    vector[1] = outward * sin(longitude) + east * cos(longitude);
    vector[2] = sin(altitude) * sin(latitude) + north * cos(latitude);
}

cs_response cs_detector_response(const cs_detector *detector, cs_sky_position sky, double gps) {
    /* Below the source, the wave's axes point west and north when the polarisation angle is 0. */
    const double longitude = sky.right_ascension - cs_sidereal_angle(gps);
    double x[3], y[3], source[3];
    direction(longitude, sky.declination, sky.polarization - CS_PI / 2, 0, x);
    direction(longitude, sky.declination, sky.polarization, 0, y);
    direction(longitude, sky.declination, 0, CS_PI / 2, source);

    cs_response response = {.delay = -dot(detector->position, source) / light_speed};
    for (int i = 0; i < 2; i++) {
        double arm[3];
        direction(detector->longitude, detector->latitude, detector->azimuths[i],
                  detector->altitudes[i], arm);
        const double sign = i == 0 ? 1 : -1, along_x = dot(arm, x), along_y = dot(arm, y);
        response.plus += sign * (along_x * along_x - along_y * along_y) / 2;
        response.cross += sign * along_x * along_y;
    }
    return response;
}
