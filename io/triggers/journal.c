#include "io/triggers/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "io/plain_file.h"
#include "io/provenance.h"

enum { SCRATCH_FILE, DURABLE_FILE, FORGOTTEN = -1, FEWEST_SLOTS = 1024 };

typedef struct cs_journal_file {
    int descriptor;
    const char *path; /* for messages */
    int64_t end;
} journal_file;

typedef struct cs_journal_entry {
    cs_unit_record head;
    int64_t offset;
    int32_t file; /* or FORGOTTEN */
} entry;

/* `error` is an errno, or 0. */
static cs_status outcome_of(const char *action, const char *path, int error) {
    return error ? cs_fail(CS_FAILED, "cannot %s finished work in %s: %s", action, path,
                           strerror(error))
                 : CS_OK;
}

static cs_status read_at(const journal_file *file, int64_t offset, size_t bytes, void *to) {
    return outcome_of("read", file->path, cs_read_at(file->descriptor, offset, bytes, to));
}

static uint64_t checksum_of(const cs_unit_record *record) {
    return cs_hash_bytes((const char *)record + sizeof record->checksum,
                         cs_record_size(record) - sizeof record->checksum, 0);
}

/* The unit's slot, or the unused one that would become it. */
static int64_t *slot_of(const cs_journal *journal, int64_t unit) {
    for (uint64_t at = ((uint64_t)unit * 0x9e3779b97f4a7c15U) >> 24;; at++) {
        int64_t *slot = &journal->slots[at & (uint64_t)(journal->slot_count - 1)];
        if (*slot == 0 || journal->entries[*slot - 1].head.unit == unit)
            return slot;
    }
}

static entry *find(const cs_journal *journal, int64_t unit) {
    const int64_t slot = *slot_of(journal, unit);
    return slot && journal->entries[slot - 1].file != FORGOTTEN ? &journal->entries[slot - 1]
                                                                : NULL;
}

static cs_status grow_slots(cs_journal *journal) {
    const int64_t count = CS_MAX(2 * journal->slot_count, FEWEST_SLOTS);
    int64_t *slots = NULL;
    CS_TRY(CS_HOST_ARRAY(&journal->pool, slots, count));
    cs_pool_drop(&journal->pool, journal->slots);
    journal->slots = slots;
    journal->slot_count = count;
    for (int64_t i = 0; i < journal->entry_count; i++)
        *slot_of(journal, journal->entries[i].head.unit) = i + 1;
    return CS_OK;
}

/* For a record at the end of a file. */
static cs_status enter(cs_journal *journal, int32_t file, const cs_unit_record *head) {
    if (2 * journal->entry_count >= journal->slot_count)
        CS_TRY(grow_slots(journal));
    CS_TRY(CS_GROW_HOST_ARRAY(&journal->pool, journal->entries, journal->entry_count + 1));
    int64_t *slot = slot_of(journal, head->unit);
    if (*slot == 0)
        *slot = ++journal->entry_count;
    journal->entries[*slot - 1] = (entry){*head, journal->files[file].end, file};
    journal->files[file].end += (int64_t)cs_record_size(head);
    return CS_OK;
}

static bool is_plausible(const cs_journal *journal, const cs_unit_record *head, int64_t room) {
    for (cs_record_part part = 0; part < CS_PART_COUNT; part++)
        if ((uint64_t)head->counts[part] > room / cs_record_item_size(part))
            return false;
    return head->unit >= 0 && head->unit < journal->unit_count &&
           cs_record_size(head) <= (size_t)room;
}

static cs_status read_records(cs_journal *journal, int32_t index) {
    const journal_file *file = &journal->files[index];
    struct stat facts;
    CS_TRY(outcome_of("read", file->path, fstat(file->descriptor, &facts) == 0 ? 0 : errno));
    char *bytes = NULL;
    cs_unit_record head;
    while (facts.st_size - file->end >= (int64_t)sizeof head) {
        CS_TRY(read_at(file, file->end, sizeof head, &head));
        if (!is_plausible(journal, &head, facts.st_size - file->end))
            break;
        CS_TRY(CS_GROW_HOST_ARRAY(&journal->pool, bytes, cs_record_size(&head)));
        CS_TRY(read_at(file, file->end, cs_record_size(&head), bytes));
        if (checksum_of((const cs_unit_record *)bytes) != head.checksum)
            break;
        CS_TRY(enter(journal, index, &head));
    }
    cs_pool_drop(&journal->pool, bytes);
    return CS_OK;
}

static cs_status add_file(cs_journal *journal, int descriptor, const char *path, int64_t start) {
    if (CS_GROW_HOST_ARRAY(&journal->pool, journal->files, journal->file_count + 1) != CS_OK) {
        if (descriptor >= 0)
            close(descriptor);
        return CS_FAILED;
    }
    journal_file *file = &journal->files[journal->file_count++];
    *file = (journal_file){.descriptor = descriptor, .end = start};
    return cs_text_format(&journal->pool, &file->path, "%s", path);
}

cs_status cs_journal_adopt(cs_journal *journal, int descriptor, const char *path, int64_t start,
                           int64_t *end) {
    CS_TRY(add_file(journal, descriptor, path, start));
    CS_TRY(read_records(journal, journal->file_count - 1));
    *end = journal->files[journal->file_count - 1].end;
    return CS_OK;
}

static cs_status open_nameless(const char *folder, int *descriptor) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.chirpsieve-XXXXXX", folder);
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0)
        return cs_fail(CS_BAD_INPUT, "cannot make a scratch file in %s: %s", folder,
                       strerror(errno));
    unlink(path);
    return CS_OK;
}

cs_status cs_journal_open(const char *scratch_folder, int64_t unit_count, cs_journal *journal) {
    journal->unit_count = unit_count;
    CS_TRY(grow_slots(journal));
    int descriptor = -1;
    if (scratch_folder)
        CS_TRY(open_nameless(scratch_folder, &descriptor));
    return add_file(journal, descriptor, scratch_folder ? scratch_folder : "", 0);
}

static cs_status outcome_of_sync(const cs_journal *journal, int error) {
    return outcome_of("store", journal->files[DURABLE_FILE].path, error);
}

static cs_status end_background_sync(cs_journal *journal) {
    if (!journal->syncing)
        return CS_OK;
    const struct aiocb *const pending[] = {&journal->sync};
    while (aio_error(&journal->sync) == EINPROGRESS)
        aio_suspend(pending, 1, NULL);
    journal->syncing = false;
    const int error = aio_error(&journal->sync);
    return outcome_of_sync(journal, aio_return(&journal->sync) == 0 ? 0 : error);
}

static cs_status sync_in_background(cs_journal *journal) {
    if (cs_now() < journal->last_sync + journal->sync_interval ||
        (journal->syncing && aio_error(&journal->sync) == EINPROGRESS))
        return CS_OK;
    CS_TRY(end_background_sync(journal));
    journal->sync = (struct aiocb){.aio_fildes = journal->files[DURABLE_FILE].descriptor,
                                   .aio_sigevent.sigev_notify = SIGEV_NONE};
    if (aio_fsync(O_DSYNC, &journal->sync) != 0)
        return outcome_of_sync(journal, errno);
    journal->syncing = true;
    journal->last_sync = cs_now();
    return CS_OK;
}

cs_status cs_journal_sync(cs_journal *journal) {
    if (journal->file_count <= DURABLE_FILE)
        return CS_OK;
    CS_TRY(end_background_sync(journal));
    return outcome_of_sync(journal,
                           fdatasync(journal->files[DURABLE_FILE].descriptor) == 0 ? 0 : errno);
}

void cs_journal_close(cs_journal *journal) {
    end_background_sync(journal);
    for (int32_t i = 0; i < journal->file_count; i++)
        if (journal->files[i].descriptor >= 0)
            close(journal->files[i].descriptor);
    cs_pool_release(&journal->pool);
    *journal = (cs_journal){0};
}

static const cs_unit_record *head_of(const void *context, int64_t unit) {
    const entry *found = find(context, unit);
    return found ? &found->head : NULL;
}

static cs_status write_at(const journal_file *file, int64_t offset, size_t bytes,
                          const void *from) {
    return outcome_of("store", file->path, cs_write_at(file->descriptor, offset, bytes, from));
}

static cs_status write_record(cs_journal *journal, int32_t index, const cs_unit_record *record) {
    const journal_file *file = &journal->files[index];
    CS_TRY(write_at(file, file->end, cs_record_size(record), record));
    return enter(journal, index, record);
}

static cs_status borrow(void *context, cs_unit_record *record) {
    return write_record(context, SCRATCH_FILE, record);
}

static cs_status append(void *context, cs_unit_record *record) {
    cs_journal *journal = context;
    if (journal->file_count <= DURABLE_FILE)
        return write_record(journal, SCRATCH_FILE, record);
    record->checksum = checksum_of(record);
    CS_TRY(write_record(journal, DURABLE_FILE, record));
    return sync_in_background(journal);
}

static void forget(void *context, int64_t unit) {
    entry *found = find(context, unit);
    if (found)
        found->file = FORGOTTEN;
}

static cs_status read_items(const void *context, int64_t unit, cs_record_part part, int64_t first,
                            int64_t count, void *items) {
    const cs_journal *journal = context;
    const entry *found = find(journal, unit);
    if (!found)
        return cs_fail(CS_FAILED, "this rank does not hold unit %lld", (long long)unit);
    const size_t item_size = cs_record_item_size(part);
    const size_t offset = cs_record_offset(&found->head, part) + first * item_size;
    return read_at(&journal->files[found->file], found->offset + (int64_t)offset, count * item_size,
                   items);
}

static int64_t reserve_spill(void *context, size_t bytes) {
    journal_file *file = &((cs_journal *)context)->files[SCRATCH_FILE];
    file->end += (int64_t)bytes;
    return file->end - (int64_t)bytes;
}

static cs_status write_spill(void *context, int64_t offset, size_t bytes, const void *from) {
    return write_at(&((const cs_journal *)context)->files[SCRATCH_FILE], offset, bytes, from);
}

static cs_status read_spill(const void *context, int64_t offset, size_t bytes, void *to) {
    return read_at(&((const cs_journal *)context)->files[SCRATCH_FILE], offset, bytes, to);
}

cs_unit_store cs_journal_store(cs_journal *journal) {
    return (cs_unit_store){.unit_count = journal->unit_count,
                           .head = head_of,
                           .append = append,
                           .read = read_items,
                           .borrow = borrow,
                           .forget = forget,
                           .context = journal,
                           .spill = {reserve_spill, write_spill, read_spill, journal},
                           .is_on_disk = true};
}
