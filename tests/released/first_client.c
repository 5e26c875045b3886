/* A program written for version 0.1.0, which uses each of its functions and options. It is built
 * twice: with that version's header, to hold the binary interface, and with today's. */
#include <chirpsieve.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 1024, BAND = 256, TEMPLATES = 2, ROWS = 3, ROW = 2, TEMPLATE = 1, LAG = 700 };

/* The library fills in a caller's structs, so they cannot grow. */
_Static_assert(sizeof(chirpsieve_options) == 88 && sizeof(chirpsieve_peak) == 32, "released sizes");

static const double pi = 3.14159265358979323846, amplitude = 40, sigma = 2;
static _Alignas(8) float complex templates[TEMPLATES][LENGTH], data[ROWS][LENGTH],
    series[ROWS][TEMPLATES][LENGTH];

#define check(condition) ((condition) ? (void)0 : fail(#condition))

static _Noreturn void fail(const char *condition) {
    fprintf(stderr, "false: %s\nlast message: %s\n", condition, chirpsieve_error_message());
    exit(EXIT_FAILURE);
}

/* The templates' bands are apart, so only one of them sees the signal. */
static void make_spectra(void) {
    for (int index = 0; index < TEMPLATES; index++)
        for (int bin = index * BAND; bin < (index + 1) * BAND; bin++)
            templates[index][bin] = cexp(I * 0.01 * bin * bin) / sqrt(BAND);
    for (int bin = 0; bin < LENGTH; bin++)
        data[ROW][bin] =
            I * amplitude * templates[TEMPLATE][bin] * cexp(-2 * pi * I * bin * LAG / LENGTH);
}

static void check_defaults(void) {
    const chirpsieve_options o = chirpsieve_defaults(LENGTH);
    check(o.mode == CHIRPSIEVE_HIERARCHICAL && o.length == LENGTH && o.noise_sigma == 1);
    check(o.snr_threshold == 5.5 && o.false_dismissal == 1e-3);
    check(o.lag_begin == 0 && o.lag_end == 0 && o.bin_size == 0);
    check(o.device == CHIRPSIEVE_DEVICE_AUTO && o.gpu_index == 0 && o.threads == 0);
    check(o.memory_limit == 0);
}

static chirpsieve_options options_for(chirpsieve_mode mode) {
    return (chirpsieve_options){.mode = mode,
                                .length = LENGTH,
                                .noise_sigma = sigma,
                                .snr_threshold = 0.9 * amplitude / sigma,
                                .false_dismissal = 1e-2,
                                .device = CHIRPSIEVE_DEVICE_CPU,
                                .threads = 1,
                                .memory_limit = 1 << 28};
}

static void check_peaks(chirpsieve_mode mode, int64_t lag_end, int64_t expected) {
    chirpsieve_options options = options_for(mode);
    options.lag_begin = 100;
    options.lag_end = lag_end;
    options.bin_size = 250;
    chirpsieve_plan *plan;
    const chirpsieve_peak *peaks;
    int64_t count;
    check(chirpsieve_plan_create(&options, templates, TEMPLATES, CHIRPSIEVE_HOST_MEMORY, &plan) ==
          CHIRPSIEVE_OK);
    check(chirpsieve_execute_peaks(plan, data, ROWS, CHIRPSIEVE_DEVICE_MEMORY, &peaks, &count) ==
          CHIRPSIEVE_OK);
    check(count == expected);
    for (const chirpsieve_peak *peak = peaks; peak < peaks + count; peak++) {
        check(peak->data_index == ROW && peak->template_index == TEMPLATE && peak->lag == LAG);
        check(fabsf(peak->real) < 1e-3 && fabs(peak->imag - amplitude) < 1e-3);
    }
    chirpsieve_plan_destroy(plan);
}

static void check_series(void) {
    const chirpsieve_options options = options_for(CHIRPSIEVE_FULL);
    chirpsieve_plan *plan;
    check(chirpsieve_plan_create(&options, templates, TEMPLATES, CHIRPSIEVE_HOST_MEMORY, &plan) ==
          CHIRPSIEVE_OK);
    check(chirpsieve_execute_series(plan, data, ROWS, CHIRPSIEVE_HOST_MEMORY, series,
                                    CHIRPSIEVE_HOST_MEMORY) == CHIRPSIEVE_OK);
    check(cabs(series[ROW][TEMPLATE][LAG] - I * amplitude) < 1e-3);
    chirpsieve_plan_destroy(plan);
}

static void check_refusal(void) {
    const chirpsieve_options options = chirpsieve_defaults(1000);
    chirpsieve_plan *plan;
    check(chirpsieve_plan_create(&options, templates, TEMPLATES, CHIRPSIEVE_HOST_MEMORY, &plan) ==
          CHIRPSIEVE_BAD_INPUT);
    check(plan == NULL && strstr(chirpsieve_error_message(), "1000"));
    chirpsieve_plan_destroy(plan);
}

int main(void) {
    make_spectra();
    check_defaults();
    check_peaks(CHIRPSIEVE_PEAK, 900, 1);
    check_peaks(CHIRPSIEVE_PEAK, 600, 0);
    check_peaks(CHIRPSIEVE_HIERARCHICAL, 900, 1);
    check_series();
    check_refusal();
    return EXIT_SUCCESS;
}
