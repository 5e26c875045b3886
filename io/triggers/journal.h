/* Finished units, appended to one file as they come: triggers need no memory until the merge.
 * io/triggers/checkpoint.h opens a journal that outlives the run. One thread uses a journal at a
 * time. */
#ifndef CS_IO_TRIGGERS_JOURNAL_H
#define CS_IO_TRIGGERS_JOURNAL_H

#include <aio.h>

#include "io/triggers/unit_record.h"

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

static inline bool cs_journal_has(const cs_journal *journal, int64_t unit) {
    return journal->entries[unit].offset >= 0;
}

/* Once this returns, the record survives the process. A durable journal reaches the disk in the
 * background, every sync_interval. */
cs_status cs_journal_append(cs_journal *journal, const cs_unit_record *record);

/* Items first .. first + count - 1 of one part of a finished unit. */
cs_status cs_journal_read(const cs_journal *journal, int64_t unit, cs_record_part part,
                          int64_t first, int64_t count, void *items);

/* One part of every finished unit, joined in order, as a new host array; `array` is the address of
 * a pointer. */
cs_status cs_journal_load(const cs_journal *journal, cs_record_part part, cs_pool *pool,
                          void *array, int64_t *count);

#endif
