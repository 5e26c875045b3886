/* chirpsieve_bank_place and chirpsieve_bank_verify */
#include "api/job.h"
#include "api/table.h"
#include "lib/placement/place.h"
#include "lib/placement/strain_noise.h"
#include "lib/placement/verify.h"

typedef struct {
    const chirpsieve_table *bank, *noise, *signals;
} tables;

static cs_status curve_in(const chirpsieve_table *table, const char *frequency, const char *psd,
                          cs_noise_curve *curve) {
    chirpsieve_type types[2] = {CHIRPSIEVE_TEXT, CHIRPSIEVE_TEXT};
    int64_t count = 0;
    *curve = (cs_noise_curve){.name = "the noise"};
    curve->frequencies = chirpsieve_table_column(table, frequency, &types[0], &curve->count);
    curve->values = chirpsieve_table_column(table, psd, &types[1], &count);
    if (types[0] != CHIRPSIEVE_FLOAT64 || types[1] != CHIRPSIEVE_FLOAT64 || count != curve->count ||
        count < 2)
        return cs_fail(CS_BAD_INPUT, "the noise needs the FLOAT64 columns %s and %s, equally long",
                       frequency, psd);
    for (int64_t row = 0; row < count; row++)
        if (!(curve->frequencies[row] > (row > 0 ? curve->frequencies[row - 1] : -1e-9)))
            return cs_fail(CS_BAD_INPUT, "the noise's frequencies must rise, and row %lld has %g",
                           (long long)row, curve->frequencies[row]);
    return CS_OK;
}

static cs_status measure_noise(cs_job_run *run, const cs_placement_options *options,
                               cs_noise_curve *curve) {
    const chirpsieve_job *job = run->job;
    cs_noise_witness *detectors;
    CS_TRY(CS_HOST_ARRAY(&run->pool, detectors, job->strain_count));
    for (int d = 0; d < job->strain_count; d++) {
        const cs_strain_array *strain = &job->strains[d];
        if (!(strain->sample_rate >= 1 && strain->sample_rate <= INT32_MAX))
            return cs_fail(CS_BAD_INPUT, "the strain of %s has a sample rate of %g",
                           strain->detector, strain->sample_rate);
        cs_interval *held;
        CS_TRY(CS_HOST_ARRAY(&run->pool, held, 1));
        *held = (cs_interval){ceil(strain->start),
                              floor(strain->start + (double)strain->count / strain->sample_rate)};
        detectors[d] = (cs_noise_witness){.source = cs_strain_in_memory(strain),
                                          .rate = (int32_t)strain->sample_rate,
                                          .held = {.items = held, .count = 1}};
    }
    return cs_noise_of_strain(detectors, job->strain_count, cs_placement_band(options),
                              cs_options_device(run->options).threads, &run->pool, curve);
}

static cs_status choose_noise(cs_job_run *run, const tables *given, cs_noise_curve *curve) {
    const cs_bank_command_options *options = cs_options_settings(run->options);
    const int count = !!given->noise + !!options->psd.psd_model + (run->job->strain_count > 0);
    if (count == 0 && given->bank && chirpsieve_table_column(given->bank, "noise/psd", NULL, NULL))
        return curve_in(given->bank, "noise/frequency", "noise/psd", curve);
    if (count != 1)
        return cs_fail(CS_BAD_INPUT,
                       "give the noise in just one way: as a table, as psd-model or as strain");
    if (given->noise)
        return curve_in(given->noise, "frequency", "psd", curve);
    return options->psd.psd_model ? cs_design_curve(&run->pool, options->psd.psd_model, curve)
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

static cs_status place(cs_job_run *run, const void *input) {
    CS_TRY(cs_options_resolve(run->options));
    const cs_bank_command_options *options = cs_options_settings(run->options);
    cs_noise_curve noise;
    CS_TRY(choose_noise(run, input, &noise));
    const cs_placement_request request = {&options->placement, &noise,
                                          cs_options_device(run->options),
                                          cs_job_placement_watcher(run)};
    cs_placed_bank bank = {0};
    cs_status status = cs_bank_place(&request, &bank);
    if (status == CS_OK)
        status = add_bank(run->result, &bank);
    cs_pool_release(&bank.pool);
    return status;
}

chirpsieve_status chirpsieve_bank_place(const chirpsieve_job *job, const chirpsieve_table *noise,
                                        chirpsieve_table **bank) {
    return cs_job_execute(job, &cs_place_option_table, place, &(tables){.noise = noise}, bank);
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
    return cs_job_execute(job, &cs_verify_option_table, verify, &(tables){bank, noise, signals},
                          fits);
}
