/* What a command that searches adds to the library's work: ranks, the hashes of its files, a
 * journal and a progress line. */
#ifndef CS_APP_SEARCH_JOB_H
#define CS_APP_SEARCH_JOB_H

#include "app/command.h"
#include "app/ranks/queue.h"
#include "app/search/inputs.h"
#include "app/search/progress.h"
#include "io/triggers/journal.h"
#include "lib/options/search.h"
#include "lib/pipeline/account.h"

typedef struct {
    const cs_invocation *call;
    const cs_ranks *ranks;
    const cs_search_options *options;
    cs_pool pool;
    cs_rank_queue queue;
    cs_search_inputs inputs;
    cs_progress_line progress;
    cs_plan_bytes stored_plan;
    cs_journal journal;
    cs_unit_store store;    /* the journal */
    int64_t finished_count; /* of its units, on all ranks, when it was opened */
    struct cs_job_pass {
        const char *name; /* NULL for the first */
        int64_t unit_count, finished_count;
    } pass;                    /* the latest that a checkpoint keeps */
    const char *begun_by;      /* on rank 0: what an earlier run ran on, if this one differs */
    cs_rank_account *accounts; /* every rank's, after cs_job_gather */
    cs_timing timing;          /* likewise, on rank 0 */
} cs_job;

/* Listens for requests to stop, and mutes all ranks but the first. End the job in any case. */
cs_status cs_job_start(cs_job *job, const cs_invocation *call, const cs_search_options *options);

/* Every rank calls the next five. */

/* Sets stored_plan, if the checkpoint has one. */
cs_status cs_job_recall_plan(cs_job *job);

/* Refuses an output that cannot be written, or that is one of these inputs. */
cs_status cs_job_check_outputs(const cs_job *job, const char *const *inputs, int count);

/* What the units were made from, beside the options and the files. */
typedef struct {
    const cs_device *device;
    const cs_unit_grid *grid;
    uint64_t strain_hash;
    bool has_population; /* the list of inputs cannot tell it from a file of injections */
} cs_job_basis;

/* Resumes from the checkpoint, if there is one. */
cs_status cs_job_open_journal(cs_job *job, const cs_job_basis *basis);

/* For a later pass, once the first is complete. It is part of the checkpoint if it has a subfolder.
 * `name` is then what a stop calls the pass. The caller closes it. */
cs_status cs_job_open_further_journal(cs_job *job, const cs_job_basis *basis, const char *subfolder,
                                      const char *name, int64_t unit_count, cs_journal *journal);

/* After the units: the ranks' accounts, their timing, and the hashes. */
cs_status cs_job_gather(cs_job *job, const cs_device *device, const cs_rank_account *own,
                        cs_stage_times setup);

/* On rank 0: /provenance and /timing, and --timing-csv. `merging` is work since the units. */
cs_status cs_job_write_history(cs_job *job, cs_hdf *file, cs_provenance provenance,
                               cs_stage_times merging);

/* Releases the job. If it was stopped, the message then says what was kept. */
cs_status cs_job_end(cs_job *job, cs_status status);

/* The search's options, with what an old checkpoint implies. Every rank calls it. */
cs_status cs_options_for_checkpoint(const cs_invocation *call, cs_search_options *options);

#endif
