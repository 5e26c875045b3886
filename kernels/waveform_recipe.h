/* A built-in model with one template's parameters worked in: all that a device needs to make the
 * template's table. shared/recipe.h evaluates it. */
#ifndef CS_KERNELS_WAVEFORM_RECIPE_H
#define CS_KERNELS_WAVEFORM_RECIPE_H

#include <math.h>
#include <stdbool.h>

#include "base/numeric.h"

/* A frequency with the functions of it that models need, so that templates can share them. */
typedef struct {
    double hertz, logarithm, cube_root;
    double newtonian;    /* f^(-5/3) */
    double log_next_bin; /* log(f + delta_f) */
} cs_frequency;

CS_INLINE cs_frequency cs_make_frequency(double hertz, double delta_f) {
    const double logarithm = log(hertz), cube_root = exp(logarithm / 3);
    const cs_frequency f = {hertz, logarithm, cube_root, cube_root / (hertz * hertz),
                            delta_f > 0 ? log(hertz + delta_f) : logarithm};
    return f;
}

/* h = exp(log_amplitude) exp(2 pi i turns) */
typedef struct {
    double turns, log_amplitude;
} cs_wave_value;

enum { CS_INSPIRAL_TERMS = 15, CS_ECCENTRIC_TERMS = 7, CS_AMPLITUDE_TERMS = 10 };

/* The sum of (plain[n] + log_n log x) x^(n - 5). */
typedef struct {
    double plain[CS_INSPIRAL_TERMS];
    double log5, log6;
} cs_inspiral_series;

#define CS_ECCENTRIC_POWER (-34.0 / 9)

/* That power of f, times the sum of (plain[n] + log_n log x) x^n, with x = f^(1/3). */
typedef struct {
    double plain[CS_ECCENTRIC_TERMS];
    double log6;
} cs_eccentric_series;

/* A function's value and derivative at a point. */
typedef struct {
    double value, slope;
} cs_tangent;

/* What IMRPhenomD adds to an inspiral, named as in Khan et al., arXiv:1508.07253. x stands for
 * M f, and so do `ringdown`, `damping` and `peak`. */
typedef struct {
    double seconds, log_seconds; /* M */
    double ringdown, damping, peak;

    double to_turns; /* from eta times psi */
    double beta[3], alpha[5];
    cs_tangent intermediate_line, ringdown_line; /* in x; they make the phase smooth at the joins */
    double reference;                            /* Hz */
    cs_tangent origin;                           /* the line through there that is taken off */

    double inspiral_amplitude[CS_AMPLITUDE_TERMS]; /* in powers of f^(1/3) */
    double intermediate_amplitude[5];              /* in powers of x, scaled to run from -1 to 1 */
    double centre, per_half_width;
    double gamma[3];
} cs_merger;

#define CS_MERGER_PHASE_JOIN 0.018
#define CS_MERGER_AMPLITUDE_JOIN 0.014

typedef enum {
    CS_RECIPE_NONE, /* the host makes the table */
    CS_RECIPE_INSPIRAL,
    CS_RECIPE_NEXT_BIN, /* an inspiral with the amplitude of the next bin, as PyCBC's SPAtmplt */
    CS_RECIPE_MERGER,
    CS_RECIPE_ECCENTRIC
} cs_recipe_kind;

typedef struct {
    cs_recipe_kind kind;
    cs_inspiral_series inspiral; /* turns, in x = f^(1/3) with f in Hz */
    double log_amplitude;        /* the leading order is exp(this) f^(-7/6) */
    union {
        cs_merger merger;
        cs_eccentric_series eccentric; /* turns */
    };
} cs_recipe;

#endif
