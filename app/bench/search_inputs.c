#include "app/bench/search_inputs.h"

#include "base/log.h"
#include "io/psd_file.h"
#include "io/scratch_folder.h"

extern const cs_command cs_simulate_command;

typedef cs_status make_input(cs_case_inputs *inputs, const cs_search_case *chosen,
                             cs_options *options);

static cs_psd_source noise_of(const cs_case_inputs *inputs, const cs_search_case *chosen) {
    if (chosen->observed && inputs->psd_file)
        return (cs_psd_source){.psd_file = inputs->psd_file};
    return (cs_psd_source){.psd_model = chosen->observed ? "O3Like" : "aLIGOZeroDetHighPower"};
}

static cs_status set_noise(cs_options *options, cs_psd_source noise) {
    return noise.psd_file ? cs_options_set(options, "psd-file", noise.psd_file)
                          : cs_options_set(options, "psd-model", noise.psd_model);
}

static cs_status simulate(cs_case_inputs *inputs, const cs_search_case *chosen,
                          cs_options *options) {
    static const cs_setting design[] = {{"seed", "1"}, {0}},
                            observed[] = {{"detectors", "L1"}, {0}};
    cs_scratch_folder_remove(inputs->strain_folder);
    CS_TRY(cs_scratch_folder_make(inputs->strain_folder));
    CS_TRY(cs_set_all(options, chosen->observed ? observed : design));
    CS_TRY(set_noise(options, noise_of(inputs, chosen)));
    CS_TRY(chosen->observed && chosen->glitches && inputs->injection_file
               ? cs_options_set(options, "injection-file", inputs->injection_file)
               : cs_set_all(options, chosen->glitches));
    CS_TRY(cs_set_number(options, "duration", (double)inputs->duration));
    CS_TRY(cs_options_set(options, "output-dir", inputs->strain_folder));
    CS_TRY(cs_options_set(options, "quiet", "true"));
    CS_TRY(cs_options_resolve(options));
    cs_invocation call = *inputs->call;
    call.options = options;
    call.settings = cs_options_settings(options);
    return cs_simulate_command.run(&call);
}

static cs_status place(cs_case_inputs *inputs, const cs_search_case *chosen, cs_options *options) {
    const cs_psd_source source = noise_of(inputs, chosen);
    cs_pool_release(&inputs->placed.pool);
    inputs->placed = (cs_placed_bank){0};
    CS_TRY(cs_set_all(options, chosen->ranges));
    CS_TRY(set_noise(options, source));
    CS_TRY(cs_options_resolve(options));
    cs_bank_command_options settings =
        *(const cs_bank_command_options *)cs_options_settings(options);
    settings.placement.max_templates = CS_MAX_TEMPLATES;
    cs_noise_curve noise;
    CS_TRY(cs_noise_curve_load(&inputs->placed.pool, &source, &noise));
    cs_note("placing a bank for %s", chosen->name);
    const cs_placement_request request = {
        .options = &settings.placement, .noise = &noise, .device = inputs->call->device};
    return cs_bank_place(&request, &inputs->placed);
}

static cs_status with_options(make_input *make, const cs_option_table *table,
                              cs_case_inputs *inputs, const cs_search_case *chosen) {
    cs_options *options = NULL;
    cs_status status = cs_options_create(table, 0, &options);
    if (status == CS_OK)
        status = make(inputs, chosen, options);
    cs_options_free(options);
    return status;
}

cs_status cs_case_inputs_make(cs_case_inputs *inputs, const cs_search_case *chosen) {
    const cs_search_case *last = inputs->ready;
    if (!last || last->observed != chosen->observed || last->glitches != chosen->glitches)
        CS_TRY(with_options(simulate, &cs_simulate_command.options, inputs, chosen));
    if (!inputs->bank_file && (!last || last->ranges != chosen->ranges))
        CS_TRY(with_options(place, &cs_bank_option_table, inputs, chosen));
    inputs->ready = chosen;
    return CS_OK;
}

void cs_case_inputs_release(cs_case_inputs *inputs) {
    cs_scratch_folder_remove(inputs->strain_folder);
    cs_pool_release(&inputs->placed.pool);
}
