/* What a waveform model provides, and how a template comes by one. */
#ifndef CS_LIB_WAVEFORM_MODEL_H
#define CS_LIB_WAVEFORM_MODEL_H

#include <math.h>
#include <stddef.h>

#include "lib/units.h"
#include "lib/waveform/waveform.h"

/* A frequency with the functions of it that models need, so that templates can share them. */
typedef struct {
    double hertz, logarithm, cube_root;
    double newtonian;    /* f^(-5/3) */
    double log_next_bin; /* log(f + delta_f) */
} cs_frequency;

static inline cs_frequency cs_make_frequency(double hertz, double delta_f) {
    const double logarithm = log(hertz), cube_root = exp(logarithm / 3);
    return (cs_frequency){hertz, logarithm, cube_root, cube_root / (hertz * hertz),
                          delta_f > 0 ? log(hertz + delta_f) : logarithm};
}

/* h = exp(log_amplitude) exp(2 pi i turns) */
typedef struct {
    double turns, log_amplitude;
} cs_wave_value;

enum { CS_MAX_ROUGH_POINTS = 6 };

struct cs_model {
    const char *name;
    int32_t resolution; /* 0: measured for each template, at its start and its rough points */
    /* Refuses what the model cannot make; sets the duration and rounds_start_up. */
    cs_status (*prepare)(cs_template *templ, cs_spectrum_shape spectrum);
    /* The bins that the model fills, before the Nyquist frequency cuts them. */
    cs_band (*band)(const cs_template *templ, double delta_f);
    /* In any order. Values carry on smoothly for a piece's width beyond the band. */
    cs_status (*evaluate)(const cs_template *templ, cs_spectrum_shape spectrum,
                          const cs_frequency *at, int64_t count, cs_wave_value *values);
    /* Optional: where, apart from its start, cubics fit the model worst. Returns how many. */
    int (*rough_points)(const cs_template *templ, double hertz[CS_MAX_ROUGH_POINTS]);
};

extern const cs_model cs_taylor_f2, cs_spa_template, cs_phenom_d;

/* The bin that a frequency falls in, and the first at or above it. Both saturate. */
static inline int32_t cs_bin_below(double hertz, double delta_f) {
    return (int32_t)cs_whole(CS_MIN(hertz / delta_f, INT32_MAX - 2));
}

static inline int32_t cs_bin_above(double hertz, double delta_f) {
    return (int32_t)-cs_whole(-CS_MIN(hertz / delta_f, INT32_MAX - 2));
}

static inline double cs_nyquist(cs_spectrum_shape spectrum) {
    return spectrum.nyquist_bin * spectrum.delta_f;
}

/* From f_lower to below end_bin. */
static inline cs_band cs_band_until(const cs_template *templ, double delta_f, int32_t end_bin) {
    const int32_t first = templ->rounds_start_up ? cs_bin_above(templ->f_lower, delta_f)
                                                 : cs_bin_below(templ->f_lower, delta_f);
    return (cs_band){first, end_bin, false};
}

/* One of our own models, in any letter case, or NULL. */
const cs_model *cs_model_built_in(const char *name);

/* Our own model of that name, else LALSimulation's. */
cs_status cs_model_find(const char *name, const cs_model **model);

cs_status cs_template_check_parameters(const cs_template *templ);

/* Refuses a prepared template that has too few bins in the spectrum. */
cs_status cs_template_check_band(const cs_template *templ, cs_spectrum_shape spectrum);

#endif
