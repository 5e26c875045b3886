/* Where finished units go, and what ties a checkpoint to its search. */
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "app/ranks/messages.h"
#include "app/search/job.h"
#include "base/log.h"
#include "base/text.h"
#include "io/input_files.h"
#include "io/scratch_folder.h"
#include "io/triggers/checkpoint.h"

static const char ROUNDING[] = "pycbc-rounding";

typedef struct {
    cs_pool pool;
    cs_search_fact *items;
    int count;
} fact_list;

static cs_status add_fact(fact_list *facts, const char *prefix, const char *name, const char *value,
                          const char *path) {
    CS_TRY(CS_GROW_HOST_ARRAY(&facts->pool, facts->items, facts->count + 1));
    cs_search_fact *fact = &facts->items[facts->count++];
    fact->path = path;
    CS_TRY(cs_text_format(&facts->pool, &fact->name, "%s%s", prefix, name));
    return cs_text_format(&facts->pool, &fact->value, "%s", value);
}

static cs_status add_hash(fact_list *facts, const char *name, uint64_t hash, const char *path) {
    char value[24];
    snprintf(value, sizeof value, "%016" PRIx64, hash);
    return add_fact(facts, "", name, value, path);
}

static uint64_t hash_plan(const cs_bank_plan *plan) {
    uint64_t hash = cs_hash_bytes(plan->members, plan->member_count * sizeof(cs_member), 0);
    hash = cs_hash_bytes(plan->groups, plan->group_count * sizeof(cs_group), hash);
    return cs_hash_bytes(plan->slices, plan->slice_count * sizeof(cs_slice), hash);
}

/* Causes come before what follows from them, since the first difference is the one reported. */
static cs_status list_facts(const cs_job *job, const cs_job_basis *basis, fact_list *facts) {
    CS_TRY(add_fact(facts, "", "the program's version", cs_program_version(), NULL));
    CS_TRY(add_fact(facts, "--", "device", basis->device->kind == CS_DEVICE_GPU ? "gpu" : "cpu",
                    NULL));
    int count = 0;
    const cs_resolved_option *options = cs_options_resolved(job->call->options, &count);
    for (int i = 0; i < count; i++) {
        if (!options[i].affects_results)
            continue;
        CS_TRY(add_fact(facts, "--", options[i].name, options[i].value, NULL));
        facts->items[facts->count - 1].implied =
            !options[i].given || strcmp(options[i].name, ROUNDING) == 0;
    }
    for (int i = 0; i < job->inputs.count; i++) {
        char name[32] = "--bank-file";
        if (i > 0)
            snprintf(name, sizeof name, "input file %d", i + 1);
        CS_TRY(add_hash(facts, name, job->inputs.files[i].hash, job->inputs.paths[i]));
    }
    CS_TRY(add_hash(facts, "the hash of the chunks, gates and PSD", basis->strain_hash, NULL));
    return add_hash(facts, "the hash of the bank's groups", hash_plan(basis->grid->plan), NULL);
}

/* Where a journal lies, and what it is to hold. */
typedef struct {
    const char *folder; /* NULL: it need not outlast the process */
    int64_t unit_count;
    cs_journal *journal;
} journal_place;

static cs_status open_checkpoint(cs_job *job, const cs_job_basis *basis, journal_place place,
                                 fact_list *facts) {
    const cs_search_options *options = job->options;
    CS_TRY(list_facts(job, basis, facts));
    const cs_checkpoint_request request = {.folder = place.folder,
                                           .facts = facts->items,
                                           .fact_count = facts->count,
                                           .unit_count = place.unit_count,
                                           .sync_interval = options->checkpoint_interval,
                                           .read_only = options->dry_run};
    CS_TRY(cs_checkpoint_open(&request, place.journal));
    if (place.journal->finished_count > 0)
        cs_note("resuming from %s: %" PRId64 " of %" PRId64 " units are finished", place.folder,
                place.journal->finished_count, place.unit_count);
    return CS_OK;
}

/* Beside the output there is room for the triggers, where a node's /tmp may be its memory. */
static cs_status open_scratch(const cs_job *job, journal_place place) {
    const char *output = job->options->output;
    if (!output)
        return cs_journal_open_scratch(cs_temporary_directory(), place.unit_count, place.journal);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", output);
    return cs_journal_open_scratch(dirname(path), place.unit_count, place.journal);
}

static cs_status open_journal(cs_job *job, const cs_job_basis *basis, journal_place place) {
    if (!place.folder)
        return job->options->dry_run ? CS_OK : open_scratch(job, place);
    fact_list facts = {0};
    const cs_status status = open_checkpoint(job, basis, place, &facts);
    cs_pool_release(&facts.pool);
    return status;
}

cs_status cs_job_open_further_journal(cs_job *job, const cs_job_basis *basis, const char *subfolder,
                                      int64_t unit_count, cs_journal *journal) {
    journal_place place = {NULL, unit_count, journal};
    if (subfolder && job->options->checkpoint_dir)
        CS_TRY(cs_text_format(&job->pool, &place.folder, "%s/%s", job->options->checkpoint_dir,
                              subfolder));
    return cs_ranks_agree(job->ranks,
                          job->ranks->rank == 0 ? open_journal(job, basis, place) : CS_OK);
}

cs_status cs_options_for_checkpoint(const cs_invocation *call, cs_search_options *options) {
    *options = *(const cs_search_options *)call->settings;
    if (!options->checkpoint_dir)
        return CS_OK;
    uint64_t version = call->ranks->rank == 0 ? cs_checkpoint_version(options->checkpoint_dir) : 0;
    CS_TRY(cs_ranks_broadcast(call->ranks, &version, sizeof version));
    if (version != CS_FIRST_CHECKPOINT_VERSION)
        return CS_OK;
    cs_log_mute(true); /* what the options have to say has been said */
    CS_TRY(cs_options_set(call->options, ROUNDING, "true"));
    CS_TRY(cs_options_resolve(call->options));
    cs_log_mute(call->ranks->rank != 0);
    cs_note("the checkpoint is of version 1, so the search goes on with --pycbc-rounding");
    *options = *(const cs_search_options *)cs_options_settings(call->options);
    options->search.first_version_groups = true;
    return CS_OK;
}

cs_status cs_job_open_journal(cs_job *job, const cs_job_basis *basis) {
    const cs_ranks *ranks = job->ranks;
    /* The bank and the tables have been read by now, maybe after they were hashed. */
    CS_TRY(cs_ranks_agree(ranks,
                          cs_input_files_check_unchanged(job->inputs.paths, job->inputs.count)));
    if (job->options->checkpoint_dir)
        CS_TRY(cs_inputs_collect(&job->inputs, ranks));
    const journal_place place = {job->options->checkpoint_dir, cs_unit_count(basis->grid),
                                 &job->journal};
    CS_TRY(cs_ranks_agree(ranks, ranks->rank == 0 ? open_journal(job, basis, place) : CS_OK));
    job->store = cs_journal_store(&job->journal);
    return cs_job_check_outputs(job, NULL, 0); /* against the checkpoint itself */
}
