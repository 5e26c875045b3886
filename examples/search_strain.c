/* Hides an inspiral in white noise, and searches for it with a small bank.
 *
 *     cc search_strain.c $(pkg-config --cflags --libs chirpsieve) -lm && ./a.out */
#include <chirpsieve.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 1024, SECONDS = 128, START = 1000000000, MERGER = 70, TEMPLATES = 101 };

static const double pi = 3.14159265358979323846, solar_seconds = 4.925491e-6, hidden_mass = 5;
static double strain[SECONDS * RATE];

static const char *const options[][2] = {{"sample-rate", "1024"},
                                         {"strain-high-pass", "15"},
                                         {"low-frequency-cutoff", "30"},
                                         {"segment-length", "32"},
                                         {"segment-start-pad", "12"},
                                         {"segment-end-pad", "4"},
                                         {"psd-segment-length", "4"},
                                         {"psd-segment-stride", "2"},
                                         {"psd-inverse-length", "4"},
                                         {"approximant", "TaylorF2"},
                                         {"order", "0"},
                                         {"snr-threshold", "7"},
                                         {"cluster-window", "1"},
                                         {"chisq-bins", "8"}};

/* A Newtonian chirp of two equal masses, so many seconds before they merge. */
static double chirp(double before) {
    const double chirp_mass = hidden_mass * pow(2, -0.2) * solar_seconds;
    return before > 0.003
               ? 0.3 * pow(before, -0.25) * cos(2 * pow(before / (5 * chirp_mass), 0.625))
               : 0;
}

static void make_strain(void) {
    for (int i = 0; i < SECONDS * RATE; i++) {
        const double size = sqrt(-2 * log((rand() + 1.0) / (RAND_MAX + 1.0)));
        const double noise = size * cos(2 * pi * rand() / RAND_MAX);
        strain[i] = 1e-21 * (noise + chirp(MERGER - (double)i / RATE));
    }
}

static void print_line(void *stream, const char *line) {
    fprintf(stream, "%s\n", line);
}

static void check(chirpsieve_status status) {
    if (status != CHIRPSIEVE_OK) {
        fprintf(stderr, "%s\n", chirpsieve_error_message());
        exit(status);
    }
}

int main(void) {
    make_strain();
    chirpsieve_job *job = chirpsieve_job_create();
    check(chirpsieve_job_add_strain(job, "H1", START, RATE, CHIRPSIEVE_FLOAT64, strain,
                                    SECONDS * RATE));
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++)
        check(chirpsieve_job_set(job, options[i][0], options[i][1]));
    chirpsieve_job_on_log(job, print_line, stderr);

    double masses[TEMPLATES];
    for (int i = 0; i < TEMPLATES; i++)
        masses[i] = 4.5 + 0.01 * i;
    chirpsieve_table *bank = chirpsieve_table_create(), *triggers;
    check(chirpsieve_table_add(bank, "mass1", CHIRPSIEVE_FLOAT64, masses, TEMPLATES));
    check(chirpsieve_table_add(bank, "mass2", CHIRPSIEVE_FLOAT64, masses, TEMPLATES));
    check(chirpsieve_search(job, bank, &triggers));

    int64_t count, loudest = 0;
    const float *snr = chirpsieve_table_column(triggers, "snr", NULL, &count);
    const double *time = chirpsieve_table_column(triggers, "end_time", NULL, NULL);
    const int64_t *row = chirpsieve_table_column(triggers, "template_id", NULL, NULL);
    for (int64_t i = 0; i < count; i++)
        loudest = snr[i] > snr[loudest] ? i : loudest;
    printf("hidden: GPS %.2f, masses %.2f\n", (double)START + MERGER, hidden_mass);
    if (count > 0)
        printf("found:  GPS %.2f, masses %.2f, SNR %.1f\n", time[loudest], masses[row[loudest]],
               snr[loudest]);
    chirpsieve_table_destroy(triggers);
    chirpsieve_table_destroy(bank);
    chirpsieve_job_destroy(job);
    return 0;
}
