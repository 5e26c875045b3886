/* The options of chirpsieve simulate. */
#ifndef CS_APP_SIMULATE_OPTIONS_H
#define CS_APP_SIMULATE_OPTIONS_H

#include "io/psd_file.h"
#include "lib/options/table.h"
#include "lib/simulate/population.h"

typedef struct {
    const char *output_dir, *csv;
    cs_texts detectors;
    int64_t start, duration;
    int file_length, sample_rate;
    cs_psd_source psd;
    double low_frequency;
    int64_t seed;
    bool no_noise, quiet;
    const char *injection_file;
    double glitch_snr, glitch_interval, glitch_frequency, glitch_sigma_ms;
    bool varied_glitches;
    cs_texts glitch_kinds;
    cs_draw_range glitch_snrs;
    double signal_interval; /* 0: none are drawn */
    cs_signal_population population;
    const char *campaign_file;
} cs_simulate_settings;

extern const cs_option_table cs_simulate_options;

#endif
