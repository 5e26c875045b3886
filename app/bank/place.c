/* chirpsieve bank place */
#include "app/bank/progress.h"
#include "app/command.h"
#include "io/bank/inputs.h"
#include "io/bank/save.h"

typedef struct {
    const cs_invocation *call;
    cs_pool pool;
    cs_device *device;
    cs_placement_line line;
    cs_placed_bank bank;

} placing;

static cs_status place(placing *job) {
    const cs_invocation *call = job->call;
    const cs_place_options *given = call->settings;
    cs_texts inputs;
    cs_noise_curve noise;
    CS_TRY(cs_bank_inputs_list(&given->bank, NULL, 0, &job->pool, &inputs));
    CS_TRY(cs_output_check(&given->output, 1, inputs.items, inputs.count));
    CS_TRY(cs_device_open(&call->device, &job->device));
    CS_TRY(cs_bank_noise_load(&given->bank, call->device, &job->pool, &noise));
    cs_provenance provenance = {.device = job->device};
    CS_TRY(cs_bank_inputs_hash(inputs, &job->pool, &provenance));
    CS_TRY(cs_bank_place(&(cs_placement_request){&given->bank.placement, &noise, call->device,
                                                 cs_placement_line_start(&job->line, true)},
                         &job->bank));
    CS_TRY(cs_placed_bank_save(given->output, &job->bank, call->options, provenance));
    printf("%lld template%s in %s\n", (long long)job->bank.table.row_count,
           job->bank.table.row_count == 1 ? "" : "s", given->output);
    return CS_OK;
}

static cs_status run(const cs_invocation *call) {
    placing job = {.call = call};
    const cs_status status = place(&job);
    cs_placement_line_end(&job.line);

    cs_pool_release(&job.bank.pool);
    cs_pool_release(&job.pool);
    cs_device_close(job.device);
    return status;
}

const cs_command cs_bank_place_command = {
    .name = "bank place",
    .summary = "place a template bank for ranges of mass, spin and eccentricity",
    .description = "Writes a bank that PyCBC reads too, with its ranges and its noise. Each "
                   "template has its model and its start frequency, so search it with "
                   "--enable-bank-start-frequency.",
    .example = "chirpsieve bank place --min-mass1 10 --max-mass1 50 --min-mass2 10 --max-mass2 50 "
               "--max-bh-spin-mag 0.9 --psd-model aLIGOZeroDetHighPower --output bank.hdf",
    .options = {.base = &cs_place_option_table, .config_argument = true},
    .run = run};
