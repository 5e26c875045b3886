/* From the journals to the output files, on rank 0. */
#include "app/detect/analysis.h"
#include "base/clock.h"
#include "io/candidate_file.h"
#include "io/report.h"
#include "io/triggers/search_record.h"

enum { EVENTS_SHOWN_CLOSE_UP = 3 };

static cs_status write_detector(cs_analysis *self, cs_hdf *file, int detector) {
    const cs_detect *detect = &self->detect;
    const cs_observer *observer = &detect->observing.detectors[detector];
    cs_search_record record = {.strain = observer->plan};
    CS_TRY(cs_detect_load(detect, detector, CS_PART_GATES, &self->job.pool, &record.auto_gates,
                          &record.auto_gate_count));
    CS_TRY(cs_detect_load(detect, detector, CS_PART_PSDS, &self->job.pool, &record.psds,
                          &record.psd_count));
    CS_TRY(cs_detector_record_write(file, &record, observer->searched));
    const char *name = observer->plan->detector;
    CS_TRY(cs_hdf_write_integer(file, CS_HDF_NAME("searched/%s@triggers", name),
                                detect->choice.trigger_counts[detector]));
    return cs_hdf_write_integer(file, CS_HDF_NAME("searched/%s@followed_up", name),
                                detect->choice.chosen_counts[detector]);
}

static cs_status write_candidates(cs_analysis *self, cs_hdf *file) {
    const cs_detect *detect = &self->detect;
    const cs_search_options *options = self->job.options;
    const double started = cs_now();
    CS_TRY(cs_detect_catalogue(detect, &self->result));
    CS_TRY(cs_hdf_create(options->output, file));
    CS_TRY(cs_candidates_write(file, &self->result));
    for (int d = 0; d < detect->observing.count; d++)
        CS_TRY(write_detector(self, file, d));
    const cs_provenance provenance = {.format = CS_CANDIDATE_FORMAT,
                                      .format_version = CS_CANDIDATE_FORMAT_VERSION,
                                      .device = detect->own.device};
    const cs_stage_times gathering = {.seconds[CS_STAGE_GATHER] = cs_now() - started +
                                                                  detect->choosing_seconds +
                                                                  detect->following_seconds,
                                      .items[CS_STAGE_GATHER] = self->result.count};
    CS_TRY(cs_job_write_history(&self->job, file, provenance, gathering));
    if (options->csv)
        CS_TRY(cs_candidates_write_csv(options->csv, &self->result));
    return cs_hdf_commit(file);
}

static cs_status write_report(cs_analysis *self, cs_device **cpu) {
    const cs_texts strain = self->given->search.strain.frame_files;
    const char **files = NULL;
    CS_TRY(CS_HOST_ARRAY(&self->job.pool, files, strain.count + 1));
    files[0] = self->job.options->output;
    for (int i = 0; i < strain.count; i++)
        files[i + 1] = strain.items[i];
    cs_device_request request = self->detect.own.request;
    request.kind = CS_DEVICE_CPU;
    request.memory_limit = 0;
    CS_TRY(cs_device_open(&request, cpu));
    return cs_report_write(&(cs_report_request){.files = files,
                                                .file_count = strain.count + 1,
                                                .title = "Search report",
                                                .event_count = EVENTS_SHOWN_CLOSE_UP,
                                                .output = self->given->report},
                           *cpu);
}

cs_status cs_analysis_write(cs_analysis *analysis) {
    cs_hdf file = {0};
    cs_status status = write_candidates(analysis, &file);
    cs_hdf_close(&file);
    if (status != CS_OK || !analysis->given->report)
        return status;
    cs_device *cpu = NULL;
    status = write_report(analysis, &cpu);
    cs_device_close(cpu);
    if (status != CS_OK)
        cs_error_prefix("%s is written, but not the report", analysis->job.options->output);
    return status;
}
