/* Quantities that follow from a template's masses. */
#ifndef CS_LIB_WAVEFORM_BINARY_H
#define CS_LIB_WAVEFORM_BINARY_H

#include <math.h>

#include "base/numeric.h"
#include "lib/waveform/template.h"

/* GM/c^3 of the Sun (IAU 2015 Resolution B3), and the time that light takes over a megaparsec. */
#define CS_SOLAR_SECONDS 4.925490947641267e-6
#define CS_MEGAPARSEC_SECONDS (3.085677581491367e22 / 299792458.0)

static inline double cs_total_mass(const cs_template *templ) {
    return templ->mass1 + templ->mass2;
}

static inline double cs_total_seconds(const cs_template *templ) {
    return cs_total_mass(templ) * CS_SOLAR_SECONDS;
}

static inline double cs_symmetric_ratio(const cs_template *templ) {
    return templ->mass1 * templ->mass2 / (cs_total_mass(templ) * cs_total_mass(templ));
}

static inline double cs_chirp_mass(const cs_template *templ) {
    return cs_total_mass(templ) * pow(cs_symmetric_ratio(templ), 0.6);
}

/* (m1 - m2) / (m1 + m2): negative if the second is heavier. */
static inline double cs_mass_asymmetry(const cs_template *templ) {
    return (templ->mass1 - templ->mass2) / cs_total_mass(templ);
}

/* Hz: the wave's frequency at the innermost stable orbit of a Schwarzschild hole. */
static inline double cs_isco_frequency(const cs_template *templ) {
    return 1 / (6 * sqrt(6) * CS_PI * cs_total_seconds(templ));
}

#endif
