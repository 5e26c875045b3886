#include <stdlib.h>

#include "base/log.h"
#include "lib/condition/conditioner.h"
#include "lib/condition/segments.h"
#include "lib/strain/catalog.h"

static cs_status prepare_psd(cs_strain *strain) {
    const cs_strain_options *options = strain->options;
    const cs_noise_curve *curve = strain->contents.noise_curve;
    if (curve && options->psd.psd_model)
        return cs_fail(CS_BAD_INPUT, "the strain comes with a PSD; leave out --psd-model");
    if (options->psd.psd_model) {
        CS_TRY(cs_design_curve(&strain->pool, options->psd.psd_model, &strain->design_curve));
        curve = &strain->design_curve;
    }
    CS_TRY(cs_condition_settings_check(&options->condition, !curve));
    float *psd = NULL;
    if (curve)
        CS_TRY(cs_prepare_psd(&strain->pool, &options->condition, curve, &psd));
    strain->plan.noise_curve = curve;
    strain->plan.psd = psd;
    return CS_OK;
}

static cs_status choose_gates(cs_strain *strain) {
    const cs_strain_contents *contents = &strain->contents;
    cs_strain_gate *kept;
    CS_TRY(CS_HOST_ARRAY(&strain->pool, kept, contents->gate_count));
    strain->plan.file_gates = kept;
    for (int32_t i = 0; i < contents->gate_count; i++) {
        const cs_strain_gate gate = contents->gates[i];
        const double reach = gate.width + gate.taper;
        if (gate.time + reach >= (double)strain->padded.start &&
            gate.time - reach <= (double)strain->padded.end)
            kept[strain->plan.file_gate_count++] = gate;
    }
    if (strain->options->gating_file && strain->plan.file_gate_count == 0)
        cs_warn("%s has no gate within the data", strain->options->gating_file);
    return CS_OK;
}

static cs_status read_source(cs_strain *strain, cs_strain_source source) {
    CS_TRY(source.list(source.context, &strain->request, &strain->pool, &strain->contents));
    CS_TRY(prepare_psd(strain));
    CS_TRY(cs_strain_choose_parts(strain));
    CS_TRY(choose_gates(strain));
    return cs_strain_survey(strain);
}

static cs_status list_inputs(cs_strain *strain) {
    const cs_texts side_files = strain->contents.side_files;
    cs_texts *inputs = &strain->plan.inputs;
    const cs_strain_part *parts = strain->contents.parts;
    const int32_t part_count = strain->contents.part_count;
    CS_TRY(CS_HOST_ARRAY(&strain->pool, inputs->items, part_count + side_files.count));
    for (int32_t i = 0; i < part_count; i++)
        if (i == 0 || parts[i].name != parts[i - 1].name) /* a file with gaps has several */
            inputs->items[inputs->count++] = parts[i].name;
    for (int32_t i = 0; i < side_files.count; i++)
        inputs->items[inputs->count++] = side_files.items[i];
    return CS_OK;
}

static void estimate_memory(cs_strain *strain) {
    const cs_condition_settings *settings = &strain->options->condition;
    cs_strain_plan *plan = &strain->plan;
    const int64_t bins = cs_segment_bins(settings);
    int64_t longest = 0;
    for (int32_t i = 0; i < plan->chunk_count; i++)
        longest = CS_MAX(longest, cs_span_length(plan->chunks[i].data));
    plan->host_bytes = bins * plan->most_psds * sizeof(float);
    plan->device_bytes = cs_conditioner_memory(settings, strain->parts[0].rate, longest) +
                         2 * (size_t)plan->most_segments * bins * sizeof(cs_complex);
}

cs_status cs_strain_open(cs_strain_source source, const cs_strain_request *request,
                         cs_strain **strain) {
    const cs_survey_team *team = &request->team;
    cs_strain *opened = *strain = calloc(1, sizeof *opened);
    if (!opened) {
        const cs_status status = cs_fail(CS_FAILED, "out of host memory");
        return team->combine ? team->combine(team->context, status, NULL, 0) : status;
    }
    opened->request = *request;
    opened->options = request->options;
    const cs_status status = read_source(opened, source);
    if (team->combine)
        CS_TRY(team->combine(team->context, status, (uint8_t *)opened->checksums,
                             opened->state_count * CS_SURVEY_BYTES_A_SECOND));
    CS_TRY(status);
    CS_TRY(cs_strain_choose_runs(opened));
    const cs_status laid_out = cs_strain_lay_out(opened);
    opened->plan.is_empty = laid_out == CS_BAD_INPUT;
    CS_TRY(laid_out);
    estimate_memory(opened);
    return list_inputs(opened);
}

void cs_strain_close(cs_strain *strain) {
    if (strain)
        cs_pool_release(&strain->pool);
    free(strain);
}

const cs_strain_plan *cs_strain_plan_of(const cs_strain *strain) {
    return &strain->plan;
}
