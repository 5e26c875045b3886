#include "app/simulate/options.h"

enum { YEAR = 366 * 86400 };

#define FIELD(member) CS_FIELD(cs_simulate_settings, member)
#define DRAWN(member) FIELD(population.member)
#define MASS .value_name = "MSUN", CS_BETWEEN(0.01, 1e5)
#define DISTANCE .value_name = "MPC", CS_BETWEEN(1e-3, 1e7)
// clang-format off
static const cs_option options[] = {
    {.name = "output-dir", FIELD(output_dir), .value_name = "FOLDER", .flags = CS_PATH,
     .help = "where the strain files go; required, unless only --campaign-file is wanted"},
    {.name = "detectors", FIELD(detectors), .value_name = "NAME", .preset = "H1",
     .help = "any of H1, L1, V1, K1, I1 and G1"},
    {.name = "gps-start-time", FIELD(start), .value_name = "GPS", .preset = "1000000000",
     CS_BETWEEN(0, 4e9), .help = "the first second"},
    {.name = "duration", FIELD(duration), .value_name = "S", .flags = CS_REQUIRED,
     CS_BETWEEN(1, YEAR), .help = "seconds of strain for each detector"},
    {.name = "file-length", FIELD(file_length), .value_name = "S", .preset = "4096",
     CS_BETWEEN(1, 1 << 20), .help = "seconds in each file"},
    {.name = "sample-rate", FIELD(sample_rate), .value_name = "HZ", .preset = "4096",
     .choices = "256|512|1024|2048|4096|8192|16384", .help = "samples a second"},
    {.name = "quiet", FIELD(quiet), .help = "do not print the files' names"},
    {.heading = "Noise"},
    {.name = "psd-model", FIELD(psd.psd_model), .value_name = "NAME",
     .help = "a design curve; without this or a file, aLIGOZeroDetHighPower"},
    {.name = "psd-file", FIELD(psd.psd_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "a table of frequency and PSD"},
    {.name = "asd-file", FIELD(psd.asd_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "a table of frequency and ASD"},
    {.name = "low-frequency-cutoff", FIELD(low_frequency), .value_name = "HZ", .preset = "10",
     CS_BETWEEN(1, 8192), .help = "the noise has no power below this"},
    {.name = "seed", FIELD(seed), .preset = "0", CS_AT_LEAST(0),
     .help = "the same seed gives the same noise at the same GPS time"},
    {.name = "no-noise", FIELD(no_noise),
     .help = "write signals and glitches alone; the curve still sets their SNR"},
    {.heading = "Signals and glitches"},
    {.name = "injection-file", FIELD(injection_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "a CSV table, or PyCBC's HDF5"},
    {.name = "csv", FIELD(csv), .value_name = "FILE", .flags = CS_PATH,
     .help = "list what was put in, with its time and SNR in each detector"},
    {.name = "varied-glitches", FIELD(varied_glitches),
     .help = "add glitches of many kinds, frequencies, lengths and SNRs"},
    {.name = "glitch-kinds", FIELD(glitch_kinds), .value_name = "KIND", .flags = CS_COMMAS,
     .choices = CS_GLITCH_KINDS, .help = "only these kinds, of " CS_GLITCH_KINDS},
    {.name = "min-glitch-snr", FIELD(glitch_snrs.least), .value_name = "SNR", .preset = "6",
     CS_BETWEEN(0.1, 1e9), .help = "their least SNR; a share 1 / x of them is x times as loud"},
    {.name = "max-glitch-snr", FIELD(glitch_snrs.most), .value_name = "SNR", .preset = "3000",
     CS_BETWEEN(0.1, 1e9), .help = "their greatest"},
    {.name = "glitch-snr", FIELD(glitch_snr), .value_name = "SNR", CS_BETWEEN(0, 1e9),
     .help = "add sine-Gaussian glitches that are all alike, of this SNR"},
    {.name = "glitch-frequency", FIELD(glitch_frequency), .value_name = "HZ", .preset = "100",
     CS_BETWEEN(1, 8192), .help = "their central frequency"},
    {.name = "glitch-sigma-ms", FIELD(glitch_sigma_ms), .value_name = "MS", .preset = "8",
     CS_BETWEEN(0.01, 1000), .help = "the standard deviation of their envelope"},
    {.name = "glitch-interval", FIELD(glitch_interval), .value_name = "S", .preset = "30",
     CS_BETWEEN(1, YEAR), .help = "the mean time between glitches of either sort, in each detector"},
    {.heading = "A population of signals"},
    {.name = "signal-interval", FIELD(signal_interval), .value_name = "S", CS_BETWEEN(1, YEAR),
     .help = "draw signals from the ranges below, this far apart on average"},
    {.name = "campaign-file", FIELD(campaign_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "list them here, for --injection-file of detect, and leave them out of the strain"},
    {.name = "approximant", DRAWN(approximant), .value_name = "NAME", .preset = "IMRPhenomD",
     .help = "their model: built in, or any of LALSimulation's"},
    {.name = "signal-f-lower", DRAWN(f_lower), .value_name = "HZ", .preset = "20",
     CS_BETWEEN(1, 4096), .help = "where they start"},
    {.name = "min-mass1", DRAWN(mass1.least), MASS, .help = "the heavier body's least mass"},
    {.name = "max-mass1", DRAWN(mass1.most), MASS, .help = "its greatest"},
    {.name = "min-mass2", DRAWN(mass2.least), MASS, .help = "the lighter body's; or as mass1"},
    {.name = "max-mass2", DRAWN(mass2.most), MASS, .help = "its greatest; or as mass1"},
    {.name = "max-total-mass", DRAWN(max_total_mass), MASS, .help = "a limit on their sum"},
    {.name = "max-mass-ratio", DRAWN(max_mass_ratio), .value_name = "Q", CS_ABOVE(1),
     .help = "a limit on mass1 / mass2"},
    {.name = "mass-distribution", DRAWN(mass_law), .choices = CS_MASS_LAWS, .preset = "uniform",
     .help = "uniform in each mass, or in its logarithm"},
    {.name = "max-ns-spin-mag", DRAWN(max_ns_spin), .preset = "0", CS_BETWEEN(0, 1),
     .help = "a neutron star's greatest spin; sizes are uniform"},
    {.name = "max-bh-spin-mag", DRAWN(max_bh_spin), .preset = "0", CS_BETWEEN(0, 1),
     .help = "a black hole's"},
    {.name = "ns-bh-boundary-mass", DRAWN(ns_bh_boundary_mass), MASS, .preset = "3",
     .help = "lighter bodies are neutron stars"},
    {.name = "spin-distribution", DRAWN(spin_law), .choices = CS_SPIN_LAWS, .preset = "aligned",
     .help = "along the orbit's axis, or in any direction"},
    {.name = "min-distance", DRAWN(distance.least), DISTANCE,
     .help = "the least luminosity distance; or a twentieth of the greatest"},
    {.name = "max-distance", DRAWN(distance.most), DISTANCE, .help = "the greatest"},
    {.name = "min-chirp-distance", DRAWN(chirp_distance.least), DISTANCE,
     .help = "instead: the distance of two 1.4 solar-mass stars whose inspiral is as loud"},
    {.name = "max-chirp-distance", DRAWN(chirp_distance.most), DISTANCE, .help = "the greatest"},
    {.name = "distance-distribution", DRAWN(distance_law), .choices = CS_DISTANCE_LAWS,
     .preset = "uniform", .help = "uniform in volume, in distance, or in its logarithm"}};
// clang-format on

static cs_status check_order(const char *name, cs_draw_range range) {
    if (range.least <= range.most)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "--min-%s %g is above --max-%s %g", name, range.least, name,
                   range.most);
}

static cs_status finish_population(cs_signal_population *drawn) {
    if (drawn->mass1.least == 0 || drawn->mass1.most == 0 ||
        (drawn->distance.most == 0 && drawn->chirp_distance.most == 0))
        return cs_fail(CS_BAD_INPUT, "--signal-interval needs --min-mass1, --max-mass1, and "
                                     "--max-distance or --max-chirp-distance");
    const bool by_chirp = drawn->chirp_distance.least + drawn->chirp_distance.most > 0;
    if (by_chirp && drawn->distance.least + drawn->distance.most > 0)
        return cs_fail(CS_BAD_INPUT, "give a range of distance or of chirp distance, not both");
    cs_draw_range *distance = by_chirp ? &drawn->chirp_distance : &drawn->distance;
    if (distance->least == 0)
        distance->least = distance->most / 20;
    if (drawn->mass2.least == 0)
        drawn->mass2.least = drawn->mass1.least;
    if (drawn->mass2.most == 0)
        drawn->mass2.most = drawn->mass1.most;
    CS_TRY(check_order("mass1", drawn->mass1));
    CS_TRY(check_order("mass2", drawn->mass2));
    return check_order(by_chirp ? "chirp-distance" : "distance", *distance);
}

static cs_status finish(const cs_options *resolved, cs_pool *pool, void *settings) {
    (void)resolved, (void)pool;
    cs_simulate_settings *given = settings;
    cs_psd_source *psd = &given->psd;
    if (!given->output_dir && !given->campaign_file)
        return cs_fail(CS_BAD_INPUT, "--output-dir is required");
    if (!!psd->psd_model + !!psd->psd_file + !!psd->asd_file > 1)
        return cs_fail(CS_BAD_INPUT, "give only one of --psd-model, --psd-file and --asd-file");
    if (!cs_psd_source_given(psd))
        psd->psd_model = "aLIGOZeroDetHighPower";
    given->varied_glitches |= given->glitch_kinds.count > 0;
    CS_TRY(check_order("glitch-snr", given->glitch_snrs));
    if (given->signal_interval > 0)
        return finish_population(&given->population);
    if (given->campaign_file || given->population.mass1.most > 0)
        return cs_fail(CS_BAD_INPUT, "to draw signals, say how often with --signal-interval");
    return CS_OK;
}

const cs_option_table cs_simulate_options = {CS_OPTION_TABLE(options, cs_simulate_settings),
                                             .finish = finish};
