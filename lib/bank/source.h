/* Where a bank comes from: its columns, before any option is applied. */
#ifndef CS_LIB_BANK_SOURCE_H
#define CS_LIB_BANK_SOURCE_H

#include "lib/parameters/table.h"
#include "lib/waveform/stored.h"

enum { CS_MAX_TEMPLATES = 100000000 };

typedef struct {
    void *context;
    /* Arrays that it makes belong to the pool. */
    cs_status (*read)(void *context, cs_pool *pool, cs_parameter_table *table);
    /* May be NULL. The samples stored under a hash, in the pool, or NULL. A NULL method of
     * decompression stands for the one that the bank names. */
    cs_status (*read_stored)(void *context, int64_t hash, const char *method, cs_pool *pool,
                             cs_stored_waveform **stored);
    void (*close)(void *context); /* may be NULL; called after a failure too */
} cs_bank_source;

/* A bank in memory. The table is only read, and its arrays must outlive the bank. */
cs_bank_source cs_bank_in_memory(const cs_named_columns *table);

#endif
