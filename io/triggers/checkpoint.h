/* A journal in --checkpoint-dir, under a header that says which search it belongs to. */
#ifndef CS_IO_TRIGGERS_CHECKPOINT_H
#define CS_IO_TRIGGERS_CHECKPOINT_H

#include "io/triggers/journal.h"

/* The layouts are the same. A search that version 1 began goes on with --pycbc-rounding. */
enum { CS_FIRST_CHECKPOINT_VERSION = 1, CS_CHECKPOINT_VERSION = 2 };

/* Something that the triggers depend on: an option, the contents of a file, the kind of device. */
typedef struct {
    const char *name, *value;
    const char *path; /* of a file whose hash is the value, for messages; otherwise NULL */
    bool implied;     /* by a checkpoint of the first version that does not name it */
} cs_search_fact;

typedef struct {
    const char *folder; /* made if it is missing */
    const cs_search_fact *facts;
    int fact_count;
    int64_t unit_count;
    double sync_interval; /* s */
    bool read_only;       /* change nothing; the journal stays unopened if there is no checkpoint */
} cs_checkpoint_request;

/* 0 where the folder holds none that can be read. */
uint64_t cs_checkpoint_version(const char *folder);

/* Starts a checkpoint or resumes one. One from another search is refused, naming what differs, and
 * left alone; what is damaged is dropped with a warning. Close the journal after a failure too. */
cs_status cs_checkpoint_open(const cs_checkpoint_request *request, cs_journal *journal);

#endif
