/* TaylorF2, TaylorF2Ecc, and SPAtmplt, which is PyCBC's own TaylorF2 without tides. */
#include "lib/waveform/binary.h"
#include "lib/waveform/eccentric.h"
#include "lib/waveform/inspiral.h"

static const double MOST_ECCENTRICITY = 0.5;

static int32_t final_bin(const cs_template *templ, double delta_f) {
    return cs_bin_below(templ->f_final > 0 ? templ->f_final : cs_isco_frequency(templ), delta_f);
}

static cs_recipe recipe_of(const cs_template *templ, cs_recipe_kind kind, cs_inspiral_terms terms) {
    cs_recipe recipe = {.kind = kind,
                        .inspiral = cs_inspiral_in_hertz(templ, cs_inspiral_phase(templ, terms)),
                        .log_amplitude = cs_inspiral_log_amplitude(templ)};
    recipe.inspiral.plain[5] += 0.5; /* the sign of h+ in LALSimulation's frame */
    return recipe;
}

static cs_status prepare_taylor(cs_template *templ, cs_spectrum_shape spectrum) {
    (void)spectrum;
    if (templ->model != &cs_taylor_f2_ecc)
        CS_TRY(cs_template_check_circular(templ));
    if (templ->order > CS_HIGHEST_ORDER)
        return cs_fail(CS_BAD_INPUT, "%s has no --order %d; use at most %d", templ->model->name,
                       templ->order, CS_HIGHEST_ORDER);
    templ->duration = cs_inspiral_duration(templ);
    templ->rounds_start_up = true;
    return CS_OK;
}

static cs_band band_of_taylor(const cs_template *templ, double delta_f) {
    return cs_band_until(templ, delta_f, final_bin(templ, delta_f) + 1);
}

static cs_recipe recipe_of_taylor(const cs_template *templ) {
    return recipe_of(templ, CS_RECIPE_INSPIRAL,
                     (cs_inspiral_terms){cs_order_of(templ), .tides = true, .spin_spin_3pn = true});
}

/* PyCBC knows neither the duration nor the end of this model, and filters it up to the Nyquist
 * frequency unless the bank has an f_final. */
static cs_status prepare_eccentric(cs_template *templ, cs_spectrum_shape spectrum) {
    CS_TRY(prepare_taylor(templ, spectrum));
    const double at_start =
        templ->eccentricity * pow(templ->f_reference / templ->f_lower, 19.0 / 18);
    if (at_start > MOST_ECCENTRICITY)
        return cs_fail(
            CS_BAD_INPUT,
            "the eccentricity is %.3g at the start, %g Hz; TaylorF2Ecc is of first order "
            "in its square, and past %g it would start after its end",
            at_start, templ->f_lower, MOST_ECCENTRICITY);
    templ->duration = NAN;
    return CS_OK;
}

static cs_band band_of_eccentric(const cs_template *templ, double delta_f) {
    const double end = templ->f_final > 0 ? templ->f_final : INFINITY;
    return cs_band_until(templ, delta_f, cs_bin_below(end, delta_f) + 1);
}

static cs_recipe recipe_of_eccentric(const cs_template *templ) {
    cs_recipe recipe = recipe_of_taylor(templ);
    recipe.kind = CS_RECIPE_ECCENTRIC;
    recipe.eccentric = cs_eccentric_turns(templ);
    return recipe;
}

static cs_status prepare_spa(cs_template *templ, cs_spectrum_shape spectrum) {
    (void)spectrum;
    CS_TRY(cs_template_check_circular(templ));
    templ->duration = cs_inspiral_duration(templ);
    templ->rounds_start_up = false;
    return CS_OK;
}

static cs_band band_of_spa(const cs_template *templ, double delta_f) {
    cs_band band = cs_band_until(templ, delta_f, final_bin(templ, delta_f));
    band.shares_power = true;
    return band;
}

/* As on PyCBC's CPU path: every order whatever --order says, and the amplitude of the next bin. */
static cs_recipe recipe_of_spa(const cs_template *templ) {
    return recipe_of(templ, CS_RECIPE_NEXT_BIN,
                     (cs_inspiral_terms){CS_HIGHEST_ORDER, .spin_spin_3pn = true});
}

const cs_model cs_taylor_f2 = {.name = "TaylorF2",
                               .prepare = prepare_taylor,
                               .band = band_of_taylor,
                               .evaluate = cs_evaluate_recipe,
                               .recipe = recipe_of_taylor};
const cs_model cs_taylor_f2_ecc = {.name = "TaylorF2Ecc",
                                   .prepare = prepare_eccentric,
                                   .band = band_of_eccentric,
                                   .evaluate = cs_evaluate_recipe,
                                   .recipe = recipe_of_eccentric};
const cs_model cs_spa_template = {.name = "SPAtmplt",
                                  .prepare = prepare_spa,
                                  .band = band_of_spa,
                                  .evaluate = cs_evaluate_recipe,
                                  .recipe = recipe_of_spa};
