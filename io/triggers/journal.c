#include "io/triggers/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/provenance.h"

static cs_status fail_to(const char *action, const cs_journal *journal, int error) {
    return cs_fail(CS_FAILED, "cannot %s finished work in %s: %s", action, journal->path,
                   strerror(error));
}

static cs_status read_at(const cs_journal *journal, int64_t offset, size_t bytes, void *to) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            pread(fileno(journal->file), (char *)to + done, bytes - done, (off_t)(offset + done));
        if (count <= 0)
            return fail_to("read", journal, count < 0 ? errno : ENODATA);
        done += count;
    }
    return CS_OK;
}

static uint64_t checksum_of(const cs_unit_record *record) {
    return cs_hash_bytes((const char *)record + sizeof record->checksum,
                         cs_record_size(record) - sizeof record->checksum, 0);
}

static const cs_unit_record *head_of(const void *context, int64_t unit) {
    const cs_journal_entry *entry = &((const cs_journal *)context)->entries[unit];
    return entry->offset >= 0 ? &entry->head : NULL;
}

static void enter(cs_journal *journal, const cs_unit_record *record) {
    journal->finished_count += !head_of(journal, record->unit);
    journal->entries[record->unit] = (cs_journal_entry){journal->end, *record};
    journal->end += (int64_t)cs_record_size(record);
}

static bool is_plausible(const cs_journal *journal, const cs_unit_record *head, int64_t room) {
    for (cs_record_part part = 0; part < CS_PART_COUNT; part++)
        if ((uint64_t)head->counts[part] > room / cs_record_item_size(part))
            return false;
    return head->unit >= 0 && head->unit < journal->unit_count &&
           cs_record_size(head) <= (size_t)room;
}

static cs_status read_records(cs_journal *journal, int64_t file_bytes) {
    char *bytes = NULL;
    cs_unit_record head;
    while (file_bytes - journal->end >= (int64_t)sizeof head) {
        CS_TRY(read_at(journal, journal->end, sizeof head, &head));
        if (!is_plausible(journal, &head, file_bytes - journal->end))
            break;
        CS_TRY(CS_GROW_HOST_ARRAY(&journal->pool, bytes, cs_record_size(&head)));
        CS_TRY(read_at(journal, journal->end, cs_record_size(&head), bytes));
        if (checksum_of((const cs_unit_record *)bytes) != head.checksum)
            break;
        enter(journal, &head);
    }
    cs_pool_drop(&journal->pool, bytes);
    return CS_OK;
}

cs_status cs_journal_adopt(FILE *file, const char *path, int64_t start, int64_t unit_count,
                           cs_journal *journal, int64_t *damaged_bytes) {
    journal->file = file;
    journal->end = start;
    journal->unit_count = unit_count;
    snprintf(journal->path, sizeof journal->path, "%s", path);
    CS_TRY(CS_HOST_ARRAY(&journal->pool, journal->entries, unit_count));
    for (int64_t unit = 0; unit < unit_count; unit++)
        journal->entries[unit].offset = -1;
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return fail_to("read", journal, errno);
    CS_TRY(read_records(journal, facts.st_size));
    *damaged_bytes = facts.st_size - journal->end;
    return CS_OK;
}

cs_status cs_journal_open_scratch(const char *folder, int64_t unit_count, cs_journal *journal) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.chirpsieve-XXXXXX", folder);
    const int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 || unlink(path) != 0 ? NULL : fdopen(descriptor, "r+");
    if (!file)
        return cs_fail(CS_BAD_INPUT, "cannot make a scratch file in %s: %s", folder,
                       strerror(errno));
    int64_t damaged_bytes = 0;
    return cs_journal_adopt(file, folder, 0, unit_count, journal, &damaged_bytes);
}

static cs_status end_background_sync(cs_journal *journal) {
    if (!journal->syncing)
        return CS_OK;
    const struct aiocb *const pending[] = {&journal->sync};
    while (aio_error(&journal->sync) == EINPROGRESS)
        aio_suspend(pending, 1, NULL);
    journal->syncing = false;
    const int error = aio_error(&journal->sync);
    return aio_return(&journal->sync) == 0 ? CS_OK : fail_to("store", journal, error);
}

static cs_status sync_in_background(cs_journal *journal) {
    if (!journal->durable || cs_now() < journal->last_sync + journal->sync_interval ||
        (journal->syncing && aio_error(&journal->sync) == EINPROGRESS))
        return CS_OK;
    CS_TRY(end_background_sync(journal));
    journal->sync = (struct aiocb){.aio_fildes = fileno(journal->file),
                                   .aio_sigevent.sigev_notify = SIGEV_NONE};
    if (aio_fsync(O_DSYNC, &journal->sync) != 0)
        return fail_to("store", journal, errno);
    journal->syncing = true;
    journal->last_sync = cs_now();
    return CS_OK;
}

cs_status cs_journal_sync(cs_journal *journal) {
    CS_TRY(end_background_sync(journal));
    if (journal->durable && fdatasync(fileno(journal->file)) != 0)
        return fail_to("store", journal, errno);
    return CS_OK;
}

void cs_journal_close(cs_journal *journal) {
    end_background_sync(journal);
    if (journal->file)
        fclose(journal->file);
    cs_pool_release(&journal->pool);
    *journal = (cs_journal){0};
}

static cs_status append(void *context, cs_unit_record *record) {
    cs_journal *journal = context;
    record->checksum = checksum_of(record);
    const size_t bytes = cs_record_size(record);
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = pwrite(fileno(journal->file), (const char *)record + done,
                                     bytes - done, (off_t)(journal->end + done));
        if (count < 0)
            return fail_to("store", journal, errno);
        done += count;
    }
    enter(journal, record);
    return sync_in_background(journal);
}

static cs_status read_items(const void *context, int64_t unit, cs_record_part part, int64_t first,
                            int64_t count, void *items) {
    const cs_journal *journal = context;
    const cs_journal_entry *entry = &journal->entries[unit];
    const size_t item_size = cs_record_item_size(part);
    const size_t offset = cs_record_offset(&entry->head, part) + first * item_size;
    return read_at(journal, entry->offset + (int64_t)offset, count * item_size, items);
}

cs_unit_store cs_journal_store(cs_journal *journal) {
    return (cs_unit_store){journal->unit_count, head_of, append, read_items, journal};
}
