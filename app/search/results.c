#include "app/search/results.h"

#include "base/clock.h"
#include "io/strain.h"
#include "io/triggers/output.h"

typedef struct {
    cs_job *job;
    const cs_search *search;
    cs_trigger_output output;
} writer;

static cs_status write_record(writer *self) {
    cs_search_record *record = &self->output.record;
    const cs_job *job = self->job;
    const bool on_gpu = self->search->own.device->kind == CS_DEVICE_GPU;
    int cores = 0;
    for (int rank = 0; rank < job->ranks->count; rank++)
        cores += on_gpu ? 1 : job->queue.hardware.ranks[rank].threads;
    cs_search_record_measure(record, job->accounts, job->ranks->count, cores,
                             cs_now() - job->ranks->started);
    return cs_search_record_write(&self->output.file.hdf, record);
}

static cs_status write_history(writer *self, double merge_seconds) {
    const cs_provenance provenance = {.format = "triggers",
                                      .format_version = CS_TRIGGER_FORMAT_VERSION,
                                      .device = self->search->own.device};
    const cs_stage_times merging = {.seconds[CS_STAGE_GATHER] = merge_seconds,
                                    .items[CS_STAGE_GATHER] = self->output.triggers.total};
    return cs_job_write_history(self->job, &self->output.file.hdf, provenance, merging);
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

static cs_status write_the_rest(writer *self, double started) {
    CS_TRY(write_record(self));
    CS_TRY(write_history(self, cs_now() - started));
    return write_last_psd(self->search);
}

static cs_status write_files(writer *self) {
    const double started = cs_now();
    CS_TRY(cs_trigger_output_write(self->search, &self->job->store, &self->output));
    return cs_trigger_output_commit(
        &self->output, self->job->ranks->rank == 0 ? write_the_rest(self, started) : CS_OK);
}

cs_status cs_search_write(cs_job *job, const cs_search *search, cs_search_findings *findings) {
    writer self = {.job = job, .search = search};
    const cs_status status = write_files(&self);
    *findings = (cs_search_findings){self.output.triggers.total, self.output.triggers.highlights};
    cs_trigger_output_close(&self.output);
    return status;
}
