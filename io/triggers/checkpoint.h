/* The files in --checkpoint-dir: rank 0's journal, under a header that says which search it belongs
 * to, a share for each other rank, and the bank's plan. See docs/formats.md. */
#ifndef CS_IO_TRIGGERS_CHECKPOINT_H
#define CS_IO_TRIGGERS_CHECKPOINT_H

#include "io/triggers/journal.h"
#include "io/triggers/search_facts.h"
#include "lib/bank/plan_bytes.h"

/* The records are the same in all. A search that version 1 began goes on with --pycbc-rounding. */
enum { CS_FIRST_CHECKPOINT_VERSION = 1, CS_CHECKPOINT_VERSION = 3 };

/* The caller fills in the first group, leaves the rest zero, and closes it. */
typedef struct {
    const char *folder; /* made if it is missing */
    bool read_only;     /* change nothing */

    uint64_t identity;                /* which ties the other files to rank 0's; 0: there is none */
    cs_search_facts stored;           /* of the run that began it; none if that is this one */
    struct cs_checkpoint_file *first; /* rank 0's, between the next two calls */
} cs_checkpoint;

/* 0 where the folder holds none that can be read. */
uint64_t cs_checkpoint_version(const char *folder);

/* The plan that the folder's search was begun with, in the pool; {0} where none can be read. */
cs_plan_bytes cs_checkpoint_plan(const char *folder, cs_pool *pool);

/* On rank 0: starts a checkpoint or resumes one. One from another search is refused, naming what
 * differs, and left alone. */
cs_status cs_checkpoint_open(cs_checkpoint *checkpoint, const cs_search_facts *facts);

/* On rank 0, for an open checkpoint that lacks it. */
cs_status cs_checkpoint_keep_plan(const cs_checkpoint *checkpoint, const cs_bank_plan *plan);

/* Then on every rank, with rank 0's identity: gives an open journal this rank's file, and its part
 * of those that more ranks left. What is damaged is dropped with a warning. */
cs_status cs_checkpoint_read(cs_checkpoint *checkpoint, int rank, int rank_count,
                             cs_journal *journal);

void cs_checkpoint_close(cs_checkpoint *checkpoint);

#endif
