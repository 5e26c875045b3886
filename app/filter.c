/* chirpsieve filter: the engine alone. Ranks take units of pairs in turn, and rank 0 writes each
 * unit's results in order, so that nothing is held but one unit. */
#include <inttypes.h>

#include "app/command.h"
#include "app/ranks/hardware.h"
#include "app/ranks/messages.h"
#include "app/ranks/queue.h"
#include "app/ranks/sameness.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/filter_file.h"
#include "io/provenance.h"
#include "io/timing.h"

typedef struct {
    const char *input, *output, *csv, *timing_csv;
    chirpsieve_options filter;
} settings;

#define FIELD(member) CS_FIELD(settings, member)

// clang-format off
static const cs_option table[] = {
    {.name = "input", .value_name = "IN.h5", FIELD(input), .flags = CS_POSITIONAL | CS_REQUIRED | CS_PATH,
     .help = "complex64 spectra in FFT order: data (D x n), and templates (T x n) of unit norm"},
    {.name = "output", .value_name = "OUT.h5", FIELD(output), .flags = CS_POSITIONAL | CS_REQUIRED | CS_PATH,
     .help = "series (D x T x n) or peaks/{data,template,lag,value}, with timing and provenance"},
    {.heading = "Filtering"},
    {.name = "mode", FIELD(filter.mode), .choices = "full|peak|hierarchical",
     .preset = "hierarchical",
     .help = "every lag, the loudest lags, or the loudest lags of the pairs that pass a screen"},
    {.name = "snr-threshold", FIELD(filter.snr_threshold), .value_name = "SNR", CS_BETWEEN(0, 1e18),
     .preset = "5.5", .help = "the least |z| / sigma of a peak"},
    {.name = "false-dismissal", FIELD(filter.false_dismissal), .value_name = "P", CS_BETWEEN(0, 0.99),
     .preset = "1e-3", .help = "the share of signals at the threshold that the screen may lose; 0 "
                               "turns it off"},
    {.name = "noise-sigma", FIELD(filter.noise_sigma), .value_name = "SIGMA",
     CS_BETWEEN(1e-30, 1e30), .preset = "1",
     .help = "the standard deviation of the data's noise in each real component"},
    {.name = "lag-begin", FIELD(filter.lag_begin), .value_name = "LAG", CS_AT_LEAST(0),
     .preset = "0", .help = "the first lag in which peaks are sought"},
    {.name = "lag-end", FIELD(filter.lag_end), .value_name = "LAG", CS_AT_LEAST(1),
     .help = "one past the last such lag; by default n"},
    {.name = "bin-size", FIELD(filter.bin_size), .value_name = "LAGS", CS_AT_LEAST(1),
     .help = "report a peak for each so many lags from the first; by default one for each pair"},
    {.heading = "Output"},
    {.name = "csv", FIELD(csv), .flags = CS_PATH, .help = "the results, also as CSV"},
    {.name = "timing-csv", FIELD(timing_csv), .flags = CS_PATH,
     .help = "the per-rank timing table, also as CSV"},
};
// clang-format on

enum { UNIT_BYTES = 256 << 20, MOST_UNIT_PAIRS = 1 << 28 };

typedef struct {
    const cs_invocation *call;
    const settings *settings;
    chirpsieve_options filter; /* as given, with the input's length */
    const cs_ranks *ranks;
    cs_filter_input input;
    cs_filter_output output; /* rank 0's */
    cs_device *device;
    cs_filter_plan *plan;
    cs_stage_clock clock;
    cs_hardware hardware;
    cs_timing timing;
    cs_message message;
    cs_pool pool;
    cs_complex *series;
    int64_t unit_rows, unit_templates, units_a_row, unit_count;
    int64_t peak_count;
} filter_job;

static bool is_full(const filter_job *job) {
    return job->settings->filter.mode == CHIRPSIEVE_FULL;
}

/* A pair's results in noise, generously. */
static double bytes_a_pair(const chirpsieve_options *options) {
    const double length = (double)options->length;
    if (options->mode == CHIRPSIEVE_FULL)
        return length * sizeof(cs_complex);
    const double bins = options->bin_size ? ceil(length / (double)options->bin_size) : 1;
    const double loud_lags = length * exp(-0.5 * options->snr_threshold * options->snr_threshold);
    return fmin(bins, 4 * loud_lags) * sizeof(chirpsieve_peak);
}

/* A unit is some whole data rows or a part of one, so that units in order give sorted results. */
static void plan_units(filter_job *job) {
    const int64_t rows = job->input.data.count, templates = job->input.templates.count;
    if (rows == 0 || templates == 0)
        return;
    const size_t limit = job->call->device.memory_limit;
    const double bytes = limit ? fmin(UNIT_BYTES, (double)limit / 8) : UNIT_BYTES;
    const double fitting = fmin(MOST_UNIT_PAIRS, bytes / fmax(1e-3, bytes_a_pair(&job->filter)));
    const int64_t pairs = CS_MAX(1, (int64_t)fitting), ranks = job->ranks->count;
    job->unit_templates = CS_MIN(pairs, cs_divide_up(templates, cs_divide_up(ranks, rows)));
    job->units_a_row = cs_divide_up(templates, job->unit_templates);
    job->unit_rows =
        job->units_a_row > 1 ? 1 : CS_MIN(pairs / templates, cs_divide_up(rows, ranks));
    job->unit_count = cs_divide_up(rows, job->unit_rows) * job->units_a_row;
}

static cs_pair_block unit_block(const filter_job *job, int64_t unit) {
    const int64_t row = unit / job->units_a_row * job->unit_rows;
    const int64_t templ = unit % job->units_a_row * job->unit_templates;
    return (cs_pair_block){
        {row, CS_MIN(job->unit_rows, job->input.data.count - row)},
        {templ, CS_MIN(job->unit_templates, job->input.templates.count - templ)}};
}

static cs_status store(filter_job *job, int64_t unit, const void *results, size_t bytes) {
    if (is_full(job))
        return cs_filter_output_series(&job->output, unit_block(job, unit), results);
    const int64_t count = (int64_t)(bytes / sizeof(chirpsieve_peak));
    job->peak_count += count;
    return cs_filter_output_peaks(&job->output, results, count);
}

static cs_status compute(filter_job *job, cs_pair_block block, const void **results,
                         size_t *bytes) {
    const cs_spectra *data = &job->input.data.spectra;
    if (is_full(job)) {
        const int64_t values = block.data.count * block.templates.count * job->input.length;
        CS_TRY(CS_GROW_HOST_ARRAY(&job->pool, job->series, values));
        *results = job->series;
        *bytes = values * sizeof(cs_complex);
        return cs_filter_plan_series(job->plan, data, block, job->series, false);
    }
    const chirpsieve_peak *peaks;
    int64_t count;
    CS_TRY(cs_filter_plan_peaks(job->plan, data, block, &peaks, &count));
    *results = peaks;
    *bytes = count * sizeof *peaks;
    return CS_OK;
}

/* Rank 0 then stores the other ranks' units of the same turn. */
static cs_status deliver(filter_job *job, int64_t unit, const void *results, size_t bytes) {
    if (job->ranks->rank > 0)
        return cs_ranks_send(0, results, bytes);
    CS_TRY(store(job, unit, results, bytes));
    for (int rank = 1; rank < job->ranks->count && unit + rank < job->unit_count; rank++) {
        CS_TRY(cs_ranks_receive(rank, &job->message));
        CS_TRY(store(job, unit + rank, job->message.data, job->message.bytes));
    }
    return CS_OK;
}

/* Every rank takes every turn, so that bad input on one ends them all in good order. */
static cs_status take_turn(filter_job *job, int64_t unit) {
    if (unit >= job->unit_count)
        return cs_ranks_agree(job->ranks, CS_OK);
    const cs_pair_block block = unit_block(job, unit);
    const void *results = NULL;
    size_t bytes = 0;
    const cs_status status = compute(job, block, &results, &bytes);
    CS_TRY(cs_ranks_agree(job->ranks,
                          status == CS_OK ? cs_stage_enter(&job->clock, CS_STAGE_IDLE) : status));
    CS_TRY(cs_stage_enter(&job->clock, CS_STAGE_GATHER));
    CS_TRY(deliver(job, unit, results, bytes));
    cs_stage_times times = {0};
    CS_TRY(cs_stage_collect(&job->clock, &times));
    const int64_t pairs = block.data.count * block.templates.count;
    times.items[CS_STAGE_READ] = times.items[CS_STAGE_EXPAND] = block.data.count;
    times.items[CS_STAGE_BUILD] = times.seconds[CS_STAGE_BUILD] > 0 ? block.templates.count : 0;
    times.items[CS_STAGE_SCREEN] = times.seconds[CS_STAGE_SCREEN] > 0 ? pairs : 0;
    times.items[CS_STAGE_REFINE] = is_full(job) ? pairs : cs_filter_plan_refined(job->plan);
    times.items[CS_STAGE_GATHER] =
        is_full(job) ? pairs : (int64_t)(bytes / sizeof(chirpsieve_peak));
    return cs_timing_add(&job->timing, job->ranks->rank, job->device, unit, &times);
}

static cs_status open_output(filter_job *job) {
    const settings *given = job->settings;
    static const char *const for_peaks[] = {"snr-threshold", "lag-begin", "lag-end", "bin-size"};
    for (int index = 0; is_full(job) && index < CS_COUNT_OF(for_peaks); index++)
        if (cs_option_given(job->call->options, for_peaks[index]))
            cs_note("note: --mode full writes every lag, so --%s has no effect", for_peaks[index]);
    CS_TRY(cs_output_check((const char *[]){given->output, given->csv, given->timing_csv}, 3,
                           &given->input, 1));
    CS_TRY(
        cs_filter_output_open(given->output, given->csv, &job->input, &job->filter, &job->output));
    return !is_full(job) && job->unit_count == 0 ? store(job, 0, NULL, 0) : CS_OK;
}

static cs_status finish_output(filter_job *job) {
    cs_hdf *file = &job->output.file;
    cs_input_file input = {.path = job->settings->input};
    CS_TRY(cs_hash_inputs(&input, 1, 1));
    CS_TRY(cs_record_provenance(file, job->call->options,
                                (cs_provenance){.format = "filter",
                                                .format_version = CS_FILTER_FORMAT_VERSION,
                                                .inputs = &input,
                                                .input_count = 1,
                                                .device = job->device,
                                                .ranks = job->ranks->count}));
    CS_TRY(cs_hardware_write(file, &job->hardware));
    CS_TRY(cs_timing_write(file, &job->timing));
    CS_TRY(cs_filter_output_commit(&job->output));
    if (job->settings->timing_csv)
        CS_TRY(cs_timing_write_csv(job->settings->timing_csv, &job->timing));
    const int64_t rows = job->input.data.count, templates = job->input.templates.count;
    cs_note("%" PRId64 " data x %" PRId64 " templates of %" PRId64 " points in %.2f s; %s: %" PRId64
            ", in %s",
            rows, templates, job->input.length, cs_now() - job->ranks->started,
            is_full(job) ? "series" : "peaks", is_full(job) ? rows * templates : job->peak_count,
            job->settings->output);
    return CS_OK;
}

static cs_status filter(filter_job *job) {
    const cs_ranks *ranks = job->ranks;
    CS_TRY(cs_filter_input_open(job->settings->input, &job->input));
    CS_TRY(cs_ranks_compare_files(ranks, &job->settings->input, 1));
    job->filter = job->settings->filter;
    job->filter.length = job->input.length;
    const cs_device_request request = cs_ranks_bind(ranks, job->call->device);
    CS_TRY(cs_device_open(&request, &job->device));
    job->clock.pool.device = job->device;
    CS_TRY(cs_filter_plan_create(job->device, &job->filter, job->input.templates.spectra,
                                 job->input.templates.count, &job->clock, &job->plan));
    CS_TRY(cs_hardware_survey(ranks, job->device, &job->hardware));
    plan_units(job);
    CS_TRY(cs_ranks_agree(ranks, ranks->rank == 0 ? open_output(job) : CS_OK));
    for (int64_t first = 0; first < job->unit_count; first += ranks->count)
        CS_TRY(take_turn(job, first + ranks->rank));
    CS_TRY(cs_ranks_gather_timing(ranks, &job->timing));
    return ranks->rank == 0 ? finish_output(job) : CS_OK;
}

static cs_status run(const cs_invocation *call) {
    filter_job job = {.call = call, .settings = call->settings, .ranks = call->ranks};
    const cs_status status = filter(&job);
    cs_filter_output_discard(&job.output);
    cs_filter_plan_destroy(job.plan);
    cs_hdf_close(&job.input.file);
    cs_pool *pools[] = {&job.pool, &job.message.pool, &job.timing.pool, &job.hardware.pool,
                        &job.clock.pool};
    for (int index = 0; index < CS_COUNT_OF(pools); index++)
        cs_pool_release(pools[index]);
    cs_device_close(job.device);
    return status;
}

const cs_command cs_filter_command = {
    .name = "filter",
    .summary = "run the filter engine alone, on prepared data and template spectra",
    .description = "For each data row and template, z is the unnormalised inverse FFT of data x "
                   "conj(template), and |z| / sigma is the SNR. The length n is a power of two "
                   "from 256 to 4194304. Jobs larger than memory run in batches, and MPI ranks "
                   "share the pairs.",
    .example = "chirpsieve filter in.h5 out.h5 --snr-threshold 6 --csv peaks.csv",
    .options = {CS_OPTION_TABLE(table, settings)},
    .uses_ranks = true,
    .run = run};
