/* Hides one chirp in noise, and finds it among a bank of them.
 *
 *     cc find_chirp.c $(pkg-config --cflags --libs chirpsieve) -lm && ./a.out */
#include <chirpsieve.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 4096, SEGMENTS = 16, TEMPLATES = 32, LOW_BIN = 60, HIGH_BIN = 1600 };
enum { HIDDEN_SEGMENT = 5, HIDDEN_TEMPLATE = 20, HIDDEN_LAG = 1234, HIDDEN_SNR = 12 };

static const double pi = 3.14159265358979323846;
static _Alignas(8) float complex templates[TEMPLATES][LENGTH], data[SEGMENTS][LENGTH];

/* Power that falls as f^(-7/3), with unit norm. */
static void make_chirp(float complex *spectrum, double sweep) {
    double power = 0;
    for (int bin = LOW_BIN; bin < HIGH_BIN; bin++)
        power += pow(bin, -7.0 / 3);
    for (int bin = LOW_BIN; bin < HIGH_BIN; bin++)
        spectrum[bin] = sqrt(pow(bin, -7.0 / 3) / power) * cexp(I * sweep * pow(bin, -5.0 / 3));
}

/* Unit variance in each of the two parts. */
static double complex draw_noise(void) {
    const double size = sqrt(-2 * log((rand() + 1.0) / (RAND_MAX + 1.0)));
    return size * cexp(2 * pi * I * rand() / RAND_MAX);
}

int main(void) {
    for (int index = 0; index < TEMPLATES; index++)
        make_chirp(templates[index], 3e5 * (index + 1));
    for (int segment = 0; segment < SEGMENTS; segment++)
        for (int bin = 0; bin < LENGTH; bin++)
            data[segment][bin] = draw_noise();
    for (int bin = 0; bin < LENGTH; bin++)
        data[HIDDEN_SEGMENT][bin] += HIDDEN_SNR * templates[HIDDEN_TEMPLATE][bin] *
                                     cexp(-2 * pi * I * bin * HIDDEN_LAG / LENGTH);

    chirpsieve_options options = chirpsieve_defaults(LENGTH);
    options.snr_threshold = 8;
    chirpsieve_plan *plan;
    const chirpsieve_peak *peaks;
    int64_t count = 0;
    chirpsieve_status status =
        chirpsieve_plan_create(&options, templates, TEMPLATES, CHIRPSIEVE_HOST_MEMORY, &plan);
    if (status == CHIRPSIEVE_OK)
        status =
            chirpsieve_execute_peaks(plan, data, SEGMENTS, CHIRPSIEVE_HOST_MEMORY, &peaks, &count);
    if (status != CHIRPSIEVE_OK)
        fprintf(stderr, "%s\n", chirpsieve_error_message());

    printf("hidden: segment %d, template %d, lag %d, SNR %d\n", HIDDEN_SEGMENT, HIDDEN_TEMPLATE,
           HIDDEN_LAG, HIDDEN_SNR);
    for (int64_t index = 0; index < count; index++)
        printf("found:  segment %d, template %d, lag %d, SNR %.1f\n", (int)peaks[index].data_index,
               (int)peaks[index].template_index, (int)peaks[index].lag,
               hypotf(peaks[index].real, peaks[index].imag));
    chirpsieve_plan_destroy(plan);
    return (int)status;
}
