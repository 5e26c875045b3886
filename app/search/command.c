/* chirpsieve search */
#include <inttypes.h>

#include "app/ranks/stop_request.h"
#include "app/search/summary.h"
#include "base/log.h"

/* Conditioning one chunk shows most of what can be wrong with the strain or its options. */
static cs_status rehearse(cs_search *search) {
    if (search->ranks->rank != 0)
        return CS_OK;
    const cs_chunk *chunk = NULL;
    cs_stage_times times = {0};
    CS_TRY(cs_feed_take(search->feed, 0, &chunk, &times));
    cs_search_print_plan(search);
    return CS_OK;
}

static cs_status run_search(const cs_invocation *call, cs_search *search) {
    CS_TRY(cs_search_read_inputs(call, search));
    search->started = call->ranks->started;
    CS_TRY(cs_search_plan(search));
    CS_TRY(cs_search_open_journal(search));
    if (search->options->dry_run)
        return rehearse(search);
    cs_log_mute(false);
    CS_TRY(cs_search_run_units(search));
    CS_TRY(cs_inputs_collect(&search->inputs, call->ranks));
    if (call->ranks->rank != 0)
        return CS_OK;
    cs_search_findings findings;
    CS_TRY(cs_search_write(search, &findings));
    cs_search_print_summary(search, &findings);
    return CS_OK;
}

static cs_status explain_stop(cs_search *search) {
    if (!search->options->checkpoint_dir)
        return cs_fail(CS_STOPPED, "stopped early, with nothing kept; --checkpoint-dir would let "
                                   "a search resume");
    if (!search->journal.entries)
        return cs_fail(CS_STOPPED, "stopped early; the same command resumes");
    CS_TRY(cs_journal_sync(&search->journal));
    return cs_fail(CS_STOPPED,
                   "stopped early, with %" PRId64 " of %" PRId64 " units kept in %s; the same "
                   "command resumes",
                   search->journal.finished_count, search->unit_count,
                   search->options->checkpoint_dir);
}

static cs_status run(const cs_invocation *call) {
    const cs_search_options *options = call->settings;
    if (!options->output && !options->dry_run)
        return cs_fail(CS_BAD_INPUT, "--output is required: name the HDF5 file for the triggers");
    const double limit = options->checkpoint_exit_maxtime;
    cs_stop_listen(limit > 0 ? call->ranks->started + limit : INFINITY);
    cs_log_mute(call->ranks->rank != 0);
    cs_search search = {0};
    cs_status status = run_search(call, &search);
    if (status == CS_STOPPED)
        status = explain_stop(&search);
    cs_search_release(&search);
    return status;
}

const cs_command cs_search_command = {
    .name = "search",
    .summary = "search one detector's strain with a bank of templates",
    .description =
        "Takes pycbc_inspiral's options and writes its triggers. A configuration file takes the "
        "same names as keys, and flags override it.\n"
        "Under mpirun or srun, the ranks share the work and rank 0 writes one file. USR1 or TERM "
        "stops the search with status 75; with --checkpoint-dir, the same command resumes it.",
    .example = "chirpsieve search configs/gwosc-event.cfg --frame-files H1.hdf5 --bank-file "
               "bank.hdf --output H1-triggers.hdf",
    .options = {.base = &cs_search_option_table, .config_argument = true},
    .uses_ranks = true,
    .run = run,
};
