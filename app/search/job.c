#include "app/search/job.h"

#include <inttypes.h>

#include "app/ranks/messages.h"
#include "app/ranks/sameness.h"
#include "app/ranks/stop_request.h"
#include "base/log.h"
#include "io/provenance.h"
#include "io/timing.h"

cs_status cs_job_start(cs_job *job, const cs_invocation *call, const cs_search_options *options) {
    const cs_ranks *ranks = call->ranks;
    *job = (cs_job){.call = call,
                    .ranks = ranks,
                    .options = options,
                    .queue = {.ranks = ranks, .transport = options->exchange}};
    call->ranks->stopped_status = options->checkpoint_exit_code;
    const double limit = options->checkpoint_exit_maxtime;
    cs_stop_listen(limit > 0 ? ranks->started + limit : INFINITY);
    cs_log_mute(ranks->rank != 0);
    const cs_texts named = options->strain.frame_files;
    CS_TRY(cs_job_check_outputs(job, named.items, named.count));
    CS_TRY(cs_job_recall_plan(job));
    CS_TRY(cs_inputs_add(&job->inputs, options->bank.bank_file));
    return cs_ranks_compare_files(ranks, job->inputs.paths, job->inputs.count);
}

cs_status cs_job_check_outputs(const cs_job *job, const char *const *inputs, int count) {
    const cs_search_options *options = job->options;
    const char *outputs[] = {options->output, options->csv, options->timing_csv,
                             options->strain.psd_output};
    return cs_ranks_agree(job->ranks,
                          job->ranks->rank == 0
                              ? cs_output_check(outputs, CS_COUNT_OF(outputs), inputs, count)
                              : CS_OK);
}

cs_status cs_job_gather(cs_job *job, const cs_device *device, const cs_rank_account *own,
                        cs_stage_times setup) {
    const cs_ranks *ranks = job->ranks;
    cs_progress_line_end(&job->progress);
    CS_TRY(CS_HOST_ARRAY(&job->pool, job->accounts, ranks->count));
    job->accounts[ranks->rank] = *own;
    CS_TRY(cs_ranks_share(ranks, job->accounts, sizeof *own));
    CS_TRY(cs_timing_add(&job->timing, ranks->rank, device, CS_NO_UNIT, &setup));
    CS_TRY(cs_unit_store_add_timing(&job->store, &job->timing));
    CS_TRY(cs_ranks_gather_timing(ranks, &job->timing));
    return cs_inputs_collect(&job->inputs, ranks);
}

static cs_status write_timing(cs_job *job, cs_hdf *file) {
    CS_TRY(cs_timing_write(file, &job->timing));
    const char *csv = job->options->timing_csv;
    return csv ? cs_timing_write_csv(csv, &job->timing) : CS_OK;
}

cs_status cs_job_write_history(cs_job *job, cs_hdf *file, cs_provenance provenance,
                               cs_stage_times merging) {
    provenance.inputs = job->inputs.files;
    provenance.input_count = job->inputs.count;
    provenance.ranks = job->ranks->count;
    CS_TRY(cs_record_provenance(file, job->call->options, provenance));
    if (job->begun_by)
        CS_TRY(cs_hdf_write_text(file, "provenance@begun_by", job->begun_by));
    CS_TRY(cs_hardware_write(file, &job->queue.hardware));
    cs_stage_times_add(&job->accounts[0].times, &merging);
    CS_TRY(cs_timing_add(&job->timing, 0, provenance.device, CS_NO_UNIT, &merging));
    return write_timing(job, file);
}

static cs_status explain_stop(cs_job *job) {
    const char *folder = job->options->checkpoint_dir;
    if (!folder)
        return cs_fail(CS_STOPPED, "stopped early, with nothing kept; --checkpoint-dir would let "
                                   "a search resume");
    if (job->pass.unit_count == 0)
        return cs_fail(CS_STOPPED, "stopped early; the same command resumes");
    CS_TRY(cs_journal_sync(&job->journal));
    const int64_t kept = CS_MAX(job->pass.finished_count, job->progress.units_done);
    if (job->pass.name)
        return cs_fail(CS_STOPPED,
                       "stopped early, with %" PRId64 " of %" PRId64
                       " units of %s, and all earlier "
                       "passes, kept in %s; the same command resumes",
                       kept, job->pass.unit_count, job->pass.name, folder);
    return cs_fail(CS_STOPPED,
                   "stopped early, with %" PRId64 " of %" PRId64 " units kept in %s; the same "
                   "command resumes",
                   kept, job->pass.unit_count, folder);
}

cs_status cs_job_end(cs_job *job, cs_status status) {
    cs_progress_line_end(&job->progress);
    if (status == CS_STOPPED)
        status = explain_stop(job);
    cs_inputs_release(&job->inputs);
    cs_journal_close(&job->journal);
    cs_pool_release(&job->timing.pool);
    cs_pool_release(&job->queue.hardware.pool);
    cs_pool_release(&job->pool);
    return status;
}
