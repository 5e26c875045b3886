/* Where finished units wait for the merge: in memory, or in a file (io/triggers/journal.h). One
 * thread uses a store at a time. */
#ifndef CS_LIB_PIPELINE_UNIT_STORE_H
#define CS_LIB_PIPELINE_UNIT_STORE_H

#include "lib/pipeline/unit_record.h"

typedef struct {
    int64_t unit_count;
    /* The record's head alone; NULL while the unit is unfinished. */
    const cs_unit_record *(*head)(const void *context, int64_t unit);
    /* May set the record's checksum. */
    cs_status (*append)(void *context, cs_unit_record *record);
    /* Items first .. first + count - 1 of one part of a finished unit. */
    cs_status (*read)(const void *context, int64_t unit, cs_record_part part, int64_t first,
                      int64_t count, void *items);
    void *context;
} cs_unit_store;

/* All its memory is the pool's. */
cs_status cs_unit_store_in_memory(cs_pool *pool, int64_t unit_count, cs_unit_store *store);

static inline bool cs_unit_finished(const cs_unit_store *store, int64_t unit) {
    return store->head(store->context, unit) != NULL;
}

/* Of a finished unit. */
static inline int64_t cs_unit_items(const cs_unit_store *store, int64_t unit, cs_record_part part) {
    return store->head(store->context, unit)->counts[part];
}

/* One part of all the units, which are finished, joined in order as a new host array; `array` is
 * the address of a pointer. */
cs_status cs_unit_store_load(const cs_unit_store *store, cs_record_part part, cs_pool *pool,
                             void *array, int64_t *count);

#endif
