#include "app/search/results.h"

#include <stdlib.h>

#include "base/clock.h"
#include "io/strain.h"
#include "io/triggers/output.h"
#include "io/triggers/search_record.h"
#include "lib/pipeline/unit_sharing.h"

typedef struct {
    cs_job *job;
    const cs_search *search;
    cs_search_findings *findings;
    cs_trigger_output output;
    cs_pool pool;
} writer;

static float loudness(const cs_trigger *trigger) {
    return cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger));
}

/* One signal rings up many templates, so a trigger competes first with those near it in time. */
static void note_if_loud(cs_search_findings *findings, const cs_trigger *trigger, int64_t apart) {
    cs_trigger *loudest = findings->loudest;
    const bool full = findings->loudest_count == CS_LOUDEST_SHOWN;
    if (full && (trigger->snr <= loudness(&loudest[CS_LOUDEST_SHOWN - 1]) ||
                 loudness(trigger) <= loudness(&loudest[CS_LOUDEST_SHOWN - 1])))
        return;
    int place = 0;
    while (place < findings->loudest_count &&
           llabs(loudest[place].sample - trigger->sample) > apart)
        place++;
    if (place < findings->loudest_count && loudness(trigger) <= loudness(&loudest[place]))
        return;
    if (place == findings->loudest_count)
        place = full ? place - 1 : findings->loudest_count++;
    for (; place > 0 && loudness(trigger) > loudness(&loudest[place - 1]); place--)
        loudest[place] = loudest[place - 1];
    loudest[place] = *trigger;
}

static cs_status take_trigger(void *context, const cs_trigger *trigger) {
    writer *self = context;
    self->findings->trigger_count++;
    note_if_loud(self->findings, trigger, self->output.sample_rate);
    return cs_trigger_output_add(&self->output, trigger);
}

static void measure_like_pycbc(const writer *self, cs_search_record *record) {
    const cs_job *job = self->job;
    const bool on_gpu = self->search->own.device->kind == CS_DEVICE_GPU;
    int cores = 0;
    for (int rank = 0; rank < job->ranks->count; rank++)
        cores += on_gpu ? 1 : job->queue.hardware.ranks[rank].threads;
    cs_search_record_measure(record, job->accounts, job->ranks->count, cores,
                             cs_now() - job->ranks->started);
}

static cs_status write_record(writer *self) {
    const cs_unit_store *store = &self->job->store;
    cs_search_record record = {.strain = self->search->data.plan,
                               .bank = &self->search->templates.bank};
    const cs_work_queue alone = cs_local_work_queue(&(cs_local_queue){0});
    cs_collected_items gates, psds;
    CS_TRY(cs_unit_store_collect(store, &alone, CS_PART_GATES, &self->pool, &gates));
    CS_TRY(cs_unit_store_collect(store, &alone, CS_PART_PSDS, &self->pool, &psds));
    record.auto_gates = gates.items;
    record.auto_gate_count = gates.count;
    record.psds = psds.items;
    record.psd_count = psds.count;
    measure_like_pycbc(self, &record);
    return cs_search_record_write(&self->output.file, &record);
}

static cs_status write_history(writer *self, double merge_seconds) {
    const cs_provenance provenance = {.format = "triggers",
                                      .format_version = CS_TRIGGER_FORMAT_VERSION,
                                      .device = self->search->own.device};
    const cs_stage_times merging = {.seconds[CS_STAGE_GATHER] = merge_seconds,
                                    .items[CS_STAGE_GATHER] = self->findings->trigger_count};
    return cs_job_write_history(self->job, &self->output.file, provenance, merging);
}

static cs_status write_last_psd(const cs_search *search) {
    const cs_strain_options *options = &search->request.options->strain;
    if (!options->psd_output)
        return CS_OK;
    const cs_chunk *chunk = NULL;
    cs_stage_times times = {0};
    CS_TRY(cs_feed_take(search->data.feed, search->grid.chunk_count - 1, &chunk, &times));
    return cs_strain_write_psd(options, chunk);
}

static cs_status write_files(writer *self) {
    const cs_search_options *options = self->job->options;
    const double started = cs_now();
    CS_TRY(cs_trigger_output_open(options->output, options->csv, &self->output));
    CS_TRY(cs_search_merge(self->search, &self->job->store, (cs_trigger_sink){take_trigger, self}));
    CS_TRY(write_record(self));
    CS_TRY(write_history(self, cs_now() - started));
    CS_TRY(write_last_psd(self->search));
    return cs_trigger_output_commit(&self->output);
}

cs_status cs_search_write(cs_job *job, const cs_search *search, cs_search_findings *findings) {
    const cs_condition_settings *condition = &job->options->strain.condition;
    *findings = (cs_search_findings){0};
    writer self = {.job = job,
                   .search = search,
                   .findings = findings,
                   .output = {.detector = search->data.plan->detector,
                              .bank = &search->templates.bank,
                              .sample_rate = condition->sample_rate,
                              .has_psd_variation = condition->psdvar_segment > 0}};
    const cs_status status = write_files(&self);
    cs_trigger_output_close(&self.output);
    cs_pool_release(&self.pool);
    return status;
}
