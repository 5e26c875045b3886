/* From the journal to the output files, on rank 0. */
#include <stdlib.h>

#include "app/provenance.h"
#include "app/ranks/stop_request.h"
#include "app/search/search.h"
#include "base/clock.h"
#include "io/triggers/merge.h"
#include "io/triggers/output.h"
#include "io/triggers/search_record.h"

enum { TRIGGERS_BETWEEN_STOP_CHECKS = 1 << 16 };

typedef struct {
    cs_search *search;
    cs_search_findings *findings;
    cs_trigger_output output;
    cs_pool pool;
} writer;

cs_status cs_search_merge(cs_search *search, cs_trigger_sink sink) {
    const cs_search_settings *settings = search->job.settings;
    cs_thinning thinning = {.cuts = search->options->cuts,
                            .cluster_samples = settings->cluster_samples,
                            .sample_rate = settings->sample_rate,
                            .first_sample = search->layout->span.start * settings->sample_rate,
                            .templates = search->bank.templates,
                            .sink = sink};
    const cs_status status = cs_trigger_merge(&search->journal, &search->plan, &thinning);
    cs_pool_release(&thinning.pool);
    return status;
}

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
    const double time = (double)trigger->sample / self->output.sample_rate;
    if (!cs_campaign_keeps_time(&self->search->campaign, time))
        return CS_OK;
    if (self->findings->trigger_count++ % TRIGGERS_BETWEEN_STOP_CHECKS == 0 && cs_stop_requested())
        return cs_fail(CS_STOPPED, "stopped early");
    note_if_loud(self->findings, trigger, self->output.sample_rate);
    return cs_trigger_output_add(&self->output, trigger);
}

static void measure_like_pycbc(const cs_search *search, cs_search_record *record) {
    double cores = 0, template_seconds = 0, segments = 0;
    for (int rank = 0; rank < search->ranks->count; rank++) {
        cores += search->device->kind == CS_DEVICE_GPU ? 1 : search->hardware.ranks[rank].threads;
        template_seconds += search->accounts[rank].template_seconds;
        segments += (double)search->accounts[rank].segments_filtered / search->bank.count;
    }
    record->run_time = cs_now() - search->started;
    record->setup_time_fraction = search->accounts[0].setting_up / record->run_time;
    record->templates_per_core = template_seconds / cores / record->run_time;
    record->filter_rate_per_core = segments / cores / record->run_time;
}

static cs_status write_record(writer *self) {
    const cs_search *search = self->search;
    cs_search_record record = {.strain = search->layout, .bank = &search->bank};
    CS_TRY(cs_journal_load(&search->journal, CS_PART_GATES, &self->pool, &record.auto_gates,
                           &record.auto_gate_count));
    CS_TRY(cs_journal_load(&search->journal, CS_PART_PSDS, &self->pool, &record.psds,
                           &record.psd_count));
    measure_like_pycbc(search, &record);
    return cs_search_record_write(&self->output.file, &record);
}

static cs_status write_timing(writer *self, double merge_seconds) {
    cs_search *search = self->search;
    cs_stage_times merging = {0};
    merging.seconds[CS_STAGE_GATHER] = merge_seconds;
    merging.items[CS_STAGE_GATHER] = self->findings->trigger_count;
    cs_stage_times_add(&cs_search_account(search)->times, &merging);
    CS_TRY(cs_timing_add(&search->timing, 0, search->device, -1, &merging));
    cs_timing_row *rows = NULL;
    int64_t count = 0;
    CS_TRY(cs_journal_load(&search->journal, CS_PART_TIMING, &self->pool, &rows, &count));
    CS_TRY(cs_timing_merge(&search->timing, rows, count));
    cs_pool_drop(&self->pool, rows);
    CS_TRY(cs_timing_write(&self->output.file, &search->timing));
    const char *csv = search->options->timing_csv;
    return csv ? cs_timing_write_csv(csv, &search->timing) : CS_OK;
}

static cs_status write_provenance(writer *self) {
    const cs_search *search = self->search;
    const cs_provenance provenance = {.format = "triggers",
                                      .format_version = CS_TRIGGER_FORMAT_VERSION,
                                      .inputs = search->inputs.files,
                                      .input_count = search->inputs.count,
                                      .device = search->device,
                                      .ranks = search->ranks->count};
    CS_TRY(cs_record_provenance(&self->output.file, search->call->options, provenance));
    return cs_hardware_write(&self->output.file, &search->hardware);
}

static cs_status write_last_psd(const cs_search *search) {
    if (!search->options->strain.psd_output)
        return CS_OK;
    const cs_chunk *chunk = NULL;
    cs_stage_times times = {0};
    CS_TRY(cs_feed_take(search->feed, search->layout->chunk_count - 1, &chunk, &times));
    return cs_strain_write_psd(&search->options->strain, chunk);
}

static cs_status write_files(writer *self) {
    cs_search *search = self->search;
    const double started = cs_now();
    CS_TRY(cs_trigger_output_open(search->options->output, search->options->csv, &self->output));
    CS_TRY(cs_search_merge(search, (cs_trigger_sink){take_trigger, self}));
    CS_TRY(write_record(self));
    CS_TRY(write_provenance(self));
    CS_TRY(write_timing(self, cs_now() - started));
    CS_TRY(write_last_psd(search));
    return cs_trigger_output_commit(&self->output);
}

cs_status cs_search_write(cs_search *search, cs_search_findings *findings) {
    const cs_condition_settings *condition = &search->options->strain.condition;
    *findings = (cs_search_findings){0};
    writer self = {.search = search,
                   .findings = findings,
                   .output = {.detector = search->layout->detector,
                              .templates = search->bank.templates,
                              .sample_rate = condition->sample_rate,
                              .has_psd_variation = condition->psdvar_segment > 0}};
    const cs_status status = write_files(&self);
    cs_trigger_output_close(&self.output);
    cs_pool_release(&self.pool);
    return status;
}
