/* chirpsieve_bank_place and chirpsieve_bank_verify */
#include "api/inputs.h"
#include "api/table.h"
#include "io/bank/inputs.h"
#include "io/bank/save.h"
#include "lib/placement/verify.h"

typedef struct {
    const chirpsieve_table *bank, *noise, *signals;
} tables;

static cs_status measure_noise(cs_job_run *run, const cs_placement_options *options,
                               cs_noise_curve *curve) {
    cs_detector_files *detectors = NULL;
    int count = 0;
    CS_TRY(cs_job_list_detectors(run, &(cs_strain_options){0}, (cs_texts){0}, &detectors, &count));
    return cs_bank_noise_measure(detectors, count, options, cs_options_device(run->options).threads,
                                 &run->pool, curve);
}

static cs_status choose_noise(cs_job_run *run, const tables *given, cs_noise_curve *curve) {
    const cs_bank_command_options *options = cs_options_settings(run->options);
    const int count = !!given->noise + cs_bank_noise_given(options) + (run->job->strain_count > 0);
    if (count == 0 && given->bank && chirpsieve_table_column(given->bank, "noise/psd", NULL, NULL))
        return cs_table_as_noise(given->bank, "noise/frequency", "noise/psd", curve);
    if (count != 1)
        return cs_fail(CS_BAD_INPUT, "give the noise in just one way: as a table, as psd-model, "
                                     "psd-file or asd-file, or as strain");
    if (given->noise)
        return cs_table_as_noise(given->noise, "frequency", "psd", curve);
    return cs_bank_noise_given(options)
               ? cs_bank_noise_load(options, cs_options_device(run->options), &run->pool, curve)
               : measure_noise(run, &options->placement, curve);
}

static cs_status add_bank(chirpsieve_table *table, const cs_placed_bank *bank) {
    CS_TRY(cs_table_add_columns(table, "", &bank->table));
    const cs_named_column curve[] = {{.name = "frequency", .numbers = bank->noise.frequencies},
                                     {.name = "psd", .numbers = bank->noise.values}};
    return cs_table_add_columns(
        table, "noise/",
        &(cs_named_columns){.columns = curve, .column_count = 2, .row_count = bank->noise.count});
}

static cs_status save(cs_job_run *run, const cs_place_options *options,
                      const cs_placed_bank *bank) {
    cs_provenance provenance = {0};
    CS_TRY(cs_bank_inputs_list(&options->bank, NULL, 0, &run->pool, &run->inputs));
    CS_TRY(cs_bank_inputs_hash(run->inputs, &run->pool, &provenance));
    return cs_placed_bank_save(options->output, bank, run->options, provenance);
}

static cs_status place(cs_job_run *run, const void *input) {
    CS_TRY(cs_options_resolve(run->options));
    CS_TRY(cs_job_check_paths(run));
    const cs_place_options *options = cs_options_settings(run->options);
    cs_noise_curve noise;
    CS_TRY(choose_noise(run, input, &noise));
    const cs_placement_request request = {&options->bank.placement, &noise,
                                          cs_options_device(run->options),
                                          cs_job_placement_watcher(run)};
    cs_placed_bank bank = {0};
    cs_status status = cs_bank_place(&request, &bank);
    if (status == CS_OK && options->output)
        status = save(run, options, &bank);
    if (status == CS_OK)
        status = add_bank(run->result, &bank);
    cs_pool_release(&bank.pool);
    return status == CS_OK ? cs_job_describe_result(run, NULL) : status;
}

chirpsieve_status chirpsieve_bank_place(const chirpsieve_job *job, const chirpsieve_table *noise,
                                        chirpsieve_table **bank) {
    return cs_job_execute(job, (cs_job_call){.options = &cs_place_option_table, .work = place},
                          &(tables){.noise = noise}, bank);
}

#define SIGNAL(member, type)                                                                       \
    { #member, CHIRPSIEVE_##type, offsetof(cs_fitted_signal, member) }
static const cs_table_member signal_columns[] = {
    SIGNAL(mass1, FLOAT64),          SIGNAL(mass2, FLOAT64),
    SIGNAL(spin1z, FLOAT64),         SIGNAL(spin2z, FLOAT64),
    SIGNAL(eccentricity, FLOAT64),   SIGNAL(chirp_mass, FLOAT64),
    SIGNAL(fitting_factor, FLOAT64), SIGNAL(template_id, INT64),
    SIGNAL(template_hash, INT64),    {0}};

static cs_status verify(cs_job_run *run, const void *input) {
    const tables *given = input;
    cs_named_columns bank, signals;
    CS_TRY(cs_table_as_columns(given->bank, &run->pool, &bank));
    if (chirpsieve_table_column(given->bank, "f_lower", NULL, NULL))
        CS_TRY(cs_options_suggest(run->options, "enable-bank-start-frequency", "true"));
    CS_TRY(cs_options_resolve(run->options));
    cs_noise_curve noise;
    CS_TRY(choose_noise(run, given, &noise));
    cs_verify_request request = {.options = cs_options_settings(run->options),
                                 .noise = &noise,
                                 .bank = cs_bank_in_memory(&bank),
                                 .device = cs_options_device(run->options)};
    if (given->signals) {
        CS_TRY(cs_table_as_columns(given->signals, &run->pool, &signals));
        request.signal_table = cs_bank_in_memory(&signals);
    }
    cs_coverage coverage;
    CS_TRY(cs_bank_verify(&request, &run->pool, &coverage));
    return cs_table_add_members(run->result, "", signal_columns, coverage.signals, coverage.count,
                                sizeof *coverage.signals);
}

chirpsieve_status chirpsieve_bank_verify(const chirpsieve_job *job, const chirpsieve_table *bank,
                                         const chirpsieve_table *noise,
                                         const chirpsieve_table *signals, chirpsieve_table **fits) {
    const cs_job_call call = {&cs_verify_option_table, .without_files = true, .work = verify};
    return cs_job_execute(job, call, &(tables){bank, noise, signals}, fits);
}
