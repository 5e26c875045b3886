/* TaylorF2, and SPAtmplt, which is PyCBC's own TaylorF2 without tides. */
#include "lib/waveform/binary.h"
#include "lib/waveform/inspiral.h"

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
    if (templ->order > CS_HIGHEST_ORDER)
        return cs_fail(CS_BAD_INPUT, "TaylorF2 has no --order %d; use at most %d", templ->order,
                       CS_HIGHEST_ORDER);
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

static cs_status prepare_spa(cs_template *templ, cs_spectrum_shape spectrum) {
    (void)spectrum;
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
const cs_model cs_spa_template = {.name = "SPAtmplt",
                                  .prepare = prepare_spa,
                                  .band = band_of_spa,
                                  .evaluate = cs_evaluate_recipe,
                                  .recipe = recipe_of_spa};
