/* IMRPhenomD; equation numbers are those of Khan et al., arXiv:1508.07253. As in LALSimulation, the
 * phase is 0 at the reference frequency, and t = 0 is near the peak. x stands for M f. */
#include "lib/waveform/phenom_d.h"

#include <string.h>

#include "lib/waveform/binary.h"
#include "lib/waveform/inspiral.h"
#include "lib/waveform/phenom_d_fits.h"

static const double PHASE_JOIN = CS_MERGER_PHASE_JOIN, AMPLITUDE_JOIN = CS_MERGER_AMPLITUDE_JOIN;
static const double CUTOFF = 0.2;

static double intermediate_slope(const cs_merger *m, double x) {
    return m->to_turns * (m->beta[0] + m->beta[1] / x + m->beta[2] / (x * x * x * x));
}

static double ringdown_slope(const cs_merger *m, double x) {
    const double *alpha = m->alpha;
    const double offset = (x - alpha[4] * m->ringdown) / m->damping;
    return m->to_turns * (alpha[0] + alpha[1] / (x * x) + alpha[2] / sqrt(sqrt(x)) +
                          alpha[3] / (m->damping * (1 + offset * offset)));
}

static double inspiral_slope(const cs_recipe *recipe, cs_frequency f) {
    const cs_inspiral_series *series = &recipe->inspiral;
    cs_inspiral_series derivative = {.log6 = series->log6}; /* by log f^(1/3) */
    for (int n = 0; n < CS_INSPIRAL_TERMS; n++)
        derivative.plain[n] = (n - 5) * series->plain[n];
    derivative.plain[5] += series->log5;
    derivative.plain[6] += series->log6;
    return cs_inspiral_turns(&derivative, f) / (3 * recipe->merger.seconds * f.hertz);
}

static double slope_at(const cs_recipe *recipe, double x) {
    const cs_merger *m = &recipe->merger;
    if (x < PHASE_JOIN)
        return inspiral_slope(recipe, cs_make_frequency(x / m->seconds, 0));
    if (x < m->ringdown / 2)
        return intermediate_slope(m, x) + m->intermediate_line.slope;
    return ringdown_slope(m, x) + m->ringdown_line.slope;
}

static cs_tangent line_through(double x, double value, double slope) {
    return (cs_tangent){value - slope * x, slope};
}

static void make_phase(const cs_template *templ, const cs_phenom_d_fits *fits, cs_recipe *recipe) {
    const double eta = cs_symmetric_ratio(templ);
    cs_merger *m = &recipe->merger;
    *m = (cs_merger){.seconds = cs_total_seconds(templ),
                     .log_seconds = log(cs_total_seconds(templ)),
                     .ringdown = fits->ringdown,
                     .damping = fits->damping,
                     .peak = fits->peak,
                     .to_turns = -1 / (2 * CS_PI * eta)};
    memcpy(m->beta, fits->beta, sizeof m->beta);
    memcpy(m->alpha, fits->alpha, sizeof m->alpha);
    /* Eq. 28, in powers of v. */
    cs_inspiral_series series =
        cs_inspiral_phase(templ, (cs_inspiral_terms){.order = CS_HIGHEST_ORDER});
    double scale = 1 / (CS_PI * eta);
    for (int i = 0; i < 4; i++) {
        series.plain[8 + i] = fits->sigma[i] * 3 / (3 + i) * scale;
        scale /= cbrt(CS_PI);
    }
    recipe->inspiral = cs_inspiral_in_hertz(templ, series);

    const cs_frequency join = cs_make_frequency(PHASE_JOIN / m->seconds, 0);
    m->intermediate_line =
        line_through(PHASE_JOIN,
                     cs_inspiral_turns(&recipe->inspiral, join) -
                         cs_intermediate_turns(m, PHASE_JOIN, log(PHASE_JOIN)),
                     inspiral_slope(recipe, join) - intermediate_slope(m, PHASE_JOIN));
    const double x = m->ringdown / 2;
    m->ringdown_line =
        line_through(x, cs_intermediate_turns(m, x, log(x)) - cs_ringdown_turns(m, x),
                     intermediate_slope(m, x) - ringdown_slope(m, x));
    m->ringdown_line.value += m->intermediate_line.value;
    m->ringdown_line.slope += m->intermediate_line.slope;
}

/* The re-expanded post-Newtonian amplitude of appendix B, in powers of v. */
static void expand_amplitude(const cs_template *templ, double *terms) {
    const double eta = cs_symmetric_ratio(templ), delta = cs_mass_asymmetry(templ);
    const double spins[] = {templ->spin1z, templ->spin2z}, product = spins[0] * spins[1];
    terms[0] = 1;
    terms[2] = 451.0 / 168 * eta - 323.0 / 224;
    terms[4] = CS_POLYNOMIAL(eta, -27312085.0 / 8128512, -1975055.0 / 338688 - 47.0 / 16 * product,
                             105271.0 / 24192);
    terms[5] = 85.0 / 64 * CS_PI * (4 * eta - 1);
    terms[6] =
        CS_POLYNOMIAL(eta, -177520268561.0 / 8583708672,
                      545384828789.0 / 5007163392 - 205.0 / 48 * CS_PI * CS_PI +
                          176491177632.0 / 5007163392 * product,
                      -(3248849057.0 + 3339284256.0 * product) / 178827264, 34473079.0 / 6386688);
    for (int body = 0; body < 2; body++) {
        const double chi = spins[body], lead = body == 0 ? delta : -delta;
        terms[3] += chi * (27.0 / 16 * (1 + lead) - 11.0 / 12 * eta);
        terms[4] += chi * chi * 81.0 / 64 * (2 * eta - 1 - lead);
        terms[5] +=
            chi / 32256 * CS_POLYNOMIAL(eta, 285197 * (1 + lead), -367608 - 6316 * lead, -35632);
        terms[6] += chi * CS_PI * (31.0 / 24 * (1 + lead) - 7.0 / 6 * eta) +
                    chi * chi / 64512 *
                        CS_POLYNOMIAL(eta, 807282 * (1 + lead), -2610335 - 995766 * lead, 1061934);
    }
}

static cs_tangent amplitude_at_peak(const cs_merger *m) {
    const double width = m->gamma[2] * m->damping, offset = m->peak - m->ringdown;
    const double value = exp(cs_ringdown_log_amplitude(m, m->peak));
    return (cs_tangent){
        value, -value * (m->gamma[1] / width + 2 * offset / (offset * offset + width * width))};
}

/* Eqs. 21 to 26: the quartic on -1 to 1 with these ends, and `middle` at 0. */
static void collocate(cs_tangent low, double middle, cs_tangent high, double quartic[5]) {
    const double even = (high.value + low.value) / 2 - middle, odd = (high.value - low.value) / 2;
    quartic[0] = middle;
    quartic[4] = (high.slope - low.slope) / 4 - even;
    quartic[2] = even - quartic[4];
    quartic[3] = (high.slope + low.slope) / 4 - odd / 2;
    quartic[1] = odd - quartic[3];
}

static void make_amplitude(const cs_template *templ, const cs_phenom_d_fits *fits, cs_merger *m) {
    const double half_width = (fits->peak - AMPLITUDE_JOIN) / 2;
    double *inspiral = m->inspiral_amplitude;
    m->centre = AMPLITUDE_JOIN + half_width;
    m->per_half_width = 1 / half_width;
    memcpy(m->gamma, fits->gamma, sizeof m->gamma);
    expand_amplitude(templ, inspiral);
    const double root_seconds = cbrt(m->seconds);
    cs_tangent low = {0, 0}, high = amplitude_at_peak(m);
    double pi_power = 1, join_power = 1, seconds_power = 1;
    for (int n = 0; n < CS_AMPLITUDE_TERMS; n++) {
        const double term = n < 7 ? inspiral[n] * pi_power : fits->rho[n - 7]; /* of x^(n/3) */
        low.value += term * join_power;
        low.slope += term * join_power * n * (half_width / (3 * AMPLITUDE_JOIN));
        inspiral[n] = term * seconds_power;
        pi_power *= cbrt(CS_PI);
        join_power *= cbrt(AMPLITUDE_JOIN);
        seconds_power *= root_seconds;
    }
    high.slope *= half_width;
    collocate(low, fits->middle_amplitude, high, m->intermediate_amplitude);
}

static cs_recipe recipe_of(const cs_template *templ) {
    const cs_phenom_d_fits fits = cs_phenom_d_fit(templ);
    cs_recipe recipe = {.kind = CS_RECIPE_MERGER,
                        .log_amplitude = cs_inspiral_log_amplitude(templ)};
    cs_merger *m = &recipe.merger;
    make_phase(templ, &fits, &recipe);
    make_amplitude(templ, &fits, m);
    m->reference = templ->f_reference;
    m->origin = (cs_tangent){cs_merger_turns(&recipe, cs_make_frequency(m->reference, 0)),
                             ringdown_slope(m, m->peak) * m->seconds};
    return recipe;
}

double cs_phenom_d_duration(const cs_template *templ, double hertz) {
    const cs_phenom_d_fits fits = cs_phenom_d_fit(templ);
    cs_recipe recipe;
    make_phase(templ, &fits, &recipe);
    const double seconds = recipe.merger.seconds;
    /* LALSimulation divides the peak's frequency by M where it means to multiply. */
    const double end = fits.peak / (seconds * seconds);
    return 1.1 * seconds * (slope_at(&recipe, seconds * hertz) - slope_at(&recipe, end));
}

static cs_status prepare(cs_template *templ, cs_spectrum_shape spectrum) {
    (void)spectrum;
    CS_TRY(cs_template_check_circular(templ));
    if (templ->lambda1 != 0 || templ->lambda2 != 0)
        return cs_fail(CS_BAD_INPUT,
                       "IMRPhenomD has no tides, but lambda1 is %g and lambda2 is %g; use "
                       "TaylorF2 or IMRPhenomD_NRTidalv2, or set both to 0",
                       templ->lambda1, templ->lambda2);
    templ->duration = cs_phenom_d_duration(templ, templ->f_reference);
    templ->rounds_start_up = false;
    return CS_OK;
}

static cs_band band(const cs_template *templ, double delta_f) {
    const double cutoff = CUTOFF / cs_total_seconds(templ);
    const double end = templ->f_final > 0 ? CS_MIN(templ->f_final, cutoff) : cutoff;
    return cs_band_until(templ, delta_f, cs_bin_below(end, delta_f));
}

const cs_model cs_phenom_d = {.name = "IMRPhenomD",
                              .prepare = prepare,
                              .band = band,
                              .evaluate = cs_evaluate_recipe,
                              .recipe = recipe_of};
