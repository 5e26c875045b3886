/* Finished units, appended to one file as they come: triggers need no memory until the merge.
 * io/triggers/checkpoint.h opens a journal that outlives the run. One thread uses a journal at a
 * time. */
#ifndef CS_IO_TRIGGERS_JOURNAL_H
#define CS_IO_TRIGGERS_JOURNAL_H

#include <aio.h>
#include <limits.h>
#include <stdio.h>

#include "lib/pipeline/unit_store.h"

typedef struct {
    int64_t offset; /* -1: not finished */
    cs_unit_record head;
} cs_journal_entry;

/* Starts as {0}. */
typedef struct {
    cs_pool pool;
    char path[PATH_MAX]; /* for messages */
    FILE *file;          /* read and written through its descriptor */
    int64_t end;
    cs_journal_entry *entries; /* one a unit; NULL until it is opened */
    int64_t unit_count, finished_count;

    bool durable;
    double sync_interval, last_sync; /* s */
    bool syncing;
    struct aiocb sync;
} cs_journal;

/* In a file without a name, which vanishes with the process. */
cs_status cs_journal_open_scratch(const char *folder, int64_t unit_count, cs_journal *journal);

/* Takes over an open file and reads its records from `start` on. It stops at a damaged one, and
 * gives the number of bytes that it left unread. */
cs_status cs_journal_adopt(FILE *file, const char *path, int64_t start, int64_t unit_count,
                           cs_journal *journal, int64_t *damaged_bytes);

/* Waits until a durable journal is on the disk. */
cs_status cs_journal_sync(cs_journal *journal);

/* Safe at any time. */
void cs_journal_close(cs_journal *journal);

/* An open journal. Once a record is appended it survives the process; a durable journal reaches the
 * disk in the background, every sync_interval. */
cs_unit_store cs_journal_store(cs_journal *journal);

#endif
