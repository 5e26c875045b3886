/* From the catalogue to the output files, on rank 0. */
#include "app/detect/analysis.h"
#include "base/clock.h"
#include "io/candidate_file.h"
#include "io/detect_files.h"

static cs_status write_candidates(cs_analysis *self, cs_hdf *file) {
    const cs_detect *detect = &self->detect;
    const cs_search_options *options = self->job.options;
    const double started = cs_now();
    CS_TRY(cs_hdf_create(options->output, file));
    CS_TRY(cs_detect_write(file, detect, &self->result, &self->job.pool));
    const cs_provenance provenance = {.format = CS_CANDIDATE_FORMAT,
                                      .format_version = CS_CANDIDATE_FORMAT_VERSION,
                                      .device = detect->own.device};
    const cs_stage_times gathering = {.seconds[CS_STAGE_GATHER] =
                                          cs_now() - started + self->cataloguing_seconds +
                                          detect->choosing_seconds + detect->following_seconds,
                                      .items[CS_STAGE_GATHER] = self->result.count};
    CS_TRY(cs_job_write_history(&self->job, file, provenance, gathering));
    if (options->csv)
        CS_TRY(cs_candidates_write_csv(options->csv, &self->result));
    return cs_hdf_commit(file);
}

cs_status cs_analysis_write(cs_analysis *analysis) {
    cs_hdf file = {0};
    cs_status status = write_candidates(analysis, &file);
    cs_hdf_close(&file);
    return status == CS_OK ? cs_detect_write_report(&analysis->detect, &analysis->job.pool)
                           : status;
}
