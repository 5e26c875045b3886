/* TaylorF2, and SPAtmplt, which is PyCBC's own TaylorF2 without tides. */
#include "lib/waveform/binary.h"
#include "lib/waveform/inspiral.h"

enum { HIGHEST_ORDER = 7 };

static int order_of(const cs_template *templ) {
    return templ->order < 0 ? HIGHEST_ORDER : templ->order;
}

/* The chirp time without spins (Buonanno et al., arXiv:0907.0700, eq. 3.8b), as PyCBC reports it:
 * with the 3PN eta^3 term counted twice, and as 0 below 2PN. */
static double reported_duration(const cs_template *templ) {
    const double eta = cs_symmetric_ratio(templ), seconds = cs_total_seconds(templ);
    const double v = cbrt(CS_PI * seconds * templ->f_reference), v4 = v * v * v * v;
    const double terms[] = {
        1,
        0,
        743.0 / 252 + 11.0 / 3 * eta,
        -32.0 / 5 * CS_PI,
        CS_POLYNOMIAL(eta, 3058673.0 / 508032, 5429.0 / 504, 617.0 / 72),
        CS_PI * (13.0 / 3 * eta - 7729.0 / 252),
        6848.0 / 105 * (0.57721566490153286 + log(4 * v)) +
            CS_POLYNOMIAL(eta, 128.0 / 3 * CS_PI * CS_PI - 10052469856691.0 / 23471078400,
                          3147553127.0 / 3048192 - 451.0 / 12 * CS_PI * CS_PI, -15211.0 / 1728,
                          2 * 25565.0 / 1296),
        CS_PI * CS_POLYNOMIAL(eta, -15419335.0 / 127008, -75703.0 / 756, 14809.0 / 378)};
    if (order_of(templ) < 4)
        return 0;
    const int count = CS_MIN(order_of(templ), HIGHEST_ORDER) + 1;
    return 5 * seconds / (256 * eta * v4 * v4) * cs_polynomial(terms, count, v);
}

static int32_t final_bin(const cs_template *templ, double delta_f) {
    return cs_bin_below(templ->f_final > 0 ? templ->f_final : cs_isco_frequency(templ), delta_f);
}

static cs_inspiral_series turns_of(const cs_template *templ, cs_inspiral_terms terms) {
    cs_inspiral_series series = cs_inspiral_in_hertz(templ, cs_inspiral_phase(templ, terms));
    series.plain[5] += 0.5; /* the sign of h+ in LALSimulation's frame */
    return series;
}

static cs_status prepare_taylor(cs_template *templ) {
    if (templ->order > HIGHEST_ORDER)
        return cs_fail(CS_BAD_INPUT, "TaylorF2 has no --order %d; use at most %d", templ->order,
                       HIGHEST_ORDER);
    templ->duration = reported_duration(templ);
    templ->rounds_start_up = true;
    return CS_OK;
}

static cs_band band_of_taylor(const cs_template *templ, double delta_f) {
    return cs_band_until(templ, delta_f, final_bin(templ, delta_f) + 1);
}

static cs_status evaluate_taylor(const cs_template *templ, cs_spectrum_shape spectrum,
                                 const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const cs_inspiral_series series =
        turns_of(templ, (cs_inspiral_terms){order_of(templ), .tides = true, .spin_spin_3pn = true});
    const double log_amplitude = cs_inspiral_log_amplitude(templ);
    for (int64_t i = 0; i < count; i++)
        values[i] = (cs_wave_value){cs_inspiral_turns(&series, CS_INSPIRAL_TERMS, at[i]),
                                    log_amplitude - 7.0 / 6 * at[i].logarithm};
    return CS_OK;
}

static cs_status prepare_spa(cs_template *templ) {
    templ->duration = reported_duration(templ);
    templ->rounds_start_up = false;
    return CS_OK;
}

static cs_band band_of_spa(const cs_template *templ, double delta_f) {
    cs_band band = cs_band_until(templ, delta_f, final_bin(templ, delta_f));
    band.norm_first_bin++;
    return band;
}

/* As on PyCBC's CPU path: every order whatever --order says, and the amplitude of the next bin. */
static cs_status evaluate_spa(const cs_template *templ, cs_spectrum_shape spectrum,
                              const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const cs_inspiral_series series =
        turns_of(templ, (cs_inspiral_terms){HIGHEST_ORDER, .spin_spin_3pn = true});
    const double log_amplitude = cs_inspiral_log_amplitude(templ);
    for (int64_t i = 0; i < count; i++) {
        values[i].turns = cs_inspiral_turns(&series, CS_POINT_MASS_TERMS, at[i]);
        values[i].log_amplitude = log_amplitude - 7.0 / 6 * at[i].log_next_bin;
    }
    return CS_OK;
}

const cs_model cs_taylor_f2 = {"TaylorF2",     CS_MIN_RESOLUTION, prepare_taylor,
                               band_of_taylor, evaluate_taylor,   NULL};
const cs_model cs_spa_template = {"SPAtmplt",  CS_MIN_RESOLUTION, prepare_spa,
                                  band_of_spa, evaluate_spa,      NULL};
