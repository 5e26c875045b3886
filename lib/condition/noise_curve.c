#include "lib/condition/noise_curve.h"

#include <string.h>
#include <strings.h>

#include "lib/units.h"
#include "lib/waveform/lal_library.h"

/* Our own fits to LALSimulation's quantum and thermal noise models of Advanced LIGO
 * (LIGO-T0900288), within 4e-5 of them from 3 Hz to 8 kHz. */
static double advanced_ligo(double frequency, double pole, const double c[7]) {
    const double x = frequency / 100, u = 1 / x;
    return 1e-48 * (u * (c[3] + u * (c[2] + u * u * (c[1] + u * c[0]))) + c[4] + c[5] * x * x +
                    c[6] / (pole * pole + x * x));
}

static double zero_detuned_high_power(double frequency) {
    static const double c[] = {0.05461416869, 0.4092477626, -1.641541735, 6.747574347,
                               9.497573954,   0.171607843,  -0.1801153274};
    return advanced_ligo(frequency, 5.35652739, c);
}

static double zero_detuned_low_power(double frequency) {
    static const double c[] = {0.05461385686, 0.0818517018, -1.636780598, 6.760633504,
                               47.48709543,   0.858040345,  -0.7731282668};
    return advanced_ligo(frequency, 5.1244326, c);
}

static double unrecycled_high_power(double frequency) {
    static const double c[] = {0.05464084936, 7.239140909, -43.78717242, 6.710458857,
                               0.7384715019,  4.170142904, 41.01894871};
    return advanced_ligo(frequency, 0.420526385, c);
}

static double unrecycled_low_power(double frequency) {
    static const double c[] = {0.05461262275, 1.447987182, -11.03666331, 6.739086708,
                               3.654110766,   20.85090132, 8.253616869};
    return advanced_ligo(frequency, 0.419492786, c);
}

/* The form of Manzotti and Dietz's fits (2012, equations 5 and 6), with the coefficients that
 * LALSimulation uses. */
static double log_normal_sum(double ratio, double scale, const double terms[4][4]) {
    const double x = log(ratio);
    double amplitude = 0;
    for (int i = 0; i < 4; i++)
        amplitude += scale * terms[i][0] * exp(terms[i][1] + x * (terms[i][2] + x * terms[i][3]));
    return amplitude * amplitude;
}

static double advanced_virgo(double frequency) {
    static const double terms[4][4] = {{0.07, -0.142, -1.437, 0.407},
                                       {3.1, -0.466, -1.043, -0.548},
                                       {0.4, -0.304, 2.896, -0.293},
                                       {0.09, 1.466, 3.722, -0.984}};
    return log_normal_sum(frequency / 300, 1.259e-24, terms);
}

static double kagra(double frequency) {
    static const double terms[4][4] = {{9.72e-9, -1.43, -9.88, -0.23},
                                       {1.17, 0.14, -3.10, -0.26},
                                       {1.70, 0.14, 1.09, -0.013},
                                       {1.25, 0.071, 2.83, -4.91}};
    return log_normal_sum(frequency / 100, 6.499e-25, terms);
}

/* Made up, after LIGO Livingston in its third observing run, for tests and benchmarks. */
static double like_o3(double frequency) {
    /* Mains, calibration lines and the suspensions' violin modes. Widths are in Hz. */
    static const struct {
        double hertz, height, width;
    } lines[] = {{35.5, 30, 0.1}, {60, 300, 0.15}, {120, 20, 0.1},  {180, 30, 0.2},
                 {303, 50, 0.3},  {435, 100, 0.1}, {503, 1e4, 0.1}, {511, 1e4, 0.1}};
    double raised = 1;
    for (int i = 0; i < CS_COUNT_OF(lines); i++) {
        const double widths = (frequency - lines[i].hertz) / lines[i].width;
        raised += lines[i].height / (1 + widths * widths);
    }
    return 1e-47 * raised *
           (2.1 + pow(frequency / 560, 2) + pow(75 / frequency, 3.5) + pow(39 / frequency, 10));
}

static const cs_noise_curve design_curves[] = {
    {"aLIGOZeroDetHighPower", .formula = zero_detuned_high_power},
    {"aLIGOZeroDetLowPower", .formula = zero_detuned_low_power},
    {"aLIGONoSRMHighPower", .formula = unrecycled_high_power},
    {"aLIGONoSRMLowPower", .formula = unrecycled_low_power},
    {"AdvVirgo", .formula = advanced_virgo},
    {"KAGRA", .formula = kagra},
    {"O3Like", .formula = like_o3},
};

const char cs_design_curve_names[] = "aLIGOZeroDetHighPower|aLIGOZeroDetLowPower|"
                                     "aLIGONoSRMHighPower|aLIGONoSRMLowPower|AdvVirgo|KAGRA|O3Like";

/* LALSimulation names its tables after their source: GWINC, or a document like T1800044. Its other
 * noise functions take other arguments. */
static bool names_a_table(const char *name) {
    const size_t length = strlen(name);
    return length > 8 && (strcmp(name + length - 5, "GWINC") == 0 ||
                          strspn(name + length - 7, "0123456789") == 7);
}

static cs_status tabulate(cs_pool *pool, const char *name, cs_noise_curve *curve) {
    enum { PER_HERTZ = 64, ROWS = 8192 * PER_HERTZ + 1 };
    double *frequencies = NULL, *values = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, frequencies, ROWS));
    CS_TRY(CS_HOST_ARRAY(pool, values, ROWS));
    for (int row = 0; row < ROWS; row++)
        frequencies[row] = (double)row / PER_HERTZ;
    *curve = (cs_noise_curve){name, NULL, frequencies, values, ROWS};
    return cs_lal_noise_curve(name, 1.0 / PER_HERTZ, ROWS, values);
}

cs_status cs_design_curve(cs_pool *pool, const char *name, cs_noise_curve *curve) {
    for (int i = 0; i < CS_COUNT_OF(design_curves); i++)
        if (strcasecmp(name, design_curves[i].name) == 0) {
            *curve = design_curves[i];
            return CS_OK;
        }
    if (names_a_table(name))
        return tabulate(pool, name, curve);
    return cs_fail(CS_BAD_INPUT,
                   "--psd-model %s is not built in; give one of %s, or the curve itself as "
                   "--psd-file or --asd-file",
                   name, cs_design_curve_names);
}

/* `row` is the last one at or below the frequency, or the first. */
static double interpolate(const cs_noise_curve *curve, int64_t row, double frequency,
                          double rounding) {
    const double *f = curve->frequencies + row, *value = curve->values + row;
    if (frequency <= f[0] + rounding)
        return value[0];
    if (row == curve->count - 1 || value[0] == 0 || value[1] == 0)
        return 0;
    if (f[0] == 0)
        return value[1];
    return value[0] * pow(value[1] / value[0], log(frequency / f[0]) / log(f[1] / f[0]));
}

cs_status cs_noise_curve_sample(const cs_noise_curve *curve, double low_frequency, double delta_f,
                                int64_t bins, double *psd) {
    const double rounding = 1e-6 * delta_f;
    if (!curve->formula && curve->frequencies[0] > low_frequency + rounding)
        return cs_fail(CS_BAD_INPUT,
                       "%s starts at %g Hz, but is needed from %g Hz; extend it, or raise the "
                       "low-frequency cutoff",
                       curve->name, curve->frequencies[0], low_frequency);
    const int64_t first = CS_MAX(cs_whole(low_frequency / delta_f), 1);
    int64_t row = 0;
    for (int64_t k = 0; k < bins; k++) {
        const double frequency = (double)k * delta_f;
        if (k < first || curve->formula) {
            psd[k] = k < first ? 0 : curve->formula(frequency);
            continue;
        }
        /* The first bin can lie just below the cutoff, where a table may hold zeros. */
        while (
            row + 1 < curve->count &&
            (curve->frequencies[row + 1] <= frequency + rounding ||
             (curve->values[row] == 0 && curve->frequencies[row + 1] <= low_frequency + rounding)))
            row++;
        psd[k] = interpolate(curve, row, frequency, rounding);
    }
    return CS_OK;
}
