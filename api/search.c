/* chirpsieve_search */
#include "lib/pipeline/search.h"

#include <string.h>

#include "api/inputs.h"
#include "api/table.h"
#include "base/clock.h"
#include "io/injection/campaign.h"
#include "io/triggers/output.h"
#include "lib/pipeline/trigger_row.h"

typedef struct {
    cs_trigger_row trigger;
    int64_t template_id;
    double mass1, mass2, spin1z, spin2z;
} row;

#define TRIGGER(member, type)                                                                      \
    { #member, CHIRPSIEVE_##type, offsetof(row, trigger.member) }
#define TEMPLATE(member)                                                                           \
    { #member, CHIRPSIEVE_FLOAT64, offsetof(row, member) }
/* The last is there only if PSD variation is on. */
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
    TEMPLATE(mass1),
    TEMPLATE(mass2),
    TEMPLATE(spin1z),
    TEMPLATE(spin2z),
    TRIGGER(psd_var_val, FLOAT32)};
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
    const cs_search_options *options;
    cs_search search;
    cs_unit_store store;
    cs_trigger_output output;
    char *columns[CS_COUNT_OF(trigger_columns)];
    int column_count;
} collector;

static cs_status collect(void *context, cs_bucket_visit *visit) {
    const collector *self = context;
    const cs_planned_bank *templates = &self->search.templates;
    cs_template templ;
    for (int64_t i = 0; i < visit->bucket->count; i++) {
        const cs_trigger *trigger = &visit->triggers[i];
        if (i == 0 || trigger->templ != trigger[-1].templ)
            templ = cs_bank_template(&templates->bank, trigger->templ);
        const row next = {cs_trigger_row_of(trigger, &templ, templates->settings.sample_rate),
                          trigger->templ,
                          templ.mass1,
                          templ.mass2,
                          templ.spin1z,
                          templ.spin2z};
        const int64_t place = visit->bucket->place + i;
        for (int c = 0; c < self->column_count; c++) {
            const char *value = (const char *)&next + trigger_columns[c].offset;
            if (trigger_columns[c].type == CHIRPSIEVE_FLOAT32)
                memcpy(self->columns[c] + place * sizeof(float), value, sizeof(float));
            else
                memcpy(self->columns[c] + place * sizeof(double), value, sizeof(double));
        }
    }
    return CS_OK;
}

static cs_status fill_table(collector *self) {
    const cs_search_record *record = &self->output.record;
    const cs_trigger_share *triggers = &self->output.triggers;
    chirpsieve_table *table = self->run->result;
    self->column_count =
        CS_COUNT_OF(trigger_columns) - !(self->options->strain.condition.psdvar_segment > 0);
    for (int c = 0; c < self->column_count; c++)
        CS_TRY(cs_table_reserve(table, "", trigger_columns[c].name, trigger_columns[c].type,
                                triggers->total, &self->columns[c]));
    CS_TRY(cs_buckets_visit(&triggers->buckets, triggers->buckets.threads, collect, self));
    const cs_strain_plan *plan = self->search.data.plan;
    CS_TRY(cs_table_add_members(table, "search/", span_columns, plan->analysed,
                                plan->analysed_count, sizeof(cs_span)));
    CS_TRY(cs_table_add_members(table, "gating/auto/", gate_columns, record->auto_gates,
                                record->auto_gate_count, sizeof(cs_strain_gate)));
    return cs_job_describe_result(self->run, plan->detector);
}

static cs_status finish_file(collector *self) {
    cs_job_run *run = self->run;
    const cs_search *search = &self->search;
    cs_search_record *record = &self->output.record;
    const cs_device *device = search->own.device;
    cs_search_record_measure(record, &search->account, 1,
                             device->kind == CS_DEVICE_GPU ? 1 : device->threads,
                             cs_now() - search->request.started);
    CS_TRY(cs_search_record_write(&self->output.file.hdf, record));
    const cs_provenance provenance = {
        .format = "triggers", .format_version = CS_TRIGGER_FORMAT_VERSION, .device = device};
    CS_TRY(cs_job_write_provenance(run, &self->output.file.hdf, provenance));
    return cs_trigger_output_commit(&self->output, CS_OK);
}

static cs_status deliver(collector *self) {
    CS_TRY(cs_trigger_output_write(&self->search, &self->store, &self->output));
    CS_TRY(self->options->output ? finish_file(self) : CS_OK);
    return fill_table(self);
}

/* On the strain's thread, which has the run to itself until the search is prepared. */
static cs_status take_in_strain(void *context, const cs_strain_plan *plan, int threads,
                                cs_campaign *campaign) {
    const collector *self = context;
    const cs_search_options *options = self->options;
    CS_TRY(cs_job_note_strain(self->run, plan));
    CS_TRY(cs_job_note_file(self->run, options->injections.injection_file));
    CS_TRY(cs_job_check_paths(self->run));
    return cs_campaign_load(&options->injections, &options->strain, plan, threads, campaign);
}

static cs_status search(collector *self, const chirpsieve_table *bank) {
    cs_job_run *run = self->run;
    CS_TRY(cs_options_resolve(run->options));
    const cs_search_options *options = self->options = cs_options_settings(run->options);
    if (options->csv && !options->output)
        return cs_fail(CS_BAD_INPUT, "--csv needs --output too");
    cs_search_request request = {.options = options,
                                 .device = cs_options_device(run->options),
                                 .queue = run->queue,
                                 .strain_opened = take_in_strain,
                                 .context = self,
                                 .started = cs_now()};
    CS_TRY(cs_job_strain(run, &options->strain, &request.strain));
    CS_TRY(cs_job_bank(run, bank, options->bank.bank_file, &request.bank));
    if (!request.bank.read)
        return cs_fail(CS_BAD_INPUT, "there is no bank; give a table or --bank-file");
    CS_TRY(cs_search_prepare(&request, &self->search));
    CS_TRY(cs_unit_store_in_memory(&run->pool, cs_unit_count(&self->search.grid), &self->store));
    CS_TRY(cs_search_run(&self->search, &self->store, run->listener));
    return deliver(self);
}

static cs_status run_search(cs_job_run *run, const void *bank) {
    collector self = {.run = run};
    const cs_status status = search(&self, bank);
    cs_trigger_output_close(&self.output);
    cs_search_release(&self.search);
    return status;
}

chirpsieve_status chirpsieve_search(const chirpsieve_job *job, const chirpsieve_table *bank,
                                    chirpsieve_table **triggers) {
    const cs_job_call call = {.options = &cs_search_option_table, .work = run_search};
    return cs_job_execute(job, call, bank, triggers);
}
