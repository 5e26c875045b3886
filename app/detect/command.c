/* chirpsieve detect */
#include "app/detect/analysis.h"
#include "app/ranks/messages.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/bank/save.h"
#include "io/detect_files.h"
#include "lib/detect/defaults.h"

static cs_status list_detectors(cs_analysis *self) {
    cs_detector_files *files = NULL;
    const cs_work_queue queue = cs_rank_work_queue(&self->job.queue);
    const cs_survey_team team = {queue.rank, queue.count, queue.combine, queue.context};
    CS_TRY(cs_strain_files_by_detector(&self->job.pool, &self->given->search.strain,
                                       self->given->channel_names, team, &files,
                                       &self->input_count));
    return cs_detect_inputs_make(&self->job.pool, self->given, files, self->inputs,
                                 &self->input_count);
}

static cs_status check_outputs(cs_analysis *self) {
    const cs_job *job = &self->job;
    const cs_search_options *search = job->options;
    const char *outputs[] = {search->output, search->csv, search->timing_csv, self->given->report,
                             self->given->bank_output};
    return cs_ranks_agree(job->ranks, job->ranks->rank > 0
                                          ? CS_OK
                                          : cs_output_check(outputs, CS_COUNT_OF(outputs),
                                                            job->inputs.paths, job->inputs.count));
}

/* On the strain's thread, which has the job's inputs to itself until the search is prepared. */
static cs_status take_in_strain(void *context, const cs_observing *observing, int threads) {
    cs_analysis *self = context;
    cs_search_inputs *inputs = &self->job.inputs;
    for (int d = 0; d < observing->count; d++)
        for (int i = 0; i < observing->detectors[d].plan->inputs.count; i++)
            CS_TRY(cs_inputs_add(inputs, observing->detectors[d].plan->inputs.items[i]));
    for (int i = 0; i < self->given->veto_files.count; i++)
        CS_TRY(cs_inputs_add(inputs, self->given->veto_files.items[i]));
    CS_TRY(cs_inputs_add(inputs, self->given->population));
    CS_TRY(cs_inputs_add(inputs, self->given->search.injections.injection_file));
    CS_TRY(check_outputs(self));
    return cs_inputs_start_hashing(inputs, self->job.ranks, threads);
}

static cs_job_basis basis_of(const cs_detect *detect) {
    cs_job_basis basis = {detect->own.device, &detect->search_grid, 0,
                          detect->options.population != NULL};
    for (int d = 0; d < detect->observing.count; d++) {
        const cs_observer *observer = &detect->observing.detectors[d];
        const uint64_t own = cs_strain_plan_hash(&observer->options, observer->plan);
        basis.strain_hash = cs_hash_bytes(&own, sizeof own, basis.strain_hash);
    }
    return basis;
}

static cs_status open_store(void *context, int run, cs_store_kind kind, int64_t unit_count,
                            cs_unit_store *store) {
    static const char *const folders[CS_RUN_COUNT][CS_STORE_KINDS] = {
        {NULL, NULL, "events"}, {"injected-triggers", NULL, "injected-events"}};
    static const char *const names[CS_RUN_COUNT][CS_STORE_KINDS] = {
        {NULL, NULL, "the follow-up"},
        {"the search with injections", NULL, "the follow-up with injections"}};
    cs_analysis *self = context;
    const cs_job_basis basis = basis_of(&self->detect);
    cs_journal *journal = &self->journals[run][kind];
    cs_progress_line_end(&self->job.progress);
    self->job.progress = (cs_progress_line){.verb = kind == CS_STORE_EVENTS ? "followed up" : NULL};
    if (run == CS_RUN_PLAIN && kind == CS_STORE_TRIGGERS) {
        *store = self->job.store;
        return CS_OK;
    }
    *store = cs_journal_store(journal);
    store->unit_count = unit_count;
    return cs_job_open_further_journal(&self->job, &basis, folders[run][kind], names[run][kind],
                                       unit_count, journal);
}

static cs_status prepare(cs_analysis *self) {
    cs_job *job = &self->job;
    CS_TRY(list_detectors(self));
    CS_TRY(cs_suggest_for_strain(job->call->options, self->inputs, self->input_count));
    self->bank.path = self->given->search.bank.bank_file;
    cs_detect_request request = {
        .options = job->call->options,
        .device = cs_ranks_bind(job->ranks, job->call->device),
        .inputs = self->inputs,
        .input_count = self->input_count,
        .bank = self->bank.path ? cs_bank_file_source(&self->bank) : (cs_bank_source){0},
        .stored_plan = job->stored_plan,
        .placement_watcher = cs_placement_line_start(&self->placing, job->ranks->rank == 0),
        .queue = cs_rank_work_queue(&job->queue),
        .listener = cs_progress_line_listener(&job->progress),
        .strain_opened = take_in_strain,
        .open_store = open_store,
        .context = self,
        .started = job->ranks->started};
    CS_TRY(cs_detect_sources_read(&job->pool, self->given, &request));
    CS_TRY(cs_detect_prepare(&request, &self->detect));
    job->options = &self->detect.options.search;
    CS_TRY(cs_analysis_note_defaults(self));
    const cs_job_basis basis = basis_of(&self->detect);
    /* A checkpoint that refuses this bank still needs the one that was saved for it. */
    CS_TRY(cs_job_open_journal(job, &basis));
    if (!self->given->bank_output || job->ranks->rank != 0)
        return CS_OK;
    return cs_placed_bank_save(self->given->bank_output, &self->detect.placed, job->call->options,
                               (cs_provenance){.device = self->detect.own.device});
}

/* Conditioning one chunk shows most of what can be wrong with the strain or its options. */
static cs_status rehearse(cs_analysis *self) {
    if (self->job.ranks->rank != 0)
        return CS_OK;
    const cs_chunk *chunk = NULL;
    cs_stage_times times = {0};
    CS_TRY(cs_detect_take_chunk(&self->detect, self->detect.searched[0], &chunk, &times));
    cs_analysis_print_plan(self);
    return CS_OK;
}

static cs_status analyse(cs_analysis *self) {
    cs_detect *detect = &self->detect;
    CS_TRY(prepare(self));
    if (self->given->search.dry_run)
        return rehearse(self);
    cs_log_mute(false);
    const cs_stage_times setup = {.seconds = {[CS_STAGE_READ] = detect->survey_seconds,
                                              [CS_STAGE_BUILD] = detect->templates.seconds}};
    detect->account.times = setup;
    CS_TRY(cs_detect_run(detect));
    const double followed = cs_now();
    CS_TRY(cs_detect_catalogue(detect, &self->result));
    self->cataloguing_seconds = cs_now() - followed;
    CS_TRY(cs_job_gather(&self->job, detect->own.device, &detect->account, setup));
    if (self->job.ranks->rank != 0)
        return CS_OK;
    CS_TRY(cs_analysis_write(self));
    cs_analysis_print_summary(self);
    return CS_OK;
}

static cs_status refuse_missing(const cs_detect_options *given) {
    const cs_search_options *options = &given->search;
    const bool has_bank = options->bank.bank_file || cs_bank_ranges_given(&given->placement.ranges);
    if (given->bank_output && options->bank.bank_file)
        return cs_fail(
            CS_BAD_INPUT,
            "--bank-output saves a bank that is placed from ranges; leave it or --bank-file out");
    const bool has_strain = options->strain.frame_files.count + options->strain.frame_caches.count;
    const char *missing[] = {has_strain ? "" : " --strain-files",
                             has_bank ? "" : " --bank-file (or ranges of mass)",
                             options->output || options->dry_run ? "" : " --output"};
    if (!*missing[0] && !*missing[1] && !*missing[2])
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "required, but not given:%s%s%s; every other option has a default",
                   missing[0], missing[1], missing[2]);
}

static cs_status close_journals(cs_analysis *self, cs_status status) {
    for (int run = 0; run < CS_RUN_COUNT; run++)
        for (int kind = 0; kind < CS_STORE_KINDS; kind++) {
            cs_journal *journal = &self->journals[run][kind];
            if (status == CS_STOPPED && cs_journal_sync(journal) != CS_OK)
                status = CS_FAILED;
            cs_journal_close(journal);
        }
    return status;
}

static cs_status run(const cs_invocation *call) {
    const cs_detect_options *given = call->settings;
    CS_TRY(refuse_missing(given));
    cs_pool pool = {0};
    cs_analysis *self = NULL;
    CS_TRY(CS_HOST_ARRAY(&pool, self, 1));
    self->given = given;
    cs_status status = cs_job_start(&self->job, call, &given->search);
    if (status == CS_OK)
        status = analyse(self);
    cs_placement_line_end(&self->placing);
    status = close_journals(self, status);
    cs_detect_stop(&self->detect);
    status = cs_job_end(&self->job, status);
    cs_detect_release(&self->detect);
    cs_pool_release(&self->result.pool);
    cs_pool_release(&pool);
    return status;
}

const cs_command cs_detect_command = {
    .name = "detect",
    .summary = "from the strain of one to three detectors to ranked candidates",
    .description =
        "Searches each detector, follows the triggers up in the others without a threshold, and "
        "ranks them by the likelihood of a signal over noise. Time slides give false-alarm rates.\n"
        "It takes the options of `search`. Those left out are chosen to suit the bank and the "
        "data, and are printed and stored. Ranks and checkpoints work as in `search`.",
    .example =
        "chirpsieve detect --strain-files *.hdf5 --bank-file bank.hdf --output candidates.hdf",
    .options = {.base = &cs_detect_option_table, .config_argument = true},
    .uses_ranks = true,
    .run = run,
};
