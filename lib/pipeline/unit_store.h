/* Where a rank's finished units wait for the merge: in memory, or in files (io/triggers/journal.h).
 * No two ranks hold the same unit. Threads may read a store together while none changes it. */
#ifndef CS_LIB_PIPELINE_UNIT_STORE_H
#define CS_LIB_PIPELINE_UNIT_STORE_H

#include "lib/pipeline/unit_record.h"

/* Room for what memory cannot hold, which lasts as long as the store. Threads may write and read
 * different bytes together. {0}: there is none. */
typedef struct {
    int64_t (*reserve)(void *context, size_t bytes); /* returns the offset of the first */
    cs_status (*write)(void *context, int64_t offset, size_t bytes, const void *from);
    cs_status (*read)(const void *context, int64_t offset, size_t bytes, void *to);
    void *context;
} cs_spill;

typedef struct {
    int64_t unit_count; /* of the whole job */
    /* The record's head alone; NULL unless this rank holds the unit. */
    const cs_unit_record *(*head)(const void *context, int64_t unit);
    /* May set the record's checksum. */
    cs_status (*append)(void *context, cs_unit_record *record);
    /* Items first .. first + count - 1 of one part of a unit that it holds. */
    cs_status (*read)(const void *context, int64_t unit, cs_record_part part, int64_t first,
                      int64_t count, void *items);
    /* For a unit that passes between ranks. A checkpoint keeps it where it was appended. */
    cs_status (*borrow)(void *context, cs_unit_record *record);
    void (*forget)(void *context, int64_t unit);
    void *context;
    cs_spill spill;
    bool is_on_disk; /* so that appending is worth a thread of its own */
} cs_unit_store;

/* All its memory is the pool's. */
cs_status cs_unit_store_in_memory(cs_pool *pool, int64_t unit_count, cs_unit_store *store);

static inline bool cs_unit_held(const cs_unit_store *store, int64_t unit) {
    return store->head(store->context, unit) != NULL;
}

/* 0 for a unit that this rank does not hold. */
static inline int64_t cs_unit_items(const cs_unit_store *store, int64_t unit, cs_record_part part) {
    const cs_unit_record *head = store->head(store->context, unit);
    return head ? head->counts[part] : 0;
}

/* Adds the timing rows of the units that it holds; in a large job, only their sums. */
cs_status cs_unit_store_add_timing(const cs_unit_store *store, cs_timing *timing);

#endif
