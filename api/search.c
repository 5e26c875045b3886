/* chirpsieve_search */
#include "lib/pipeline/search.h"

#include "api/job.h"
#include "api/table.h"
#include "base/clock.h"
#include "lib/pipeline/trigger_row.h"
#include "lib/pipeline/unit_sharing.h"

typedef struct {
    cs_trigger_row trigger;
    int64_t template_id;
} row;

#define TRIGGER(member, type)                                                                      \
    { #member, CHIRPSIEVE_##type, offsetof(row, trigger.member) }
static const cs_table_member trigger_columns[] = {
    {"template_id", CHIRPSIEVE_INT64, offsetof(row, template_id)},
    TRIGGER(template_hash, INT64),
    TRIGGER(end_time, FLOAT64),
    TRIGGER(snr, FLOAT32),
    TRIGGER(coa_phase, FLOAT32),
    TRIGGER(chisq, FLOAT32),
    TRIGGER(chisq_dof, FLOAT64),
    TRIGGER(sigmasq, FLOAT32),
    TRIGGER(template_duration, FLOAT32),
    TRIGGER(sg_chisq, FLOAT32),
    {0}};
static const cs_table_member variation_columns[] = {TRIGGER(psd_var_val, FLOAT32), {0}};
static const cs_table_member span_columns[] = {
    {"start_time", CHIRPSIEVE_INT64, offsetof(cs_span, start)},
    {"end_time", CHIRPSIEVE_INT64, offsetof(cs_span, end)},
    {0}};
static const cs_table_member gate_columns[] = {
    {"time", CHIRPSIEVE_FLOAT64, offsetof(cs_strain_gate, time)},
    {"width", CHIRPSIEVE_FLOAT64, offsetof(cs_strain_gate, width)},
    {"pad", CHIRPSIEVE_FLOAT64, offsetof(cs_strain_gate, taper)},
    {0}};

typedef struct {
    cs_job_run *run;
    cs_search search;
    cs_unit_store store;
    row *rows;
    int64_t count;
} collector;

static cs_status collect(void *context, const cs_trigger *trigger) {
    collector *self = context;
    const cs_planned_bank *templates = &self->search.templates;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->run->pool, self->rows, self->count + 1));
    const cs_template templ = cs_bank_template(&templates->bank, trigger->templ);
    self->rows[self->count++] =
        (row){cs_trigger_row_of(trigger, &templ, templates->settings.sample_rate), trigger->templ};
    return CS_OK;
}

static cs_status fill_table(collector *self) {
    chirpsieve_table *table = self->run->result;
    CS_TRY(cs_search_merge(&self->search, &self->store, (cs_trigger_sink){collect, self}));
    CS_TRY(cs_table_add_members(table, "", trigger_columns, self->rows, self->count, sizeof(row)));
    if (self->search.request.options->strain.condition.psdvar_segment > 0)
        CS_TRY(cs_table_add_members(table, "", variation_columns, self->rows, self->count,
                                    sizeof(row)));
    const cs_strain_plan *plan = self->search.data.plan;
    CS_TRY(cs_table_add_members(table, "search/", span_columns, plan->analysed,
                                plan->analysed_count, sizeof(cs_span)));
    cs_collected_items gates;
    CS_TRY(cs_unit_store_collect(&self->store, &self->run->queue, CS_PART_GATES, &self->run->pool,
                                 &gates));
    return cs_table_add_members(table, "gating/auto/", gate_columns, gates.items, gates.count,
                                sizeof(cs_strain_gate));
}

static cs_status search_arrays(collector *self, const chirpsieve_table *bank) {
    cs_job_run *run = self->run;
    if (run->job->strain_count != 1)
        return cs_fail(CS_BAD_INPUT, "a search takes one detector's strain, and the job has %d",
                       run->job->strain_count);
    cs_named_columns columns;
    CS_TRY(cs_table_as_columns(bank, &run->pool, &columns));
    CS_TRY(cs_options_resolve(run->options));
    const cs_search_request request = {.options = cs_options_settings(run->options),
                                       .device = cs_options_device(run->options),
                                       .strain = cs_strain_in_memory(run->job->strains),
                                       .bank = cs_bank_in_memory(&columns),
                                       .queue = run->queue,
                                       .started = cs_now()};
    CS_TRY(cs_search_prepare(&request, &self->search));
    CS_TRY(cs_unit_store_in_memory(&run->pool, cs_unit_count(&self->search.grid), &self->store));
    CS_TRY(cs_search_run(&self->search, &self->store, run->listener));
    return fill_table(self);
}

static cs_status run_search(cs_job_run *run, const void *bank) {
    collector self = {.run = run};
    const cs_status status = search_arrays(&self, bank);
    cs_search_release(&self.search);
    return status;
}

chirpsieve_status chirpsieve_search(const chirpsieve_job *job, const chirpsieve_table *bank,
                                    chirpsieve_table **triggers) {
    return cs_job_execute(job, &cs_search_option_table, run_search, bank, triggers);
}
