/* What a waveform model provides, and how a template comes by one. */
#ifndef CS_LIB_WAVEFORM_MODEL_H
#define CS_LIB_WAVEFORM_MODEL_H

#include <math.h>
#include <stddef.h>

#include "lib/units.h"
#include "lib/waveform/waveform.h"

struct cs_model {
    const char *name;
    int32_t resolution; /* of the tables of a model without a recipe */
    /* Refuses what the model cannot make; sets the duration and rounds_start_up. */
    cs_status (*prepare)(cs_template *templ, cs_spectrum_shape spectrum);
    /* The bins that the model fills, before the Nyquist frequency cuts them. */
    cs_band (*band)(const cs_template *templ, double delta_f);
    /* In any order. Values carry on smoothly for a piece's width beyond the band. */
    cs_status (*evaluate)(const cs_template *templ, cs_spectrum_shape spectrum,
                          const cs_frequency *at, int64_t count, cs_wave_value *values);
    /* Our own models have one, so that the device can make their tables. */
    cs_recipe (*recipe)(const cs_template *templ);
};

/* The `evaluate` of a model that has a recipe. */
cs_status cs_evaluate_recipe(const cs_template *templ, cs_spectrum_shape spectrum,
                             const cs_frequency *at, int64_t count, cs_wave_value *values);

extern const cs_model cs_taylor_f2, cs_taylor_f2_ecc, cs_spa_template, cs_phenom_d;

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

/* For the `prepare` of a model without eccentricity. */
cs_status cs_template_check_circular(const cs_template *templ);

/* Ends a signal where LALSimulation would, if its model does not do so itself. */
void cs_template_end_as_signal(cs_template *templ);

/* Refuses a prepared template that has too few bins in the spectrum. */
cs_status cs_template_check_band(const cs_template *templ, cs_spectrum_shape spectrum);

#endif
