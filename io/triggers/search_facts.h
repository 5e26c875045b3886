/* What ties a checkpoint to its search. */
#ifndef CS_IO_TRIGGERS_SEARCH_FACTS_H
#define CS_IO_TRIGGERS_SEARCH_FACTS_H

#include "base/pool.h"

typedef enum {
    CS_FACT_BINDING,
    CS_FACT_IMPLIED, /* a default, which binds unless the checkpoint is older than the option */
    CS_FACT_NOTED    /* it may change between runs: the program's revision, the processor */
} cs_fact_force;

/* An option, whose name starts with "--", the contents of a file, the kind of device. */
typedef struct {
    const char *name, *value;
    const char *path; /* of a file whose hash is the value, for messages; otherwise NULL */
    cs_fact_force force;
} cs_search_fact;

/* Starts as {0}. */
typedef struct {
    cs_pool pool;
    cs_search_fact *items;
    int count;
} cs_search_facts;

/* Copies the name and the value. */
cs_status cs_search_facts_add(cs_search_facts *facts, cs_search_fact fact);

/* NULL if there is none of that name. */
const char *cs_search_fact_value(const cs_search_facts *facts, const char *name);

/* Each name and value, each ended by a zero byte, as a new host array. */
cs_status cs_search_facts_pack(const cs_search_facts *facts, cs_pool *pool, char **bytes,
                               size_t *size);

/* Two zero bytes must follow the bytes, which must outlive the facts. */
cs_status cs_search_facts_unpack(const char *bytes, size_t size, cs_search_facts *facts);

/* Refuses facts that differ from the stored ones, and names the likeliest cause. */
cs_status cs_search_facts_compare(const cs_search_facts *facts, const cs_search_facts *stored);

#endif
