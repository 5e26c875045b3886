/* The post-Newtonian inspiral in the stationary-phase approximation, with aligned spins. */
#ifndef CS_LIB_WAVEFORM_INSPIRAL_H
#define CS_LIB_WAVEFORM_INSPIRAL_H

#include "kernels/shared/recipe.h"
#include "lib/waveform/model.h"

enum { CS_HIGHEST_ORDER = 7, CS_POINT_MASS_TERMS = 8 };

typedef struct {
    int order;          /* point-mass terms above v^order are left out */
    bool tides;         /* also the spin-induced quadrupole that a deformability implies */
    bool spin_spin_3pn; /* IMRPhenomD was tuned without this term */
} cs_inspiral_terms;

/* The phase psi of h = A exp(-i psi), in radians, as a series in x = v = (pi M f)^(1/3). */
cs_inspiral_series cs_inspiral_phase(const cs_template *templ, cs_inspiral_terms terms);

/* The same phase as turns of h, in x = f^(1/3) with f in Hz. */
cs_inspiral_series cs_inspiral_in_hertz(const cs_template *templ, cs_inspiral_series phase);

/* The leading-order amplitude is exp(this) f^(-7/6). */
double cs_inspiral_log_amplitude(const cs_template *templ);

static inline int cs_order_of(const cs_template *templ) {
    return templ->order < 0 ? CS_HIGHEST_ORDER : templ->order;
}

/* The chirp time without spins, as PyCBC reports it: with the 3PN eta^3 term counted twice, and as
 * 0 below 2PN. */
double cs_inspiral_duration(const cs_template *templ);

#endif
