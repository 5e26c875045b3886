/* The options that describe a bank to be placed, under PyCBC's names. */
#ifndef CS_LIB_PLACEMENT_OPTIONS_H
#define CS_LIB_PLACEMENT_OPTIONS_H

#include "lib/options/options.h"
#include "lib/placement/space.h"
#include "lib/strain/options.h"

typedef struct {
    cs_bank_ranges ranges;
    double min_match;
    int64_t max_templates;
    cs_texts approximants; /* as in a search; none: a default that suits the ranges */
    double low_frequency_cutoff, high_frequency_cutoff;
    double max_template_length; /* s; 0: no limit */
    int64_t seed;
} cs_placement_options;

// clang-format off
#define CS_RANGE_OPTION(type, option, member, ...)                                                 \
    {.name = (option), CS_FIELD(type, placement.ranges.member), __VA_ARGS__}
#define CS_MASS_OPTION(type, option, member, phrase)                                               \
    CS_RANGE_OPTION(type, option, member, .value_name = "MSUN", CS_BETWEEN(1e-3, 1e6),             \
                    .help = (phrase))

/* Rows for a table whose settings, of this type, have a cs_placement_options called `placement`. */
#define CS_RANGE_OPTIONS(type)                                                                     \
    CS_MASS_OPTION(type, "min-mass1", min_mass1,                                                   \
                   "the least mass of one body, in the detector's frame"),                         \
    CS_MASS_OPTION(type, "max-mass1", max_mass1, "its greatest mass"),                             \
    CS_MASS_OPTION(type, "min-mass2", min_mass2, "the least mass of the other"),                   \
    CS_MASS_OPTION(type, "max-mass2", max_mass2, "its greatest mass"),                             \
    CS_MASS_OPTION(type, "min-total-mass", min_total_mass, "the least total mass"),                \
    CS_MASS_OPTION(type, "max-total-mass", max_total_mass, "the greatest total mass"),             \
    CS_MASS_OPTION(type, "min-chirp-mass", min_chirp_mass, "the least chirp mass"),                \
    CS_MASS_OPTION(type, "max-chirp-mass", max_chirp_mass, "the greatest chirp mass"),             \
    CS_RANGE_OPTION(type, "max-mass-ratio", max_mass_ratio, .value_name = "Q",                     \
                    CS_AT_LEAST(1), .help = "of the heavier body to the lighter"),                 \
    CS_RANGE_OPTION(type, "max-ns-spin-mag", max_ns_spin_mag, .value_name = "CHI",                 \
                    .preset = "0", CS_BETWEEN(0, 1), .help = "a neutron star's aligned spin"),     \
    CS_RANGE_OPTION(type, "max-bh-spin-mag", max_bh_spin_mag, .value_name = "CHI",                 \
                    .preset = "0", CS_BETWEEN(0, 1), .help = "a black hole's aligned spin"),       \
    CS_RANGE_OPTION(type, "ns-bh-boundary-mass", ns_bh_boundary_mass,                              \
                    .value_name = "MSUN", .preset = "3", CS_AT_LEAST(0),                           \
                    .help = "lighter bodies are neutron stars"),                                   \
    CS_RANGE_OPTION(type, "max-eccentricity", max_eccentricity, .value_name = "E",                 \
                    .preset = "0", CS_BETWEEN(0, 0.5),                                             \
                    .help = "at the frequency at which a template starts"),                        \
    {.name = "min-match", .alias = "minimal-match", CS_FIELD(type, placement.min_match),           \
     .value_name = "M", .preset = "0.97", CS_BETWEEN(0.8, 0.999),                                  \
     .help = "the fitting factor that 98% of signals are to reach"}

#define CS_BANK_LIMIT_OPTION(type)                                                                 \
    {.name = "max-templates", CS_FIELD(type, placement.max_templates), .preset = "20000000",       \
     .flags = CS_INCIDENTAL, CS_BETWEEN(1, 1e8),                                                   \
     .help = "refuse at once a bank that would be larger"}
// clang-format on

static inline cs_extent cs_placement_band(const cs_placement_options *options) {
    return (cs_extent){options->low_frequency_cutoff, options->high_frequency_cutoff};
}

static inline bool cs_bank_ranges_given(const cs_bank_ranges *ranges) {
    return ranges->min_mass1 > 0 || ranges->max_mass1 > 0 || ranges->min_mass2 > 0 ||
           ranges->max_mass2 > 0;
}

/* What `bank place` and `bank verify` share. */
typedef struct {
    cs_placement_options placement;
    cs_psd_source psd;
    cs_texts strain_files, channel_names;
} cs_bank_command_options;

extern const cs_option_table cs_bank_option_table;

typedef struct {
    cs_bank_command_options bank;
    const char *output;
} cs_place_options;

extern const cs_option_table cs_place_option_table;

enum { CS_MOST_FITTED_SIGNALS = 10000000 };

typedef struct {
    cs_bank_command_options bank; /* its approximants, if any, are for the templates */
    bool enable_bank_start_frequency;
    int signal_count;
    cs_texts signal_approximants; /* none: as for the templates */
    const char *bank_file, *injection_file, *output, *csv, *report;
} cs_verify_options;

extern const cs_option_table cs_verify_option_table;

#endif
