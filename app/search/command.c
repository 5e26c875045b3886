/* chirpsieve search */
#include "app/search/summary.h"
#include "io/bank.h"
#include "io/injection/campaign.h"
#include "io/strain.h"

/* On the strain's thread, which has the job's inputs to itself until the search is prepared. */
static cs_status take_in_strain(void *context, const cs_strain_plan *plan, int threads,
                                cs_campaign *campaign) {
    cs_job *job = context;
    const cs_search_options *options = job->options;
    for (int i = 0; i < plan->inputs.count; i++)
        CS_TRY(cs_inputs_add(&job->inputs, plan->inputs.items[i]));
    CS_TRY(cs_campaign_load(&options->injections, &options->strain, plan, threads, campaign));
    CS_TRY(cs_inputs_add(&job->inputs, options->injections.injection_file));
    CS_TRY(cs_job_check_outputs(job, job->inputs.paths, job->inputs.count));
    return cs_inputs_start_hashing(&job->inputs, job->ranks, threads);
}

/* Conditioning one chunk shows most of what can be wrong with the strain or its options. */
static cs_status rehearse(const cs_job *job, const cs_search *search) {
    if (job->ranks->rank != 0)
        return CS_OK;
    const cs_chunk *chunk = NULL;
    cs_stage_times times = {0};
    CS_TRY(cs_feed_take(search->data.feed, 0, &chunk, &times));
    cs_search_print_plan(job, search);
    return CS_OK;
}

static cs_status prepare(cs_job *job, cs_bank_file *bank, cs_search *search) {
    const cs_search_request request = {.options = job->options,
                                       .device = cs_ranks_bind(job->ranks, job->call->device),
                                       .strain = cs_strain_files,
                                       .bank = cs_bank_file_source(bank),
                                       .queue = cs_rank_work_queue(&job->queue),
                                       .strain_opened = take_in_strain,
                                       .context = job,
                                       .started = job->ranks->started};
    CS_TRY(cs_search_prepare(&request, search));
    const cs_job_basis basis = {search->own.device, &search->grid,
                                cs_strain_plan_hash(&job->options->strain, search->data.plan),
                                false};
    return cs_job_open_journal(job, &basis);
}

static cs_status run_search(cs_job *job, cs_search *search) {
    cs_bank_file bank = {.path = job->options->bank.bank_file};
    CS_TRY(prepare(job, &bank, search));
    if (job->options->dry_run)
        return rehearse(job, search);
    cs_log_mute(false);
    CS_TRY(cs_search_run(search, &job->store, cs_progress_line_listener(&job->progress)));
    CS_TRY(cs_job_gather(job, search->own.device, &search->account, cs_search_setup_times(search)));
    cs_search_findings findings;
    CS_TRY(cs_search_write(job, search, &findings));
    if (job->ranks->rank == 0)
        cs_search_print_summary(job, search, &findings);
    return CS_OK;
}

static cs_status run(const cs_invocation *call) {
    cs_search_options options;
    CS_TRY(cs_options_for_checkpoint(call, &options));
    if (!options.output && !options.dry_run)
        return cs_fail(CS_BAD_INPUT, "--output is required: name the HDF5 file for the triggers");
    cs_job job;
    cs_search search = {0};
    cs_status status = cs_job_start(&job, call, &options);
    options.stored_plan = job.stored_plan;
    if (status == CS_OK)
        status = run_search(&job, &search);
    status = cs_job_end(&job, status);
    cs_search_release(&search);
    return status;
}

const cs_command cs_search_command = {
    .name = "search",
    .summary = "search one detector's strain with a bank of templates",
    .description =
        "Takes pycbc_inspiral's options and writes its triggers. A configuration file takes the "
        "same names as keys, and flags override it.\n"
        "Under mpirun or srun, the ranks share the work and write one file. USR1 or TERM "
        "stops the search with status 75; with --checkpoint-dir, the same command resumes it.",
    .example = "chirpsieve search configs/gwosc-event.cfg --frame-files H1.hdf5 --bank-file "
               "bank.hdf --output H1-triggers.hdf",
    .options = {.base = &cs_search_option_table, .config_argument = true},
    .uses_ranks = true,
    .run = run,
};
