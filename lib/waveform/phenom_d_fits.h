/* What IMRPhenomD takes from numerical relativity, named as in Khan et al., arXiv:1508.07253.
 * Frequencies are M f, with M the total mass. */
#ifndef CS_LIB_WAVEFORM_PHENOM_D_FITS_H
#define CS_LIB_WAVEFORM_PHENOM_D_FITS_H

#include "lib/waveform/template.h"

typedef struct {
    double rho[3], middle_amplitude, gamma[3]; /* amplitude: inspiral, intermediate, ringdown */
    double sigma[4], beta[3], alpha[5];        /* phase, likewise */
    double ringdown, damping, peak;
} cs_phenom_d_fits;

cs_phenom_d_fits cs_phenom_d_fit(const cs_template *templ);

#endif
