/* A pool owns arrays and releases them together, so that an early return leaks nothing.
 *
 *     cs_pool pool = {.device = device};      // {0} is enough for host arrays
 *     status = work(&pool);                   // CS_TRY(CS_HOST_ARRAY(pool, samples, count));
 *     cs_pool_release(&pool);
 *
 * Arrays are aligned to 64 bytes. Host arrays start as zeros; the others start undefined. */
#ifndef CS_BASE_POOL_H
#define CS_BASE_POOL_H

#include "base/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    cs_device *device;
    struct cs_pool_entry *entries;
} cs_pool;

typedef enum { CS_POOL_HOST, CS_POOL_DEVICE, CS_POOL_MAPPED } cs_pool_place;

/* NULL, with a message, on failure; never NULL for a count of 0. */
void *cs_pool_take(cs_pool *pool, cs_pool_place place, size_t count, size_t size);

/* Returns `array` (which may be NULL) if it holds `count` items, else a larger one in its stead.
 * Only a host array keeps its contents, and stays valid after a failure. */
void *cs_pool_grow(cs_pool *pool, cs_pool_place place, void *array, size_t count, size_t size);

/* cs_pool_grow for a device array, which then takes a copy of `host`. */
void *cs_pool_upload(cs_pool *pool, const void *array, const void *host, size_t count, size_t size);

/* Releases one array early; NULL is ignored. */
void cs_pool_drop(cs_pool *pool, const void *array);

/* The pool stays usable. */
void cs_pool_release(cs_pool *pool);

#define CS_POOL_ASSIGN(array, memory) (((array) = (__typeof__(array))(memory)) ? CS_OK : CS_FAILED)
#define CS_POOL_ITEM(array) sizeof(__typeof__((array)[0]))
#define CS_HOST_ARRAY(pool, array, count)                                                          \
    CS_POOL_ASSIGN(array, cs_pool_take(pool, CS_POOL_HOST, count, CS_POOL_ITEM(array)))
#define CS_DEVICE_ARRAY(pool, array, count)                                                        \
    CS_POOL_ASSIGN(array, cs_pool_take(pool, CS_POOL_DEVICE, count, CS_POOL_ITEM(array)))
#define CS_MAPPED_ARRAY(pool, array, count)                                                        \
    CS_POOL_ASSIGN(array, cs_pool_take(pool, CS_POOL_MAPPED, count, CS_POOL_ITEM(array)))
#define CS_GROW_HOST_ARRAY(pool, array, count)                                                     \
    __extension__({                                                                                \
        void *grown_ = cs_pool_grow(pool, CS_POOL_HOST, array, count, CS_POOL_ITEM(array));        \
        grown_ ? CS_POOL_ASSIGN(array, grown_) : CS_FAILED;                                        \
    })
#define CS_GROW_DEVICE_ARRAY(pool, array, count)                                                   \
    CS_POOL_ASSIGN(array, cs_pool_grow(pool, CS_POOL_DEVICE, array, count, CS_POOL_ITEM(array)))
#define CS_GROW_MAPPED_ARRAY(pool, array, count)                                                   \
    CS_POOL_ASSIGN(array, cs_pool_grow(pool, CS_POOL_MAPPED, array, count, CS_POOL_ITEM(array)))
#define CS_UPLOAD_ARRAY(pool, array, host, count)                                                  \
    CS_POOL_ASSIGN(array, cs_pool_upload(pool, array, host, count, CS_POOL_ITEM(array)))

#ifdef __cplusplus
}
#endif
#endif
