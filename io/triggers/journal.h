/* A rank's finished units, appended to a file as they come: triggers need no memory until the
 * merge. With the files of io/triggers/checkpoint.h, a journal outlives the run. */
#ifndef CS_IO_TRIGGERS_JOURNAL_H
#define CS_IO_TRIGGERS_JOURNAL_H

#include <aio.h>

#include "lib/pipeline/unit_store.h"

/* Starts as {0}. */
typedef struct {
    cs_pool pool;
    int64_t unit_count;
    struct cs_journal_file *files; /* the first is the scratch file, the second takes the appends */
    int32_t file_count;

    /* It holds only this rank's units, where a table of all would grow with the whole job. */
    struct cs_journal_entry *entries;
    int64_t *slots; /* a hash table by unit: an entry's index + 1 */
    int64_t entry_count, slot_count;

    double sync_interval, last_sync; /* s */
    bool syncing;
    struct aiocb sync;
} cs_journal;

/* Empty, and in a file without a name, which vanishes with the process. With a NULL folder, it can
 * only adopt files and be read. Close it after a failure too. */
cs_status cs_journal_open(const char *scratch_folder, int64_t unit_count, cs_journal *journal);

/* Takes over an open file and reads its records from `start` on. It stops at a damaged one, and
 * gives the offset of that, or of the file's end. Appends go to the first file that is adopted. */
cs_status cs_journal_adopt(cs_journal *journal, int descriptor, const char *path, int64_t start,
                           int64_t *end);

/* Waits until what was appended to an adopted file is on the disk. */
cs_status cs_journal_sync(cs_journal *journal);

/* Safe at any time. */
void cs_journal_close(cs_journal *journal);

/* An open journal. Once a record is appended to an adopted file it survives the process, and it
 * reaches the disk in the background, every sync_interval. */
cs_unit_store cs_journal_store(cs_journal *journal);

#endif
