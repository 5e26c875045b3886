/* Where finished units go, and what ties a checkpoint to its search. */
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/ranks/messages.h"
#include "app/ranks/sameness.h"
#include "app/search/job.h"
#include "base/log.h"
#include "base/text.h"
#include "io/input_files.h"
#include "io/scratch_folder.h"
#include "io/triggers/checkpoint.h"
#include "lib/pipeline/unit_sharing.h"

static const char ROUNDING[] = "pycbc-rounding";

static const char VERSION[] = "the program's version", REVISION[] = "the program's revision";
static const char PROCESSOR[] = "the processor";

static cs_status add_fact(cs_search_facts *facts, const char *name, const char *value,
                          cs_fact_force force) {
    return cs_search_facts_add(facts,
                               (cs_search_fact){.name = name, .value = value, .force = force});
}

static cs_status add_hash(cs_search_facts *facts, const char *name, uint64_t hash,
                          const char *path) {
    char value[24];
    snprintf(value, sizeof value, "%016" PRIx64, hash);
    return cs_search_facts_add(facts, (cs_search_fact){name, value, path, CS_FACT_BINDING});
}

static uint64_t hash_plan(const cs_bank_plan *plan) {
    uint64_t hash = cs_hash_bytes(plan->members, plan->member_count * sizeof(cs_member), 0);
    hash = cs_hash_bytes(plan->groups, plan->group_count * sizeof(cs_group), hash);
    return cs_hash_bytes(plan->slices, plan->slice_count * sizeof(cs_slice), hash);
}

/* It has no file to hash, and the stored plan would fit any other bank of its size. */
static cs_status add_placed_bank(cs_search_facts *facts, const cs_bank *bank) {
    uint64_t hash = 0;
    for (int32_t row = 0; row < bank->count; row++)
        hash = cs_hash_bytes(&(int64_t){cs_bank_template(bank, row).hash}, sizeof(int64_t), hash);
    char value[24];
    snprintf(value, sizeof value, "%016" PRIx64, hash);
    return add_fact(facts, "the hash of the placed bank", value, CS_FACT_IMPLIED);
}

static cs_status list_options(const cs_job *job, cs_search_facts *facts) {
    int count = 0;
    const cs_resolved_option *options = cs_options_resolved(job->call->options, &count);
    for (const cs_resolved_option *option = options; option < options + count; option++) {
        if (!option->affects_results)
            continue;
        const bool implied = !option->given || (job->options->search.first_version_groups &&
                                                strcmp(option->name, ROUNDING) == 0);
        char name[128];
        snprintf(name, sizeof name, "--%s", option->name);
        CS_TRY(add_fact(facts, name, option->value, implied ? CS_FACT_IMPLIED : CS_FACT_BINDING));
    }
    return CS_OK;
}

/* Causes come before what follows from them, since the first difference is the one reported. */
static cs_status list_facts(const cs_job *job, const cs_job_basis *basis, cs_search_facts *facts) {
    const cs_device *device = basis->device;
    char processor[sizeof device->name + 32];
    snprintf(processor, sizeof processor, "%s (%s)", device->name, device->variant);
    CS_TRY(add_fact(facts, VERSION, cs_program_version(), CS_FACT_NOTED));
    CS_TRY(add_fact(facts, REVISION, cs_program_revision(), CS_FACT_NOTED));
    CS_TRY(add_fact(facts, PROCESSOR, processor, CS_FACT_NOTED));
    CS_TRY(add_fact(facts, "--device", device->kind == CS_DEVICE_GPU ? "gpu" : "cpu",
                    CS_FACT_BINDING));
    CS_TRY(list_options(job, facts));
    if (basis->has_population)
        CS_TRY(add_fact(facts, "--population", "given", CS_FACT_BINDING));
    for (int i = 0; i < job->inputs.count; i++) {
        char name[32] = "--bank-file";
        if (i > 0)
            snprintf(name, sizeof name, "input file %d", i + 1);
        CS_TRY(add_hash(facts, name, job->inputs.files[i].hash, job->inputs.paths[i]));
    }
    CS_TRY(add_hash(facts, "the hash of the chunks, gates and PSD", basis->strain_hash, NULL));
    if (!job->options->bank.bank_file)
        CS_TRY(add_placed_bank(facts, basis->grid->bank));
    return add_hash(facts, "the hash of the bank's groups", hash_plan(basis->grid->plan), NULL);
}

static bool has_changed(const cs_search_facts *now, const cs_search_facts *stored,
                        const char *name) {
    const char *old = cs_search_fact_value(stored, name);
    return !old || strcmp(old, cs_search_fact_value(now, name)) != 0;
}

static cs_status note_beginning(cs_job *job, const cs_search_facts *now,
                                const cs_search_facts *stored) {
    if (stored->count == 0 || job->begun_by ||
        !(has_changed(now, stored, REVISION) || has_changed(now, stored, PROCESSOR)))
        return CS_OK;
    const char *version = cs_search_fact_value(stored, VERSION);
    const char *revision = cs_search_fact_value(stored, REVISION);
    const char *processor = cs_search_fact_value(stored, PROCESSOR);
    CS_TRY(cs_text_format(&job->pool, &job->begun_by, "version %s, revision %s, on %s",
                          version ? version : "unknown", revision ? revision : "unknown",
                          processor ? processor : "an unknown processor"));
    cs_note("the checkpoint was begun by %s, unlike this run; triggers may differ from an "
            "undisturbed search's in their last digits, and at the threshold",
            job->begun_by);
    return CS_OK;
}

/* Where a journal lies, and what it is to hold. */
typedef struct {
    const char *folder; /* NULL: it need not outlast the process */
    int64_t unit_count;
    cs_journal *journal;
} journal_place;

static cs_status open_main_file(cs_job *job, const cs_job_basis *basis, cs_checkpoint *checkpoint) {
    cs_search_facts facts = {0};
    cs_status status = list_facts(job, basis, &facts);
    if (status == CS_OK)
        status = cs_checkpoint_open(checkpoint, &facts);
    if (status == CS_OK)
        status = note_beginning(job, &facts, &checkpoint->stored);
    const bool is_first_pass = strcmp(checkpoint->folder, job->options->checkpoint_dir) == 0;
    if (status == CS_OK && is_first_pass && !job->stored_plan.bytes)
        status = cs_checkpoint_keep_plan(checkpoint, basis->grid->plan);
    cs_pool_release(&facts.pool);
    return status;
}

static cs_status read_checkpoint(cs_job *job, const cs_job_basis *basis, cs_checkpoint *checkpoint,
                                 cs_journal *journal) {
    const cs_ranks *ranks = job->ranks;
    CS_TRY(
        cs_ranks_agree(ranks, ranks->rank == 0 ? open_main_file(job, basis, checkpoint) : CS_OK));
    CS_TRY(cs_ranks_broadcast(ranks, &checkpoint->identity, sizeof checkpoint->identity));
    journal->sync_interval = job->options->checkpoint_interval;
    cs_log_mute(false); /* each has its own files to warn of */
    return cs_ranks_agree(ranks,
                          cs_checkpoint_read(checkpoint, ranks->rank, ranks->count, journal));
}

static cs_status open_checkpoint(cs_job *job, const cs_job_basis *basis, journal_place place,
                                 int64_t *finished_count) {
    cs_checkpoint checkpoint = {.folder = place.folder, .read_only = job->options->dry_run};
    const cs_status status = read_checkpoint(job, basis, &checkpoint, place.journal);
    cs_checkpoint_close(&checkpoint);
    CS_TRY(status);
    const cs_unit_store store = cs_journal_store(place.journal);
    const cs_work_queue queue = cs_rank_work_queue(&job->queue);
    CS_TRY(cs_unit_store_settle(&store, &queue, finished_count));
    if (*finished_count > 0 && job->ranks->rank == 0)
        cs_note("resuming from %s: %" PRId64 " of %" PRId64 " units are finished", place.folder,
                *finished_count, place.unit_count);
    return CS_OK;
}

/* Beside the output there is room for the triggers, where a node's /tmp may be its memory. The
 * output's folder may exist on rank 0's host alone. */
static cs_status open_scratch(const cs_job *job, journal_place place) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", job->options->output ? job->options->output : "");
    const char *folder = dirname(path);
    if (!job->options->output || (job->ranks->rank > 0 && access(folder, W_OK) != 0))
        folder = cs_temporary_directory();
    return cs_journal_open(job->options->dry_run ? NULL : folder, place.unit_count, place.journal);
}

static cs_status open_journal(cs_job *job, const cs_job_basis *basis, journal_place place,
                              int64_t *finished_count) {
    CS_TRY(cs_ranks_agree(job->ranks, open_scratch(job, place)));
    return place.folder ? open_checkpoint(job, basis, place, finished_count) : CS_OK;
}

cs_status cs_job_open_further_journal(cs_job *job, const cs_job_basis *basis, const char *subfolder,
                                      const char *name, int64_t unit_count, cs_journal *journal) {
    journal_place place = {NULL, unit_count, journal};
    if (subfolder && job->options->checkpoint_dir)
        CS_TRY(cs_text_format(&job->pool, &place.folder, "%s/%s", job->options->checkpoint_dir,
                              subfolder));
    job->pass.finished_count = job->pass.unit_count;
    int64_t finished_count = 0;
    CS_TRY(open_journal(job, basis, place, &finished_count));
    if (subfolder)
        job->pass = (struct cs_job_pass){name, unit_count, finished_count};
    return CS_OK;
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

static cs_status compare_ranks(const cs_job *job, const cs_job_basis *basis) {
    const cs_ranks *ranks = job->ranks;
    if (ranks->count == 1)
        return CS_OK;
    const int banks = job->options->bank.bank_file != NULL; /* compared at the start */
    CS_TRY(cs_ranks_compare_files(ranks, job->inputs.paths + banks, job->inputs.count - banks));
    CS_TRY(cs_ranks_compare_hash(ranks, "the chunks, gates and PSD", basis->strain_hash));
    return cs_ranks_compare_hash(ranks, "the bank's groups", hash_plan(basis->grid->plan));
}

cs_status cs_job_recall_plan(cs_job *job) {
    const char *folder = job->options->checkpoint_dir;
    if (!folder)
        return CS_OK;
    cs_plan_bytes plan =
        job->ranks->rank == 0 ? cs_checkpoint_plan(folder, &job->pool) : (cs_plan_bytes){0};
    CS_TRY(cs_ranks_broadcast(job->ranks, &plan.size, sizeof plan.size));
    if (plan.size == 0)
        return CS_OK;
    char *bytes = (char *)plan.bytes;
    if (job->ranks->rank > 0)
        CS_TRY(CS_HOST_ARRAY(&job->pool, bytes, plan.size));
    job->stored_plan = (cs_plan_bytes){bytes, plan.size};
    return cs_ranks_broadcast(job->ranks, bytes, plan.size);
}

cs_status cs_job_open_journal(cs_job *job, const cs_job_basis *basis) {
    const cs_ranks *ranks = job->ranks;
    CS_TRY(compare_ranks(job, basis));
    /* The bank and the tables have been read by now, maybe after they were hashed. */
    CS_TRY(cs_ranks_agree(ranks,
                          cs_input_files_check_unchanged(job->inputs.paths, job->inputs.count)));
    if (job->options->checkpoint_dir)
        CS_TRY(cs_inputs_collect(&job->inputs, ranks));
    const journal_place place = {job->options->checkpoint_dir, cs_unit_count(basis->grid),
                                 &job->journal};
    CS_TRY(open_journal(job, basis, place, &job->finished_count));
    job->pass = (struct cs_job_pass){NULL, place.unit_count, job->finished_count};
    job->store = cs_journal_store(&job->journal);
    return cs_job_check_outputs(job, NULL, 0); /* against the checkpoint itself */
}
