/* IMRPhenomD; equation numbers are those of Khan et al., arXiv:1508.07253. As in LALSimulation, the
 * phase is 0 at the reference frequency, and t = 0 is near the peak. x stands for M f. */
#include "lib/waveform/phenom_d.h"

#include "lib/waveform/binary.h"
#include "lib/waveform/inspiral.h"
#include "lib/waveform/phenom_d_fits.h"

static const double PHASE_JOIN = 0.018, AMPLITUDE_JOIN = 0.014, CUTOFF = 0.2;
enum { PHASE_TERMS = 12, AMPLITUDE_TERMS = 10 };

/* A function's value and derivative at a point. */
typedef struct {
    double value, slope;
} tangent;

typedef struct {
    cs_phenom_d_fits fits;
    double seconds;  /* M */
    double to_turns; /* from eta times psi */
    cs_inspiral_series inspiral;
    tangent intermediate_line, ringdown_line; /* in x; they make the phase smooth at the joins */
} phase_model;

typedef struct {
    double inspiral[AMPLITUDE_TERMS]; /* in powers of f^(1/3) */
    double intermediate[5];           /* in powers of x, scaled to run from -1 to 1 */
    double centre, per_half_width;
} amplitude_model;

/* Eq. 16 */
static double intermediate_turns(const phase_model *m, double x, double log_x) {
    const double *beta = m->fits.beta;
    return m->to_turns * (beta[0] * x + beta[1] * log_x - beta[2] / (3 * x * x * x));
}

static double intermediate_slope(const phase_model *m, double x) {
    const double *beta = m->fits.beta;
    return m->to_turns * (beta[0] + beta[1] / x + beta[2] / (x * x * x * x));
}

/* Eq. 14 */
static double ringdown_turns(const phase_model *m, double x) {
    const double *alpha = m->fits.alpha;
    const double offset = (x - alpha[4] * m->fits.ringdown) / m->fits.damping;
    return m->to_turns * (alpha[0] * x - alpha[1] / x + 4.0 / 3 * alpha[2] * sqrt(x * sqrt(x)) +
                          alpha[3] * atan(offset));
}

static double ringdown_slope(const phase_model *m, double x) {
    const double *alpha = m->fits.alpha;
    const double offset = (x - alpha[4] * m->fits.ringdown) / m->fits.damping;
    return m->to_turns * (alpha[0] + alpha[1] / (x * x) + alpha[2] / sqrt(sqrt(x)) +
                          alpha[3] / (m->fits.damping * (1 + offset * offset)));
}

static double inspiral_slope(const phase_model *m, cs_frequency f) {
    cs_inspiral_series derivative = {.log6 = m->inspiral.log6}; /* by log f^(1/3) */
    for (int n = 0; n < PHASE_TERMS; n++)
        derivative.plain[n] = (n - 5) * m->inspiral.plain[n];
    derivative.plain[5] += m->inspiral.log5;
    derivative.plain[6] += m->inspiral.log6;
    return cs_inspiral_turns(&derivative, PHASE_TERMS, f) / (3 * m->seconds * f.hertz);
}

static double turns_at(const phase_model *m, cs_frequency f, double log_seconds) {
    const double x = m->seconds * f.hertz;
    if (x < PHASE_JOIN)
        return cs_inspiral_turns(&m->inspiral, PHASE_TERMS, f);
    if (x < m->fits.ringdown / 2)
        return intermediate_turns(m, x, f.logarithm + log_seconds) + m->intermediate_line.value +
               m->intermediate_line.slope * x;
    return ringdown_turns(m, x) + m->ringdown_line.value + m->ringdown_line.slope * x;
}

static double slope_at(const phase_model *m, double x) {
    if (x < PHASE_JOIN)
        return inspiral_slope(m, cs_make_frequency(x / m->seconds, 0));
    if (x < m->fits.ringdown / 2)
        return intermediate_slope(m, x) + m->intermediate_line.slope;
    return ringdown_slope(m, x) + m->ringdown_line.slope;
}

static tangent line_through(double x, double value, double slope) {
    return (tangent){value - slope * x, slope};
}

static phase_model make_phase(const cs_template *templ) {
    const double eta = cs_symmetric_ratio(templ);
    phase_model m = {.fits = cs_phenom_d_fit(templ),
                     .seconds = cs_total_seconds(templ),
                     .to_turns = -1 / (2 * CS_PI * eta)};
    /* Eq. 28, in powers of v. */
    cs_inspiral_series series =
        cs_inspiral_phase(templ, (cs_inspiral_terms){.order = CS_HIGHEST_ORDER});
    double scale = 1 / (CS_PI * eta);
    for (int i = 0; i < 4; i++) {
        series.plain[8 + i] = m.fits.sigma[i] * 3 / (3 + i) * scale;
        scale /= cbrt(CS_PI);
    }
    m.inspiral = cs_inspiral_in_hertz(templ, series);

    const cs_frequency join = cs_make_frequency(PHASE_JOIN / m.seconds, 0);
    m.intermediate_line =
        line_through(PHASE_JOIN,
                     cs_inspiral_turns(&m.inspiral, PHASE_TERMS, join) -
                         intermediate_turns(&m, PHASE_JOIN, log(PHASE_JOIN)),
                     inspiral_slope(&m, join) - intermediate_slope(&m, PHASE_JOIN));
    const double x = m.fits.ringdown / 2;
    m.ringdown_line = line_through(x, intermediate_turns(&m, x, log(x)) - ringdown_turns(&m, x),
                                   intermediate_slope(&m, x) - ringdown_slope(&m, x));
    m.ringdown_line.value += m.intermediate_line.value;
    m.ringdown_line.slope += m.intermediate_line.slope;
    return m;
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

/* Eq. 19, over the leading-order amplitude. */
static double ringdown_log_amplitude(const cs_phenom_d_fits *fits, double x) {
    const double width = fits->gamma[2] * fits->damping, offset = x - fits->ringdown;
    return log(fits->gamma[0] * width / (offset * offset + width * width)) -
           fits->gamma[1] * offset / width;
}

static tangent amplitude_at_peak(const cs_phenom_d_fits *fits) {
    const double width = fits->gamma[2] * fits->damping, offset = fits->peak - fits->ringdown;
    const double value = exp(ringdown_log_amplitude(fits, fits->peak));
    return (tangent){
        value, -value * (fits->gamma[1] / width + 2 * offset / (offset * offset + width * width))};
}

/* Eqs. 21 to 26: the quartic on -1 to 1 with these ends, and `middle` at 0. */
static void collocate(tangent low, double middle, tangent high, double quartic[5]) {
    const double even = (high.value + low.value) / 2 - middle, odd = (high.value - low.value) / 2;
    quartic[0] = middle;
    quartic[4] = (high.slope - low.slope) / 4 - even;
    quartic[2] = even - quartic[4];
    quartic[3] = (high.slope + low.slope) / 4 - odd / 2;
    quartic[1] = odd - quartic[3];
}

static amplitude_model make_amplitude(const cs_template *templ, const cs_phenom_d_fits *fits) {
    const double half_width = (fits->peak - AMPLITUDE_JOIN) / 2;
    amplitude_model m = {.centre = AMPLITUDE_JOIN + half_width, .per_half_width = 1 / half_width};
    expand_amplitude(templ, m.inspiral);
    const double root_seconds = cbrt(cs_total_seconds(templ));
    tangent low = {0, 0}, high = amplitude_at_peak(fits);
    double pi_power = 1, join_power = 1, seconds_power = 1;
    for (int n = 0; n < AMPLITUDE_TERMS; n++) {
        const double term = n < 7 ? m.inspiral[n] * pi_power : fits->rho[n - 7]; /* of x^(n/3) */
        low.value += term * join_power;
        low.slope += term * join_power * n * (half_width / (3 * AMPLITUDE_JOIN));
        m.inspiral[n] = term * seconds_power;
        pi_power *= cbrt(CS_PI);
        join_power *= cbrt(AMPLITUDE_JOIN);
        seconds_power *= root_seconds;
    }
    high.slope *= half_width;
    collocate(low, fits->middle_amplitude, high, m.intermediate);
    return m;
}

static double log_amplitude_at(const amplitude_model *m, const cs_phenom_d_fits *fits, double x,
                               cs_frequency f) {
    if (x < AMPLITUDE_JOIN)
        return log(cs_polynomial(m->inspiral, AMPLITUDE_TERMS, f.cube_root));
    if (x < fits->peak)
        return log(cs_polynomial(m->intermediate, 5, (x - m->centre) * m->per_half_width));
    return ringdown_log_amplitude(fits, x);
}

static cs_status evaluate(const cs_template *templ, cs_spectrum_shape spectrum,
                          const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const phase_model phase = make_phase(templ);
    const amplitude_model amplitude = make_amplitude(templ, &phase.fits);
    const double leading = cs_inspiral_log_amplitude(templ), log_seconds = log(phase.seconds);
    const double origin = turns_at(&phase, cs_make_frequency(templ->f_reference, 0), log_seconds);
    const double shift = ringdown_slope(&phase, phase.fits.peak) * phase.seconds;
    for (int64_t i = 0; i < count; i++) {
        const cs_frequency f = at[i];
        values[i].turns =
            turns_at(&phase, f, log_seconds) - origin - shift * (f.hertz - templ->f_reference);
        values[i].log_amplitude =
            leading - 7.0 / 6 * f.logarithm +
            log_amplitude_at(&amplitude, &phase.fits, phase.seconds * f.hertz, f);
    }
    return CS_OK;
}

double cs_phenom_d_duration(const cs_template *templ, double hertz) {
    const phase_model m = make_phase(templ);
    /* LALSimulation divides the peak's frequency by M where it means to multiply. */
    const double end = m.fits.peak / (m.seconds * m.seconds);
    return 1.1 * m.seconds * (slope_at(&m, m.seconds * hertz) - slope_at(&m, end));
}

static cs_status prepare(cs_template *templ, cs_spectrum_shape spectrum) {
    (void)spectrum;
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

static int rough_points(const cs_template *templ, double hertz[CS_MAX_ROUGH_POINTS]) {
    const cs_phenom_d_fits fits = cs_phenom_d_fit(templ);
    const double points[] = {AMPLITUDE_JOIN, PHASE_JOIN,    fits.ringdown / 2,
                             fits.peak,      fits.ringdown, fits.ringdown + fits.damping / 3};
    for (int i = 0; i < CS_COUNT_OF(points); i++)
        hertz[i] = points[i] / cs_total_seconds(templ);
    return CS_COUNT_OF(points);
}

const cs_model cs_phenom_d = {"IMRPhenomD", 0, prepare, band, evaluate, rough_points};
