#include "lib/pipeline/unit_store.h"

#include <string.h>

typedef struct {
    cs_pool *pool;
    char **records; /* by unit */
} memory_store;

static const cs_unit_record *head_in_memory(const void *context, int64_t unit) {
    return (const cs_unit_record *)((const memory_store *)context)->records[unit];
}

static cs_status append_in_memory(void *context, cs_unit_record *record) {
    memory_store *self = context;
    CS_TRY(CS_HOST_ARRAY(self->pool, self->records[record->unit], cs_record_size(record)));
    memcpy(self->records[record->unit], record, cs_record_size(record));
    return CS_OK;
}

static cs_status read_in_memory(const void *context, int64_t unit, cs_record_part part,
                                int64_t first, int64_t count, void *items) {
    const char *all = cs_record_items(head_in_memory(context, unit), part);
    const size_t size = cs_record_item_size(part);
    memcpy(items, all + first * size, count * size);
    return CS_OK;
}

cs_status cs_unit_store_in_memory(cs_pool *pool, int64_t unit_count, cs_unit_store *store) {
    memory_store *self = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, self, 1));
    self->pool = pool;
    *store = (cs_unit_store){unit_count, head_in_memory, append_in_memory, read_in_memory, self};
    return CS_HOST_ARRAY(pool, self->records, unit_count);
}

cs_status cs_unit_store_load(const cs_unit_store *store, cs_record_part part, cs_pool *pool,
                             void *array, int64_t *count) {
    *count = 0;
    for (int64_t unit = 0; unit < store->unit_count; unit++)
        *count += cs_unit_items(store, unit, part);
    char *items = cs_pool_take(pool, CS_POOL_HOST, *count, cs_record_item_size(part));
    if (!items)
        return CS_FAILED;
    memcpy(array, &items, sizeof items);
    for (int64_t unit = 0; unit < store->unit_count; unit++) {
        const int64_t held = cs_unit_items(store, unit, part);
        CS_TRY(store->read(store->context, unit, part, 0, held, items));
        items += held * cs_record_item_size(part);
    }
    return CS_OK;
}
