/* Sources, as collected for LALSimulation 6.2's TaylorF2:
 *   no spin            Buonanno et al., arXiv:0907.0700, eqs. 3.8b and 3.18
 *   spin-orbit         Bohe et al., arXiv:1303.7412
 *   spin-spin          Mikoczi et al., arXiv:astro-ph/0504538; Bohe et al., arXiv:1501.01529
 *   tides              Vines et al., arXiv:1101.1673; Henry et al., arXiv:2005.13367
 *   quadrupole-Love    Yagi and Yunes, arXiv:1303.1528 */
#include "lib/waveform/inspiral.h"

#include "lib/waveform/binary.h"

static const double EULER_GAMMA = 0.57721566490153286;

static cs_inspiral_series without_spin(double eta) {
    cs_inspiral_series s = {.log6 = -6848.0 / 21};
    s.plain[0] = 1;
    s.plain[2] = 3715.0 / 756 + 55.0 / 9 * eta;
    s.plain[3] = -16 * CS_PI;
    s.plain[4] = CS_POLYNOMIAL(eta, 15293365.0 / 508032, 27145.0 / 504, 3085.0 / 72);
    s.plain[5] = CS_PI * (38645.0 / 756 - 65.0 / 9 * eta);
    s.plain[6] = 11583231236531.0 / 4694215680 - 640.0 / 3 * CS_PI * CS_PI +
                 s.log6 * (EULER_GAMMA + log(4)) +
                 eta * CS_POLYNOMIAL(eta, 2255.0 / 12 * CS_PI * CS_PI - 15737765635.0 / 3048192,
                                     76055.0 / 1728, -127825.0 / 1296);
    s.plain[7] = CS_PI * CS_POLYNOMIAL(eta, 77096675.0 / 254016, 378515.0 / 1512, -74045.0 / 756);
    return s;
}

/* In units of a black hole's. */
static double quadrupole_of(double lambda) {
    if (lambda < 0.5)
        return 1;
    return exp(CS_POLYNOMIAL(log(lambda), 0.194, 0.0936, 0.0474, -0.00421, 0.000123));
}

/* x is the body's share of the total mass. */
static void add_spin(double *plain, double x, double spin, double quadrupole, bool spin_spin_3pn) {
    const double eta = x * (1 - x), moment = x * spin, square = moment * moment;
    plain[3] += moment * (25 + 38.0 / 3 * x);
    plain[4] -= square * (5.0 / 8 + 50 * quadrupole);
    plain[5] -= moment * (13915.0 / 84 - 10.0 / 3 * eta + x * (12760.0 / 81 + 170.0 / 9 * eta));
    plain[6] += moment * CS_PI * (1490.0 / 3 + 260 * x);
    plain[7] +=
        moment * (CS_POLYNOMIAL(eta, -170978035.0 / 48384, 2876425.0 / 672, 4735.0 / 144) +
                  x * CS_POLYNOMIAL(eta, -7189233785.0 / 1524096, 458555.0 / 3024, -5345.0 / 72));
    if (spin_spin_3pn)
        plain[6] += square * (quadrupole * CS_POLYNOMIAL(x, 47035.0 / 84, 2935.0 / 6, -120) +
                              CS_POLYNOMIAL(x, -410825.0 / 672, -1085.0 / 12, 1255.0 / 36));
}

static void add_tide(double *plain, double x, double lambda) {
    const double size = lambda * x * x * x * x;
    plain[10] += size * (264 * x - 288);
    plain[12] += size * CS_POLYNOMIAL(x, -15895.0 / 28, 4595.0 / 28, 5715.0 / 14, -325.0 / 7);
    plain[13] += size * CS_PI * (288 - 264 * x);
    plain[14] += size * 5 *
                 CS_POLYNOMIAL(x, -193986935.0 / 571536, 14415613.0 / 381024, 57859.0 / 378,
                               209495.0 / 1512, -965.0 / 54, 4);
}

cs_inspiral_series cs_inspiral_phase(const cs_template *templ, cs_inspiral_terms terms) {
    const double eta = cs_symmetric_ratio(templ);
    const double masses[] = {templ->mass1, templ->mass2}, spins[] = {templ->spin1z, templ->spin2z};
    const double lambdas[] = {templ->lambda1, templ->lambda2};
    cs_inspiral_series s = without_spin(eta);
    for (int body = 0; body < 2; body++) {
        const double share = masses[body] / cs_total_mass(templ);
        const double lambda = terms.tides ? lambdas[body] : 0;
        add_spin(s.plain, share, spins[body], quadrupole_of(lambda), terms.spin_spin_3pn);
        add_tide(s.plain, share, lambda);
    }
    const double coupling = eta * spins[0] * spins[1];
    s.plain[4] -= 395.0 / 4 * coupling;
    if (terms.spin_spin_3pn)
        s.plain[6] += coupling * (32675.0 / 112 + 5575.0 / 18 * eta);

    const double leading = 3 / (128 * eta);
    for (int n = 0; n < CS_INSPIRAL_TERMS; n++)
        s.plain[n] *= n <= terms.order || n >= CS_POINT_MASS_TERMS ? leading : 0;
    s.log5 = 3 * s.plain[5];
    s.log6 *= terms.order >= 6 ? leading : 0;
    s.plain[5] -= CS_PI / 4;
    return s;
}

cs_inspiral_series cs_inspiral_in_hertz(const cs_template *templ, cs_inspiral_series phase) {
    const double cube = CS_PI * cs_total_seconds(templ), log_speed = log(cube) / 3;
    const double speed = exp(log_speed); /* v at 1 Hz */
    const double to_turns = -1 / (2 * CS_PI);
    phase.plain[5] += phase.log5 * log_speed;
    phase.plain[6] += phase.log6 * log_speed;
    phase.log5 *= to_turns;
    phase.log6 *= to_turns * speed;
    double scale = to_turns * speed / (cube * cube);
    for (int n = 0; n < CS_INSPIRAL_TERMS; n++) {
        phase.plain[n] *= scale;
        scale *= speed;
    }
    return phase;
}

double cs_inspiral_log_amplitude(const cs_template *templ) {
    return log(CS_DYNAMIC_RANGE / CS_MEGAPARSEC_SECONDS) - 2.0 / 3 * log(CS_PI) +
           log(5.0 / 24 * cs_symmetric_ratio(templ)) / 2 + 5.0 / 6 * log(cs_total_seconds(templ));
}

double cs_inspiral_duration(const cs_template *templ) {
    const double eta = cs_symmetric_ratio(templ), seconds = cs_total_seconds(templ);
    const double v = cbrt(CS_PI * seconds * templ->f_reference), v4 = v * v * v * v;
    const double terms[] = {
        1,
        0,
        743.0 / 252 + 11.0 / 3 * eta,
        -32.0 / 5 * CS_PI,
        CS_POLYNOMIAL(eta, 3058673.0 / 508032, 5429.0 / 504, 617.0 / 72),
        CS_PI * (13.0 / 3 * eta - 7729.0 / 252),
        6848.0 / 105 * (EULER_GAMMA + log(4 * v)) +
            CS_POLYNOMIAL(eta, 128.0 / 3 * CS_PI * CS_PI - 10052469856691.0 / 23471078400,
                          3147553127.0 / 3048192 - 451.0 / 12 * CS_PI * CS_PI, -15211.0 / 1728,
                          2 * 25565.0 / 1296),
        CS_PI * CS_POLYNOMIAL(eta, -15419335.0 / 127008, -75703.0 / 756, 14809.0 / 378)};
    if (cs_order_of(templ) < 4)
        return 0;
    const int count = CS_MIN(cs_order_of(templ), CS_HIGHEST_ORDER) + 1;
    return 5 * seconds / (256 * eta * v4 * v4) * cs_polynomial(terms, count, v);
}
