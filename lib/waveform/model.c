#include "lib/waveform/model.h"

#include <strings.h>

#include "lib/waveform/binary.h"
#include "lib/waveform/evaluate.h"
#include "lib/waveform/lal.h"
#include "lib/waveform/stored.h"

static const double LEAST_MASS = 1e-3, MOST_MASS = 1e9, MOST_LAMBDA = 1e9;
enum { LEAST_BINS = 2 };

const cs_model *cs_model_built_in(const char *name) {
    static const cs_model *const models[] = {&cs_spa_template, &cs_taylor_f2, &cs_phenom_d,
                                             &cs_taylor_f2_ecc, NULL};
    const cs_model *const *model = models;
    while (*model && strcasecmp((*model)->name, name) != 0)
        model++;
    return *model;
}

cs_status cs_model_find(const char *name, const cs_model **model) {
    *model = cs_model_built_in(name);
    return *model ? CS_OK : cs_lal_model(name, model);
}

static cs_status check_range(const char *name, double value, double least, double most,
                             const char *unit) {
    if (value >= least && value <= most)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s is %g; it must be from %g to %g%s", name, value, least, most,
                   unit);
}

cs_status cs_template_check_parameters(const cs_template *templ) {
    CS_TRY(check_range("mass1", templ->mass1, LEAST_MASS, MOST_MASS, " solar masses"));
    CS_TRY(check_range("mass2", templ->mass2, LEAST_MASS, MOST_MASS, " solar masses"));
    CS_TRY(check_range("spin1z", templ->spin1z, -1, 1, ""));
    CS_TRY(check_range("spin2z", templ->spin2z, -1, 1, ""));
    CS_TRY(check_range("lambda1", templ->lambda1, 0, MOST_LAMBDA, ""));
    CS_TRY(check_range("lambda2", templ->lambda2, 0, MOST_LAMBDA, ""));
    CS_TRY(check_range("eccentricity", templ->eccentricity, 0, 1, ""));
    CS_TRY(check_range("f_lower", templ->f_reference, 1e-3, 1e6, " Hz"));
    return check_range("f_final", templ->f_final, 0, 1e9, " Hz");
}

cs_status cs_template_check_circular(const cs_template *templ) {
    if (templ->eccentricity == 0)
        return CS_OK;
    return cs_fail(
        CS_BAD_INPUT,
        "%s is for circular orbits here, but the eccentricity is %g; use TaylorF2Ecc, or set "
        "it to 0",
        templ->model->name, templ->eccentricity);
}

void cs_template_end_as_signal(cs_template *templ) {
    if (templ->model == &cs_taylor_f2_ecc && templ->f_final == 0)
        templ->f_final = cs_isco_frequency(templ);
}

cs_status cs_template_check_band(const cs_template *templ, cs_spectrum_shape spectrum) {
    const cs_band band = cs_waveform_band(templ, spectrum);
    if (band.first_bin < 1)
        return cs_fail(CS_BAD_INPUT,
                       "it starts at %g Hz, below the segment's first bin at %g Hz; raise "
                       "--low-frequency-cutoff",
                       templ->f_lower, spectrum.delta_f);
    if (band.end_bin - band.first_bin >= LEAST_BINS)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "%s would start at %g Hz and end at %g Hz, which leaves nothing to filter; %s",
                   cs_template_model_name(templ), templ->f_lower, band.end_bin * spectrum.delta_f,
                   band.end_bin == spectrum.nyquist_bin
                       ? "start it lower or raise --sample-rate"
                       : "start it lower, use a model with a merger, or remove it from the bank");
}

cs_status cs_template_make(cs_template *templ, const char *model_name) {
    templ->f_reference = templ->f_lower;
    templ->order = -1;
    templ->stored = NULL;
    CS_TRY(cs_template_check_parameters(templ));
    CS_TRY(cs_model_find(model_name, &templ->model));
    cs_template_end_as_signal(templ);
    const cs_spectrum_shape widest = {1.0 / 64, 8192 * 64};
    return templ->model->prepare(templ, widest);
}

const char *cs_template_model_name(const cs_template *templ) {
    return templ->stored ? templ->stored->model_name : templ->model->name;
}
