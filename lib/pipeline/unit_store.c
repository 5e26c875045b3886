#include "lib/pipeline/unit_store.h"

#include <string.h>

/* A larger job's timing table has only sums. */
enum { MOST_UNITS_TIMED_SINGLY = 1 << 14, ROWS_BETWEEN_SUMS = 1 << 12 };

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

static void forget_in_memory(void *context, int64_t unit) {
    ((memory_store *)context)->records[unit] = NULL;
}

cs_status cs_unit_store_in_memory(cs_pool *pool, int64_t unit_count, cs_unit_store *store) {
    memory_store *self = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, self, 1));
    self->pool = pool;
    *store = (cs_unit_store){.unit_count = unit_count,
                             .head = head_in_memory,
                             .append = append_in_memory,
                             .read = read_in_memory,
                             .borrow = append_in_memory,
                             .forget = forget_in_memory,
                             .context = self};
    return CS_HOST_ARRAY(pool, self->records, unit_count);
}

cs_status cs_unit_store_add_timing(const cs_unit_store *store, cs_timing *timing) {
    const bool sums = store->unit_count > MOST_UNITS_TIMED_SINGLY;
    for (int64_t unit = 0, summed = 0; unit < store->unit_count; unit++) {
        const int64_t count = cs_unit_items(store, unit, CS_PART_TIMING);
        if (count == 0)
            continue;
        CS_TRY(CS_GROW_HOST_ARRAY(&timing->pool, timing->rows, timing->count + count));
        cs_timing_row *rows = timing->rows + timing->count;
        CS_TRY(store->read(store->context, unit, CS_PART_TIMING, 0, count, rows));
        timing->count += count;
        for (int64_t i = 0; sums && i < count; i++)
            rows[i].unit = CS_ALL_UNITS;
        if (sums && timing->count > 2 * summed + ROWS_BETWEEN_SUMS) {
            cs_timing_tidy(timing);
            summed = timing->count;
        }
    }
    cs_timing_tidy(timing);
    return CS_OK;
}
