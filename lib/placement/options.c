#include "lib/placement/options.h"

#define FIELD(member) CS_FIELD(cs_bank_command_options, member)
#define VERIFY(member) CS_FIELD(cs_verify_options, member)
#define FILE_NAME .value_name = "FILE", .flags = CS_PATH

// clang-format off
static const cs_option shared_rows[] = {
    {.heading = "Ranges"},
    CS_RANGE_OPTIONS(cs_bank_command_options),

    {.heading = "Waveforms"},
    {.name = "approximant", FIELD(placement.approximants), .value_name = "MODEL[:CONDITION]",
     .help = "as in search; by default SPAtmplt below 4 solar masses and IMRPhenomD above, or "
             "TaylorF2Ecc with an eccentricity"},
    {.name = "low-frequency-cutoff", .alias = "f-low", FIELD(placement.low_frequency_cutoff),
     .value_name = "HZ", .preset = "20", CS_BETWEEN(1, 4096), .help = "where matches start"},
    {.name = "high-frequency-cutoff", .alias = "f-upper", FIELD(placement.high_frequency_cutoff),
     .value_name = "HZ", .preset = "1024", CS_BETWEEN(16, 8192),
     .help = "where they end: half the search's sample rate"},
    {.name = "max-template-length", FIELD(placement.max_template_length), .value_name = "S",
     CS_AT_LEAST(0.1), .help = "start longer waveforms at a higher frequency"},
    {.name = "seed", FIELD(placement.seed), .preset = "0", CS_AT_LEAST(0),
     .help = "the same seed gives the same result"},

    {.heading = "Noise"},
    {.name = "psd-file", FIELD(psd.psd_file), FILE_NAME, .help = "a table of frequency and PSD"},
    {.name = "asd-file", FIELD(psd.asd_file), FILE_NAME, .help = "a table of frequency and ASD"},
    {.name = "psd-model", FIELD(psd.psd_model), .value_name = "NAME",
     .help = "a design curve, by LALSimulation's name"},
    {.name = "strain-files", .alias = "frame-files", FIELD(strain_files), FILE_NAME,
     .help = "measure it in this strain; several detectors give their harmonic mean"},
    {.name = "channel-name", FIELD(channel_names), .value_name = "IFO:NAME",
     .help = "for frames that hold several channels"}};

static const cs_option place_rows[] = {
    {.heading = "Output"},
    {.name = "output", .alias = "output-file", CS_FIELD(cs_place_options, output),
     .value_name = "FILE", .flags = CS_PATH | CS_REQUIRED, .help = "the bank, in PyCBC's HDF5 layout"},
    CS_BANK_LIMIT_OPTION(cs_bank_command_options)};

static const cs_option verify_rows[] = {
    {.heading = "Bank and signals"},
    {.name = "bank-file", VERIFY(bank_file), .value_name = "FILE", .flags = CS_PATH | CS_REQUIRED,
     .help = "any bank that search takes"},
    {.name = "enable-bank-start-frequency", VERIFY(enable_bank_start_frequency),
     .help = "start each template at the bank's f_lower; the default for an HDF5 bank with one"},
    {.name = "signals", VERIFY(signal_count), .preset = "10000",
     CS_BETWEEN(1, CS_MOST_FITTED_SIGNALS), .help = "how many to draw from the ranges"},
    {.name = "signal-approximant", VERIFY(signal_approximants), .value_name = "MODEL[:CONDITION]",
     .help = "their model, if it is not that of the templates"},
    {.name = "injection-file", VERIFY(injection_file), FILE_NAME, .help = "these signals instead"},
    {.heading = "Output"},
    {.name = "output", VERIFY(output), FILE_NAME,
     .help = "each signal's fitting factor and best template, as HDF5"},
    {.name = "csv", VERIFY(csv), FILE_NAME, .help = "the same as CSV"},
    {.name = "report", VERIFY(report), FILE_NAME, .help = "an HTML page; needs --output"}};
// clang-format on

static cs_status check_noise(const cs_options *options, cs_pool *pool, void *settings) {
    (void)options, (void)pool;
    const cs_bank_command_options *given = settings;
    const int count = !!given->psd.psd_file + !!given->psd.asd_file + !!given->psd.psd_model +
                      (given->strain_files.count > 0);
    return count > 1 ? cs_fail(CS_BAD_INPUT, "give only one of --psd-file, --asd-file, --psd-model "
                                             "and --strain-files")
                     : CS_OK;
}

const cs_option_table cs_bank_option_table = {CS_OPTION_TABLE(shared_rows, cs_bank_command_options),
                                              .finish = check_noise, .config_argument = true};

const cs_option_table cs_place_option_table = {.base = &cs_bank_option_table,
                                               CS_OPTION_TABLE(place_rows, cs_place_options),
                                               .config_argument = true};

const cs_option_table cs_verify_option_table = {.base = &cs_bank_option_table,
                                                CS_OPTION_TABLE(verify_rows, cs_verify_options)};
