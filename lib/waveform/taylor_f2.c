/* TaylorF2, and SPAtmplt, which is PyCBC's own TaylorF2 without tides. */
#include "lib/waveform/binary.h"
#include "lib/waveform/inspiral.h"

static int32_t final_bin(const cs_template *templ, double delta_f) {
    return cs_bin_below(templ->f_final > 0 ? templ->f_final : cs_isco_frequency(templ), delta_f);
}

static cs_inspiral_series turns_of(const cs_template *templ, cs_inspiral_terms terms) {
    cs_inspiral_series series = cs_inspiral_in_hertz(templ, cs_inspiral_phase(templ, terms));
    series.plain[5] += 0.5; /* the sign of h+ in LALSimulation's frame */
    return series;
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

static cs_status evaluate_taylor(const cs_template *templ, cs_spectrum_shape spectrum,
                                 const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const cs_inspiral_series series = turns_of(
        templ, (cs_inspiral_terms){cs_order_of(templ), .tides = true, .spin_spin_3pn = true});
    const double log_amplitude = cs_inspiral_log_amplitude(templ);
    for (int64_t i = 0; i < count; i++)
        values[i] = (cs_wave_value){cs_inspiral_turns(&series, CS_INSPIRAL_TERMS, at[i]),
                                    log_amplitude - 7.0 / 6 * at[i].logarithm};
    return CS_OK;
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
static cs_status evaluate_spa(const cs_template *templ, cs_spectrum_shape spectrum,
                              const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const cs_inspiral_series series =
        turns_of(templ, (cs_inspiral_terms){CS_HIGHEST_ORDER, .spin_spin_3pn = true});
    const double log_amplitude = cs_inspiral_log_amplitude(templ) + log(CS_SPA_GAIN);
    for (int64_t i = 0; i < count; i++) {
        values[i].turns = cs_inspiral_turns(&series, CS_POINT_MASS_TERMS, at[i]);
        values[i].log_amplitude = log_amplitude - 7.0 / 6 * at[i].log_next_bin;
    }
    return CS_OK;
}

const cs_model cs_taylor_f2 = {"TaylorF2",      0,   prepare_taylor, band_of_taylor,
                               evaluate_taylor, NULL};
const cs_model cs_spa_template = {"SPAtmplt", 0, prepare_spa, band_of_spa, evaluate_spa, NULL};
