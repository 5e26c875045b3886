/* The phase to first order in e^2 and to 3PN, without spins: Moore, Favata, Arun and Mishra,
 * arXiv:1605.00304, eq. 6.26, with the coefficients as LALSimulation has them. It is the product of
 * a series in v and one in v0, the speed at which e is given, cut at the sixth power. */
#include "lib/waveform/eccentric.h"

#include "kernels/shared/polynomial.h"
#include "lib/waveform/binary.h"

enum { TERMS = CS_ECCENTRIC_TERMS };
static const double EULER_GAMMA = 0.57721566490153286, PI_SQUARED = CS_PI * CS_PI;
static const double LOG_2 = 0.69314718055994531, LOG_3 = 1.0986122886681098;

/* Of v^6 log v and of v0^6 log v0 */
static const double LOG_IN_V = 536803271.0 / 19782000, LOG_IN_V0 = -3317.0 / 126;

static void series_in_v(double eta, double terms[TERMS]) {
    terms[0] = 1;
    terms[1] = 0;
    terms[2] = CS_POLYNOMIAL(eta, 299076223.0 / 81976608, 18766963.0 / 2927736);
    terms[3] = -2819123.0 / 282600 * CS_PI;
    terms[4] = CS_POLYNOMIAL(eta, 16237683263.0 / 3330429696, 24133060753.0 / 971375328,
                             1562608261.0 / 69383952);
    terms[5] = -CS_PI * CS_POLYNOMIAL(eta, 2831492681.0 / 118395270, 11552066831.0 / 270617760);
    terms[6] = LOG_IN_V * (EULER_GAMMA + 2 * LOG_2) + 15722503703.0 / 325555200 * PI_SQUARED +
               3843505163.0 / 59346000 * LOG_2 - 1121397129.0 / 17584000 * LOG_3 +
               CS_POLYNOMIAL(eta, -43603153867072577087.0 / 132658535116800000.0,
                             299172861614477.0 / 689135247360 - 15075413.0 / 1446912 * PI_SQUARED,
                             3455209264991.0 / 41019955200, 50612671711.0 / 878999040);
}

static void series_in_v0(double eta, double terms[TERMS]) {
    terms[0] = 1;
    terms[1] = 0;
    terms[2] = 2833.0 / 1008 - 197.0 / 36 * eta;
    terms[3] = 377.0 / 72 * CS_PI;
    terms[4] = CS_POLYNOMIAL(eta, -1193251.0 / 3048192, -66317.0 / 9072, 18155.0 / 1296);
    terms[5] = CS_PI * (764881.0 / 90720 - 949457.0 / 22680 * eta);
    terms[6] = LOG_IN_V0 * (EULER_GAMMA + 2 * LOG_2) + 122833.0 / 10368 * PI_SQUARED +
               87419.0 / 1890 * LOG_2 - 26001.0 / 560 * LOG_3 +
               CS_POLYNOMIAL(eta, 26531900578691.0 / 168991764480,
                             9155185261.0 / 548674560 - 3977.0 / 1152 * PI_SQUARED,
                             -5732473.0 / 1306368, -3090307.0 / 139968);
}

cs_eccentric_series cs_eccentric_turns(const cs_template *templ) {
    const double eta = cs_symmetric_ratio(templ), e = templ->eccentricity;
    const double log_speed = log(CS_PI * cs_total_seconds(templ)) / 3; /* of v at 1 Hz */
    const double log_reference = log(templ->f_reference), log_v0 = log_speed + log_reference / 3;
    const double speed = exp(log_speed), v0 = exp(log_v0);
    double in_v[TERMS], in_v0[TERMS];
    series_in_v(eta, in_v);
    series_in_v0(eta, in_v0);
    in_v[6] += LOG_IN_V * log_speed;
    in_v0[6] += LOG_IN_V0 * log_v0;

    cs_eccentric_series series;
    double scale = 2355.0 / 1462 * 3 / (256 * CS_PI * eta) * e * e *
                   exp(19.0 / 9 * log_reference - 5 * log_speed);
    for (int n = 0; n < TERMS; n++) {
        series.plain[n] = scale * in_v[n] * cs_polynomial(in_v0, TERMS - n, v0);
        series.log6 = scale * LOG_IN_V;
        scale *= speed;
    }
    return series;
}
