/* chirpsieve bank verify */
#include "lib/placement/verify.h"

#include "app/command.h"
#include "io/bank.h"
#include "io/bank/inputs.h"
#include "io/bank/placed.h"
#include "io/coverage_file.h"
#include "io/injection/file.h"
#include "io/provenance.h"
#include "io/report.h"
#include "lib/waveform/evaluate.h"

typedef struct {
    const cs_invocation *call;
    cs_pool pool;
    cs_options *options; /* the user's, over those that the bank was placed with */
    const cs_verify_options *given;
    cs_hdf bank, file;
    cs_noise_curve noise;
    cs_coverage coverage;
} verifying;

static cs_status suggest_stored(verifying *job, const char *option, const char *stored_as) {
    const char *name = CS_HDF_NAME("provenance/options@%s", stored_as), *value = NULL;
    if (!cs_hdf_has(&job->bank, name))
        return CS_OK;
    CS_TRY(cs_hdf_read_text(&job->bank, name, &job->pool, &value));
    return cs_options_suggest(job->options, option, value);
}

static cs_status suggest_placement(verifying *job) {
    CS_TRY(cs_provenance_check(&job->bank, CS_BANK_FORMAT, CS_BANK_FORMAT_VERSION));
    const cs_option_table *table = &cs_bank_option_table;
    for (const cs_option *row = table->rows; row < table->rows + table->count; row++)
        if (row->type == CS_OPTION_REAL)
            CS_TRY(suggest_stored(job, row->name, row->name));
    return cs_option_given(job->options, "approximant")
               ? CS_OK
               : suggest_stored(job, "signal-approximant", "approximant");
}

static cs_status settle_options(verifying *job) {
    const char *path = ((const cs_verify_options *)job->call->settings)->bank_file;
    CS_TRY(cs_options_create(&cs_verify_option_table, 0, &job->options));
    CS_TRY(cs_options_inherit(job->options, job->call->options));
    if (cs_hdf_recognises(path)) {
        CS_TRY(cs_hdf_open(path, &job->bank));
        if (cs_hdf_has(&job->bank, "f_lower"))
            CS_TRY(cs_options_suggest(job->options, "enable-bank-start-frequency", "true"));
        if (cs_bank_was_placed(&job->bank))
            CS_TRY(suggest_placement(job));
    }
    CS_TRY(cs_options_resolve(job->options));
    job->given = cs_options_settings(job->options);
    return CS_OK;
}

static cs_status as_template(const cs_verify_options *given, const cs_binary_signal *signal,
                             cs_template *templ) {
    const cs_binary_extras *extras = &signal->extras;
    const char *model = signal->model_name;
    *templ = signal->source;
    if (given->signal_approximants.count > 0)
        model = given->signal_approximants.items[0];
    else if (templ->model)
        return CS_OK;
    else if (signal->has_higher_modes || signal->in_time_domain ||
             hypot(extras->spin1x, extras->spin1y) + hypot(extras->spin2x, extras->spin2y) > 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s makes it with precession, with higher modes or in the time domain; "
                       "--signal-approximant IMRPhenomD would fit its aligned part",
                       model);
    templ->eccentricity = extras->eccentricity;
    return cs_template_make(templ, model);
}

static cs_status read_signals(verifying *job, cs_waveforms *signals) {
    const char *path = job->given->injection_file;
    cs_injections injections = {0};
    cs_template *sources;
    CS_TRY(cs_injections_read(&job->pool, path, &injections));
    CS_TRY(CS_HOST_ARRAY(&job->pool, sources, injections.count));
    *signals = (cs_waveforms){sources, 0};
    for (int64_t i = 0; i < injections.count; i++) {
        if (cs_injection_is_glitch(&injections.items[i]))
            continue;
        const cs_status status =
            as_template(job->given, &injections.items[i].binary, &sources[signals->count++]);
        if (status != CS_OK)
            return cs_fail(status, "%s, injection %lld: %s", path, (long long)i,
                           cs_error_message());
    }
    return signals->count > 0 ? CS_OK : cs_fail(CS_BAD_INPUT, "%s holds no binaries", path);
}

static cs_status print_table(const cs_coverage *coverage) {
    cs_coverage_row rows[CS_COVERAGE_BINS + 1];
    CS_TRY(cs_coverage_table(coverage, rows));
    printf("fitting factors in a bank of %lld templates\n", (long long)coverage->bank_size);
    printf("%-19s %8s  >= %-6.4g >= %-6.4g %6s %7s %7s\n", "chirp mass", "signals",
           coverage->min_match, cs_near_match(coverage->min_match), "worst", "median", "volume");
    for (const cs_coverage_row *row = rows; row <= rows + CS_COVERAGE_BINS; row++) {
        if (row->count > 0)
            printf("%-19s %8lld %7.2f%% %8.2f%% %8.4f %7.4f %6.1f%%\n", row->label,
                   (long long)row->count, 100 * row->reaching, 100 * row->nearly_reaching,
                   row->worst, row->median, 100 * row->volume);
    }
    return CS_OK;
}

static cs_status write_results(verifying *job, cs_texts inputs) {
    const cs_verify_options *given = job->given;
    if (given->csv)
        CS_TRY(cs_coverage_write_csv(given->csv, &job->coverage));
    if (!given->output)
        return CS_OK;
    cs_provenance provenance = {.format = CS_COVERAGE_FORMAT,
                                .format_version = CS_COVERAGE_FORMAT_VERSION};
    CS_TRY(cs_bank_inputs_hash(inputs, &job->pool, &provenance));
    CS_TRY(cs_hdf_create(given->output, &job->file));
    CS_TRY(cs_coverage_write(&job->file, &job->coverage));
    CS_TRY(cs_record_provenance(&job->file, job->options, provenance));
    return cs_hdf_commit(&job->file);
}

static cs_status write_report(const cs_verify_options *given) {
    cs_device *cpu = NULL;
    CS_TRY(cs_device_open(&(cs_device_request){.kind = CS_DEVICE_CPU}, &cpu));
    const cs_report_request request = {.files = &given->output,
                                       .file_count = 1,
                                       .title = "Fitting factors",
                                       .output = given->report};
    const cs_status status = cs_report_write(&request, cpu);
    cs_device_close(cpu);
    return status;
}

static cs_status verify(verifying *job) {
    const cs_verify_options *given = job->given;
    const char *outputs[] = {given->output, given->csv, given->report};
    cs_texts inputs;
    if (given->report && !given->output)
        return cs_fail(CS_BAD_INPUT, "--report is drawn from the file of --output; give that too");
    CS_TRY(cs_bank_inputs_list(&given->bank,
                               (const char *[]){given->bank_file, given->injection_file}, 2,
                               &job->pool, &inputs));
    CS_TRY(cs_output_check(outputs, CS_COUNT_OF(outputs), inputs.items, inputs.count));
    if (!cs_bank_noise_given(&given->bank) && job->bank.id && cs_bank_was_placed(&job->bank))
        CS_TRY(cs_placed_bank_noise(&job->bank, &job->pool, &job->noise));
    else
        CS_TRY(cs_bank_noise_load(&given->bank, job->call->device, &job->pool, &job->noise));
    cs_bank_file bank = {.path = given->bank_file};
    cs_verify_request request = {.options = given,
                                 .noise = &job->noise,
                                 .bank = cs_bank_file_source(&bank),

                                 .device = job->call->device};
    if (given->injection_file)
        CS_TRY(read_signals(job, &request.signals));
    CS_TRY(cs_bank_verify(&request, &job->pool, &job->coverage));
    CS_TRY(write_results(job, inputs));
    CS_TRY(print_table(&job->coverage));
    return given->report ? write_report(given) : CS_OK;
}

static cs_status run(const cs_invocation *call) {
    verifying job = {.call = call};
    cs_status status = settle_options(&job);
    if (status == CS_OK)
        status = verify(&job);
    cs_hdf_close(&job.file);
    cs_hdf_close(&job.bank);
    cs_options_free(job.options);
    cs_pool_release(&job.pool);
    return status;
}

const cs_command cs_bank_verify_command = {
    .name = "bank verify",
    .summary = "measure a bank's fitting factors, for random signals or injections",
    .description = "A bank from `bank place` brings its own ranges and noise, which options "
                   "override. For any other, give the noise, and ranges or an injection file.",
    .example = "chirpsieve bank verify --bank-file bank.hdf",
    .options = {.base = &cs_verify_option_table, .config_argument = true},
    .run = run};
