/* chirpsieve simulate: noise, signals and glitches, as strain files. */
#include <string.h>

#include "app/command.h"
#include "app/simulate/options.h"
#include "base/log.h"
#include "io/gwosc_writer.h"
#include "io/injection/csv.h"
#include "io/injection/file.h"
#include "lib/simulate/noise.h"

enum { MAX_DETECTORS = 6, PIECE_SAMPLES = 1 << 23 };

typedef cs_simulate_settings settings;

typedef struct {
    const settings *given;
    int threads;
    cs_pool pool;
    const cs_detector *network[MAX_DETECTORS];
    int network_size;
    cs_noise_curve curve;
    cs_noise noise;
    cs_snr_meter meter;
    cs_injections injections, campaign; /* in the strain, and left out of it */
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
    CS_TRY(cs_noise_curve_load(&job->pool, &given->psd, &job->curve));
    CS_TRY(cs_noise_make(&job->pool, &job->curve, given->low_frequency, given->sample_rate,
                         given->seed, &job->noise));
    return cs_snr_meter_make(&job->pool, &job->curve, given->low_frequency, given->sample_rate,
                             &job->meter);
}

static unsigned chosen_kinds(cs_texts names) {
    unsigned kinds = 0;
    for (int i = 0; i < names.count; i++) {
        const char *all = CS_GLITCH_KINDS, *found = strstr(all, names.items[i]);
        int position = 0;
        for (; all < found; all++)
            position += *all == '|';
        kinds |= 1U << position;
    }
    return kinds ? kinds : ~0U;
}

static cs_status draw_injections(simulation *job) {
    const settings *given = job->given;
    cs_draw_times times = {given->start, given->start + given->duration, given->signal_interval,
                           given->seed};
    if (given->signal_interval > 0)
        CS_TRY(cs_draw_signals(&job->pool, &given->population, times,
                               given->campaign_file ? &job->campaign : &job->injections));
    times.interval = given->glitch_interval;
    for (int i = 0; i < job->network_size; i++) {
        const cs_injection alike = {.detector = job->network[i],
                                    .glitch = {.frequency = given->glitch_frequency,
                                               .sigma = given->glitch_sigma_ms / 1000},
                                    .snr = given->glitch_snr};
        const cs_glitch_population varied = {job->network[i],
                                             chosen_kinds(given->glitch_kinds),
                                             given->glitch_snrs,
                                             {given->low_frequency, given->sample_rate / 2.0}};
        if (given->glitch_snr > 0)
            CS_TRY(cs_draw_like_glitches(&job->pool, alike, times, &job->injections));
        if (given->varied_glitches)
            CS_TRY(cs_draw_varied_glitches(&job->pool, &varied, times, &job->injections));
    }
    return CS_OK;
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
    CS_TRY(draw_injections(job));
    return cs_injections_scale(job->injections, job->network, job->network_size, &job->meter,
                               job->threads);
}

static cs_status check_outputs(const simulation *job) {
    const settings *given = job->given;
    const char *inputs[] = {given->injection_file, given->psd.psd_file, given->psd.asd_file};
    if (given->output_dir)
        CS_TRY(cs_gwosc_make_folder(given->output_dir, (double)given->duration *
                                                           given->sample_rate * job->network_size));
    return cs_output_check((const char *[]){given->csv, given->campaign_file}, 2, inputs,
                           CS_COUNT_OF(inputs));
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

static cs_status write_list(simulation *job, const char *path, cs_injections list) {
    double *snrs = NULL;
    CS_TRY(CS_HOST_ARRAY(&job->pool, snrs, list.count * job->network_size));
    CS_TRY(cs_injections_measure(list, job->network, job->network_size, &job->meter, job->threads,
                                 snrs));
    return cs_injections_write(path, list, job->network, job->network_size, snrs);
}

static cs_status simulate(simulation *job) {
    const settings *given = job->given;
    CS_TRY(choose_network(job));
    CS_TRY(prepare_noise(job));
    CS_TRY(prepare_injections(job));
    CS_TRY(check_outputs(job));
    for (int i = 0; i < job->network_size && given->output_dir; i++)
        for (int64_t done = 0; done < given->duration; done += given->file_length)
            CS_TRY(write_file(job, job->network[i], given->start + done,
                              CS_MIN(given->file_length, given->duration - done)));
    if (given->csv)
        CS_TRY(write_list(job, given->csv, job->injections));
    if (given->campaign_file)
        CS_TRY(write_list(job, given->campaign_file, job->campaign));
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
    .options = {.base = &cs_simulate_options},
    .run = run};
