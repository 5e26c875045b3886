#include <stdlib.h>

#include "base/log.h"
#include "io/provenance.h"
#include "io/strain/catalog.h"
#include "lib/condition/conditioner.h"
#include "lib/condition/segments.h"

static cs_status check_times(const cs_strain_options *options) {
    const struct {
        const char *kind;
        int64_t start, end;
    } pairs[] = {{"gps", options->gps_start_time, options->gps_end_time},
                 {"trig", options->condition.trig_start_time, options->condition.trig_end_time}};
    for (int i = 0; i < CS_COUNT_OF(pairs); i++) {
        const long long start = pairs[i].start, end = pairs[i].end;
        if (CS_MIN(start, end) < 0 || (double)CS_MAX(start, end) > CS_MAX_GPS_TIME)
            return cs_fail(CS_BAD_INPUT,
                           "--%s-start-time %lld and --%s-end-time %lld must be GPS seconds",
                           pairs[i].kind, start, pairs[i].kind, end);
        if (end != 0 && end <= start)
            return cs_fail(CS_BAD_INPUT, "--%s-end-time %lld must come after --%s-start-time %lld",
                           pairs[i].kind, end, pairs[i].kind, start);
    }
    return CS_OK;
}

static cs_status read_inputs(cs_strain *strain) {
    const cs_strain_options *options = &strain->options;
    const bool supplied = cs_psd_source_given(&options->psd);
    CS_TRY(cs_condition_settings_check(&options->condition, !supplied));
    CS_TRY(check_times(options));
    CS_TRY(cs_psd_file_check_name(options->psd_output));
    if (supplied) {
        cs_noise_curve curve;
        CS_TRY(cs_noise_curve_load(&strain->pool, &options->psd, &curve));
        CS_TRY(cs_prepare_psd(&strain->pool, &options->condition, &curve, &strain->psd));
    }
    CS_TRY(cs_strain_list_files(strain));
    if (options->gating_file) {
        cs_strain_gate *gates = NULL;
        CS_TRY(cs_gate_file_read(&strain->pool, options->gating_file, strain->padded, &gates,
                                 &strain->plan.file_gate_count));
        strain->plan.file_gates = gates;
        if (strain->plan.file_gate_count == 0)
            cs_warn("%s has no gate within the data", options->gating_file);
    }
    return cs_strain_survey(strain);
}

static cs_status list_inputs(cs_strain *strain) {
    const cs_strain_options *options = &strain->options;
    const char *const tables[] = {options->segment_file, options->gating_file,
                                  options->psd.psd_file, options->psd.asd_file};
    cs_paths inputs = {0};
    for (int32_t i = 0; i < strain->file_count; i++)
        CS_TRY(cs_paths_add(&strain->pool, &inputs, strain->files[i].path));
    for (int32_t i = 0; i < strain->caches.count; i++)
        CS_TRY(cs_paths_add(&strain->pool, &inputs, strain->caches.items[i]));
    for (int i = 0; i < CS_COUNT_OF(tables); i++)
        if (tables[i])
            CS_TRY(cs_paths_add(&strain->pool, &inputs, tables[i]));
    strain->plan.inputs = inputs.items;
    strain->plan.input_count = inputs.count;
    return CS_OK;
}

static void sum_up(cs_strain *strain) {
    const cs_condition_settings *settings = &strain->options.condition;
    cs_strain_plan *plan = &strain->plan;
    const int64_t bins = cs_segment_bins(settings);
    int64_t longest = 0;
    for (int32_t i = 0; i < plan->chunk_count; i++) {
        const cs_span spans[] = {plan->chunks[i].data, plan->chunks[i].analysed};
        plan->hash = cs_hash_bytes(spans, sizeof spans, plan->hash);
        longest = CS_MAX(longest, cs_span_length(spans[0]));
    }
    if (plan->file_gate_count > 0)
        plan->hash = cs_hash_bytes(plan->file_gates,
                                   plan->file_gate_count * sizeof *plan->file_gates, plan->hash);
    if (strain->psd)
        plan->hash = cs_hash_bytes(strain->psd, bins * sizeof *strain->psd, plan->hash);
    plan->host_bytes =
        bins * (plan->most_segments * sizeof(cs_complex) + plan->most_psds * sizeof(float));
    plan->device_bytes = cs_conditioner_memory(settings, strain->files[0].rate, longest);
}

cs_status cs_strain_open(const cs_strain_options *options, cs_strain **strain) {
    const cs_survey_team *team = &options->team;
    cs_strain *opened = *strain = calloc(1, sizeof *opened);
    if (!opened) {
        const cs_status status = cs_fail(CS_FAILED, "out of host memory");
        return team->combine ? team->combine(team->context, status, NULL, 0) : status;
    }
    opened->options = *options;
    const cs_status status = read_inputs(opened);
    if (team->combine)
        CS_TRY(team->combine(team->context, status, opened->states, opened->state_count));
    CS_TRY(status);
    CS_TRY(cs_strain_choose_runs(opened));
    CS_TRY(cs_strain_lay_out(opened));
    sum_up(opened);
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

cs_status cs_strain_write_psd(const cs_strain *strain, const cs_chunk *chunk) {
    const cs_condition_settings *settings = &strain->options.condition;
    const int64_t bins = cs_segment_bins(settings);
    if (!strain->options.psd_output || chunk->psd_count == 0)
        return CS_OK;
    return cs_psd_file_write(strain->options.psd_output,
                             chunk->inverse_psds + (chunk->psd_count - 1) * bins, bins,
                             1.0 / settings->segment_length);
}
