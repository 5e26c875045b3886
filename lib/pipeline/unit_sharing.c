#include "lib/pipeline/unit_sharing.h"

#include <stdlib.h>
#include <string.h>

enum { UNITS_AT_ONCE = 1 << 16, BYTES_DEALT_AT_ONCE = 1 << 27 };

static cs_status settle(const cs_unit_store *store, const cs_work_queue *queue, cs_pool *pool,
                        int64_t *finished_count) {
    int64_t *holders = NULL; /* a rank + 1 */
    CS_TRY(cs_team_agree(queue, CS_HOST_ARRAY(pool, holders, UNITS_AT_ONCE)));
    *finished_count = 0;
    for (int64_t first = 0; first < store->unit_count; first += UNITS_AT_ONCE) {
        const int64_t count = CS_MIN(UNITS_AT_ONCE, store->unit_count - first);
        for (int64_t i = 0; i < count; i++)
            holders[i] = cs_unit_held(store, first + i) ? queue->rank + 1 : 0;
        CS_TRY(cs_team_largest(queue, CS_OK, holders, count));
        for (int64_t i = 0; i < count; i++) {
            *finished_count += holders[i] > 0;
            if (holders[i] > queue->rank + 1)
                store->forget(store->context, first + i);
        }
    }
    return CS_OK;
}

cs_status cs_unit_store_settle(const cs_unit_store *store, const cs_work_queue *queue,
                               int64_t *finished_count) {
    cs_pool pool = {0};
    const cs_status status = settle(store, queue, &pool, finished_count);
    cs_pool_release(&pool);
    return status;
}

/* No two ranks set the same bit, so the sum is the union. */
cs_status cs_unit_store_survey(const cs_unit_store *store, const cs_work_queue *queue,
                               cs_pool *pool, cs_unit_set *finished) {
    const int64_t words = cs_divide_up(store->unit_count, CS_UNITS_IN_A_WORD);
    const cs_status status = CS_HOST_ARRAY(pool, finished->words, words);
    for (int64_t unit = 0; status == CS_OK && unit < store->unit_count; unit++)
        if (cs_unit_held(store, unit))
            cs_unit_set_add(*finished, unit);
    return cs_team_total(queue, status, finished->words, words);
}

typedef struct {
    int64_t *units;
    int64_t count, sent;
} unit_list;

typedef struct {
    const cs_unit_store *store;
    const cs_work_queue *queue;
    cs_pool pool;
    unit_list *leaving; /* by owner */
    int64_t units_left;
    char *packed;
    cs_byte_range *places;
    cs_parcels received;
} dealer;

static cs_status list_leaving(dealer *self, int (*owner)(const void *context, int64_t unit),
                              const void *context) {
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->leaving, self->queue->count));
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->places, self->queue->count));
    for (int64_t unit = 0; unit < self->store->unit_count; unit++) {
        if (!cs_unit_held(self->store, unit) || owner(context, unit) == self->queue->rank)
            continue;
        unit_list *list = &self->leaving[owner(context, unit)];
        CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, list->units, list->count + 1));
        list->units[list->count++] = unit;
        self->units_left++;
    }
    return CS_OK;
}

static cs_status pack_record(dealer *self, int64_t unit, cs_byte_range *place) {
    const cs_unit_store *store = self->store;
    const cs_unit_record head = *store->head(store->context, unit);
    const size_t start = place->start + place->size;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->packed, start + cs_record_size(&head)));
    memcpy(self->packed + start, &head, sizeof head);
    for (cs_record_part part = 0; part < CS_PART_COUNT; part++)
        CS_TRY(store->read(store->context, unit, part, 0, head.counts[part],
                           self->packed + start + cs_record_offset(&head, part)));
    place->size += cs_record_size(&head);
    store->forget(store->context, unit);
    self->units_left--;
    return CS_OK;
}

/* The limit is for each owner, so that one which all ranks send to is not flooded. */
static cs_status pack_round(dealer *self) {
    const size_t limit = BYTES_DEALT_AT_ONCE / self->queue->count;
    size_t end = 0;
    for (int rank = 0; rank < self->queue->count; end += self->places[rank++].size) {
        unit_list *list = &self->leaving[rank];
        self->places[rank] = (cs_byte_range){end, 0};
        while (list->sent < list->count && self->places[rank].size < limit)
            CS_TRY(pack_record(self, list->units[list->sent++], &self->places[rank]));
    }
    return CS_OK;
}

static cs_status borrow_received(const dealer *self) {
    for (size_t at = 0; at < self->received.size;) {
        cs_unit_record *record = (cs_unit_record *)((char *)self->received.data + at);
        CS_TRY(self->store->borrow(self->store->context, record));
        at += cs_record_size(record);
    }
    return CS_OK;
}

static cs_status deal(dealer *self, cs_status status) {
    for (;;) {
        int64_t most_left = self->units_left;
        CS_TRY(cs_team_largest(self->queue, cs_team_status(self->queue, status), &most_left, 1));
        if (most_left == 0)
            return CS_OK;
        status = pack_round(self);
        CS_TRY(cs_team_exchange(self->queue, status, self->packed, self->places, &self->received));
        status = borrow_received(self);
    }
}

cs_status cs_unit_store_deal(const cs_unit_store *store, const cs_work_queue *queue,
                             int (*owner)(const void *context, int64_t unit), const void *context) {
    dealer self = {.store = store, .queue = queue};
    const cs_status status = deal(&self, list_leaving(&self, owner, context));
    cs_pool_release(&self.received.pool);
    cs_pool_release(&self.pool);
    return status;
}

/* It comes before each item on the way to rank 0. */
typedef struct {
    int64_t unit, index;
} label;

static int compare_labels(const void *a, const void *b) {
    const label *left = a, *right = b;
    if (left->unit != right->unit)
        return left->unit < right->unit ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static cs_status pack_items(const cs_unit_store *store, cs_record_part part, cs_parcels *own) {
    const size_t stride = sizeof(label) + cs_record_item_size(part);
    char *packed = NULL;
    for (int64_t unit = 0; unit < store->unit_count; unit++)
        for (int64_t i = 0; i < cs_unit_items(store, unit, part); i++, own->size += stride) {
            CS_TRY(CS_GROW_HOST_ARRAY(&own->pool, packed, own->size + stride));
            label *next = (label *)(packed + own->size);
            *next = (label){unit, i};
            CS_TRY(store->read(store->context, unit, part, i, 1, next + 1));
        }
    own->data = packed;
    return CS_OK;
}

static cs_status unpack_items(const cs_parcels *received, size_t size, cs_pool *pool,
                              cs_collected_items *all) {
    const size_t stride = sizeof(label) + size;
    all->count = (int64_t)(received->size / stride);
    char *items = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, items, all->count * size));
    CS_TRY(CS_HOST_ARRAY(pool, all->units, all->count));
    all->items = items;
    qsort(received->data, all->count, stride, compare_labels);
    for (int64_t i = 0; i < all->count; i++) {
        const label *next = (const label *)((const char *)received->data + i * stride);
        all->units[i] = next->unit;
        memcpy(items + i * size, next + 1, size);
    }
    return CS_OK;
}

cs_status cs_unit_store_collect(const cs_unit_store *store, const cs_work_queue *queue,
                                cs_record_part part, cs_pool *pool, cs_collected_items *all) {
    cs_parcels own = {0}, received = {0};
    cs_status status = pack_items(store, part, &own);
    status = cs_team_gather(queue, status, own.data, own.size, &received);
    if (status == CS_OK)
        status =
            cs_team_agree(queue, unpack_items(&received, cs_record_item_size(part), pool, all));
    cs_pool_release(&own.pool);
    cs_pool_release(&received.pool);
    return status;
}
