#include "lib/coinc/consistency.h"

#include <complex.h>

#include "base/random.h"

enum { DIRECTIONS = 6000, ORIENTATIONS = 64, BINS = CS_DELAY_BINS * CS_PHASE_BINS * CS_RATIO_BINS };

/* The errors of two triggers near the threshold. One that is late is also ahead in phase, by the
 * signal's mean frequency. */
static const double delay_error = 1.5e-3, mean_frequency = 80, phase_error = 0.4, ratio_error = 0.2;
/* Of the signals, those that fit none of this. */
static const double stray_share = 0.02;

static int bin_of(const cs_consistency *table, cs_trigger_difference difference) {
    const double turns = difference.phase / (2 * CS_PI);
    const double places[] = {(difference.delay / table->window + 1) / 2, turns - floor(turns),
                             atan(difference.amplitude_ratio) / (CS_PI / 2)};
    const int sizes[] = {CS_DELAY_BINS, CS_PHASE_BINS, CS_RATIO_BINS};
    int bin = 0;
    for (int i = 0; i < CS_COUNT_OF(sizes); i++)
        bin = bin * sizes[i] + (int)fmin(fmax(places[i] * sizes[i], 0), sizes[i] - 1);
    return bin;
}

static double complex amplitude_in(cs_response response, double complex twist, double tilt) {
    const double complex pattern = (response.plus + I * response.cross) * twist;
    return creal(pattern) * (1 + tilt * tilt) / 2 - I * cimag(pattern) * tilt;
}

void cs_consistency_tabulate(const cs_detector *first, const cs_detector *second, double window,
                             cs_consistency *table) {
    *table = (cs_consistency){.window = window};
    float *bins = table->log_odds;
    cs_random random = cs_random_stream(0, 0);
    double total = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        const cs_sky_position sky = {2 * CS_PI * cs_random_uniform(&random),
                                     asin((2 * i + 1.0) / DIRECTIONS - 1), 0};
        const cs_response responses[] = {cs_detector_response(first, sky, 1e9),
                                         cs_detector_response(second, sky, 1e9)};
        for (int j = 0; j < ORIENTATIONS; j++) {
            const double complex twist = cexp(2 * CS_PI * I * cs_random_uniform(&random));
            const double tilt = 2 * cs_random_uniform(&random) - 1;
            const double complex a = amplitude_in(responses[0], twist, tilt),
                                 b = amplitude_in(responses[1], twist, tilt);
            double errors[4];
            cs_random_normals(&random, errors);
            cs_random_normals(&random, errors + 2);
            const double late = delay_error * errors[0];
            const cs_trigger_difference seen = {
                responses[0].delay - responses[1].delay + late,
                carg(a * conj(b)) + 2 * CS_PI * mean_frequency * late + phase_error * errors[1],
                cabs(a) / cabs(b) * exp(ratio_error * errors[2])};
            const double volume = pow(hypot(cabs(a), cabs(b)), 3);
            total += volume;
            if (fabs(seen.delay) <= window)
                bins[bin_of(table, seen)] += (float)volume;
        }
    }
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = (float)log(stray_share + bins[bin] * BINS / total);
}

float cs_consistency_log_odds(const cs_consistency *table, cs_trigger_difference difference) {
    return table->log_odds[bin_of(table, difference)];
}
