#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct cs_pool_entry {
    struct cs_pool_entry *next;
    cs_pool_place place;
    size_t bytes;
    void *array;
    void *allocation; /* a host array's, before alignment */
};

static cs_status allocate(cs_device *device, struct cs_pool_entry *entry) {
    if (entry->place == CS_POOL_HOST) {
        /* calloc leaves untouched pages unmapped, where aligned_alloc and memset would not. */
        char *start = entry->allocation = calloc(1, entry->bytes + ALIGNMENT);
        if (!start)
            return cs_fail(CS_FAILED, "out of host memory: %.0f MB more was needed",
                           entry->bytes / 1e6);
        entry->array = start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
        return CS_OK;
    }
    if (entry->place == CS_POOL_MAPPED)
        return device->ops->allocate(device, CS_MEMORY_MAPPED, entry->bytes, &entry->array);
    if (device->memory_used + entry->bytes > device->memory_limit)
        return cs_fail(CS_FAILED,
                       "out of memory on %s: %.0f MB more was needed, with %.0f of %.0f MB in "
                       "use; raise --memory-limit or make the job's pieces smaller",
                       device->name, entry->bytes / 1e6, device->memory_used / 1e6,
                       device->memory_limit / 1e6);
    CS_TRY(device->ops->allocate(device, CS_MEMORY_DEVICE, entry->bytes, &entry->array));
    device->memory_used += entry->bytes;
    device->memory_peak = CS_MAX(device->memory_peak, device->memory_used);
    return CS_OK;
}

void *cs_pool_take(cs_pool *pool, cs_pool_place place, size_t count, size_t size) {
    const bool representable = count <= SIZE_MAX / 4 / size;
    struct cs_pool_entry *entry = representable ? calloc(1, sizeof *entry) : NULL;
    if (!entry) {
        cs_error_set("out of memory for %zu items of %zu bytes", count, size);
        return NULL;
    }
    entry->place = place;
    entry->bytes = CS_MAX(count, 1) * size;
    if (allocate(pool->device, entry) != CS_OK) {
        free(entry);
        return NULL;
    }
    entry->next = pool->entries;
    pool->entries = entry;
    return entry->array;
}

static struct cs_pool_entry **find(cs_pool *pool, const void *array) {
    struct cs_pool_entry **link = &pool->entries;
    while (*link && (*link)->array != array)
        link = &(*link)->next;
    return link;
}

void *cs_pool_grow(cs_pool *pool, cs_pool_place place, void *array, size_t count, size_t size) {
    const struct cs_pool_entry *entry = *find(pool, array);
    const size_t held = entry ? entry->bytes / size : 0;
    if (entry && held >= count)
        return array;
    if (place != CS_POOL_HOST) {
        cs_pool_drop(pool, array);
        return cs_pool_take(pool, place, count, size);
    }
    void *larger = cs_pool_take(pool, place, CS_MAX(count, held + held / 2), size);
    if (larger && entry) {
        memcpy(larger, array, held * size);
        cs_pool_drop(pool, array);
    }
    return larger;
}

void *cs_pool_upload(cs_pool *pool, const void *array, const void *host, size_t count,
                     size_t size) {
    void *copy = cs_pool_grow(pool, CS_POOL_DEVICE, (void *)array, count, size);
    return copy && cs_upload(pool->device, copy, host, count * size) == CS_OK ? copy : NULL;
}

void cs_pool_drop(cs_pool *pool, const void *array) {
    struct cs_pool_entry **link = find(pool, array);
    struct cs_pool_entry *entry = *link;
    if (!entry)
        return;
    *link = entry->next;
    if (entry->place == CS_POOL_HOST) {
        free(entry->allocation);
    } else if (entry->place == CS_POOL_MAPPED) {
        pool->device->ops->release(pool->device, CS_MEMORY_MAPPED, entry->array);
    } else {
        pool->device->ops->release(pool->device, CS_MEMORY_DEVICE, entry->array);
        pool->device->memory_used -= entry->bytes;
    }
    free(entry);
}

void cs_pool_release(cs_pool *pool) {
    while (pool->entries)
        cs_pool_drop(pool, pool->entries->array);
}
