/* chirpsieve simulate: noise, signals and glitches, as strain files. */
#include <string.h>

#include "app/command.h"
#include "base/log.h"
#include "io/gwosc_writer.h"
#include "io/injection/file.h"
#include "io/psd_file.h"
#include "lib/simulate/noise.h"

enum { MAX_DETECTORS = 6, PIECE_SAMPLES = 1 << 23, YEAR = 366 * 86400 };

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
} settings;

#define FIELD(member) CS_FIELD(settings, member)
// clang-format off
static const cs_option options[] = {
    {.name = "output-dir", FIELD(output_dir), .value_name = "FOLDER", .flags = CS_REQUIRED | CS_PATH,
     .help = "where the strain files go"},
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
    {.name = "glitch-snr", FIELD(glitch_snr), .value_name = "SNR", CS_BETWEEN(0, 1e9),
     .help = "add sine-Gaussian glitches of this SNR, at different times in each detector"},
    {.name = "glitch-interval", FIELD(glitch_interval), .value_name = "S", .preset = "30",
     CS_BETWEEN(1, YEAR), .help = "the mean time between them"},
    {.name = "glitch-frequency", FIELD(glitch_frequency), .value_name = "HZ", .preset = "100",
     CS_BETWEEN(1, 8192), .help = "their central frequency"},
    {.name = "glitch-sigma-ms", FIELD(glitch_sigma_ms), .value_name = "MS", .preset = "8",
     CS_BETWEEN(0.01, 1000), .help = "the standard deviation of their envelope"},
    {.name = "csv", FIELD(csv), .value_name = "FILE", .flags = CS_PATH,
     .help = "list what was put in, with its time and SNR in each detector"},
    {.name = "quiet", FIELD(quiet), .help = "do not print the files' names"}};
// clang-format on

typedef struct {
    const settings *given;
    int threads;
    cs_pool pool;
    const cs_detector *network[MAX_DETECTORS];
    int network_size;
    cs_noise_curve curve;
    cs_noise noise;
    cs_snr_meter meter;
    cs_injections injections;
    double *piece;
    cs_hdf file;
} simulation;

static cs_status add_detector(simulation *job, const char *name) {
    const cs_detector *detector = NULL;
    CS_TRY(cs_detector_find(name, &detector));
    for (int i = 0; i < job->network_size; i++)
        if (job->network[i] == detector)
            return cs_fail(CS_BAD_INPUT, "--detectors names %s twice", detector->name);
    job->network[job->network_size++] = detector;
    return CS_OK;
}

static cs_status choose_network(simulation *job) {
    for (int i = 0; i < job->given->detectors.count; i++) {
        char names[64], *rest = NULL;
        snprintf(names, sizeof names, "%s", job->given->detectors.items[i]);
        for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
            CS_TRY(add_detector(job, name));
    }
    return job->network_size ? CS_OK : cs_fail(CS_BAD_INPUT, "--detectors names no detector");
}

static cs_status prepare_noise(simulation *job) {
    const settings *given = job->given;
    cs_psd_source source = given->psd;
    if (!!source.psd_model + !!source.psd_file + !!source.asd_file > 1)
        return cs_fail(CS_BAD_INPUT, "give only one of --psd-model, --psd-file and --asd-file");
    if (!cs_psd_source_given(&source))
        source.psd_model = "aLIGOZeroDetHighPower";
    CS_TRY(cs_noise_curve_load(&job->pool, &source, &job->curve));
    CS_TRY(cs_noise_make(&job->pool, &job->curve, given->low_frequency, given->sample_rate,
                         given->seed, &job->noise));
    return cs_snr_meter_make(&job->pool, &job->curve, given->low_frequency, given->sample_rate,
                             &job->meter);
}

static cs_status prepare_injections(simulation *job) {
    const settings *given = job->given;
    const int64_t end = given->start + given->duration;
    if (given->injection_file)
        CS_TRY(cs_injections_read(&job->pool, given->injection_file, &job->injections));
    long long outside = 0;
    for (int64_t i = 0; i < job->injections.count; i++) {
        const double time = job->injections.items[i].time;
        outside += time < (double)given->start || time >= (double)end;
    }
    if (outside > 0)
        cs_warn("%lld of the %lld injections of %s end outside GPS %lld to %lld", outside,
                (long long)job->injections.count, given->injection_file, (long long)given->start,
                (long long)end);
    for (int i = 0; i < job->network_size && given->glitch_snr > 0; i++) {
        const cs_injection glitch = {.detector = job->network[i],
                                     .glitch_frequency = given->glitch_frequency,
                                     .glitch_sigma = given->glitch_sigma_ms / 1000,
                                     .snr = given->glitch_snr};
        CS_TRY(cs_injections_append_glitches(&job->pool, &job->injections, glitch,
                                             given->glitch_interval, given->start, end,
                                             given->seed));
    }
    return cs_injections_scale(job->injections, job->network, job->network_size, &job->meter,
                               job->threads);
}

static cs_status check_outputs(const simulation *job) {
    const settings *given = job->given;
    const char *inputs[] = {given->injection_file, given->psd.psd_file, given->psd.asd_file};
    CS_TRY(cs_gwosc_make_folder(given->output_dir,
                                (double)given->duration * given->sample_rate * job->network_size));
    return cs_output_check(&given->csv, 1, inputs, CS_COUNT_OF(inputs));
}

static cs_status write_file(simulation *job, const cs_detector *detector, int64_t start,
                            int64_t duration) {
    const settings *given = job->given;
    const int32_t rate = given->sample_rate;
    char path[PATH_MAX], description[PATH_MAX];
    snprintf(description, sizeof description,
             "Simulated by chirpsieve: %s %s from %g Hz, seed %lld, %lld injections",
             given->no_noise ? "no noise; SNRs against" : "Gaussian noise coloured by",
             job->curve.name, given->low_frequency, (long long)given->seed,
             (long long)job->injections.count);
    const cs_gwosc_header header = {detector->name, description, start, duration, rate};
    CS_TRY(cs_gwosc_path(given->output_dir, &header, path));
    CS_TRY(cs_gwosc_create(path, &header, &job->file));
    for (int64_t done = 0; done < duration * rate; done += PIECE_SAMPLES) {
        const int64_t count = CS_MIN(PIECE_SAMPLES, duration * rate - done);
        const int64_t second = start + done / rate;
        CS_TRY(CS_GROW_HOST_ARRAY(&job->pool, job->piece, count));
        if (given->no_noise)
            memset(job->piece, 0, count * sizeof *job->piece);
        else
            CS_TRY(cs_noise_fill(&job->noise, detector, second, count, job->threads, job->piece));
        CS_TRY(cs_injections_add(job->injections, detector, second, rate, count, job->threads,
                                 job->piece));
        CS_TRY(cs_gwosc_write(&job->file, done, count, job->piece));
    }
    CS_TRY(cs_hdf_commit(&job->file));
    if (!given->quiet)
        puts(path);
    return CS_OK;
}

static cs_status simulate(simulation *job) {
    const settings *given = job->given;
    CS_TRY(choose_network(job));
    CS_TRY(prepare_noise(job));
    CS_TRY(prepare_injections(job));
    CS_TRY(check_outputs(job));
    for (int i = 0; i < job->network_size; i++)
        for (int64_t done = 0; done < given->duration; done += given->file_length)
            CS_TRY(write_file(job, job->network[i], given->start + done,
                              CS_MIN(given->file_length, given->duration - done)));
    if (given->csv)
        CS_TRY(cs_injections_write(given->csv, job->injections, job->network, job->network_size,
                                   &job->meter));
    return CS_OK;
}

static cs_status run(const cs_invocation *call) {
    cs_device_request request = call->device;
    request.kind = CS_DEVICE_CPU;
    cs_device *cpu = NULL;
    CS_TRY(cs_device_open(&request, &cpu));
    simulation job = {.given = call->settings, .threads = cpu->threads};
    cs_device_close(cpu);
    const cs_status status = simulate(&job);
    cs_hdf_close(&job.file);
    cs_pool_release(&job.pool);
    return status;
}

const cs_command cs_simulate_command = {
    .name = "simulate",
    .summary = "make coloured noise with signals and glitches, as strain files",
    .description = "Writes GWOSC-layout files for each detector, and prints their names. The noise "
                   "is Gaussian, independent between detectors and continuous from file to file. "
                   "It is always made on the CPU.",
    .example = "chirpsieve simulate --output-dir strain --detectors H1 L1 --duration 512 "
               "--injection-file injections.csv",
    .options = {CS_OPTION_TABLE(options, settings)},
    .run = run};
