/* The hashes of a search's files. Each rank reads its share of them, beside the search. */
#ifndef CS_APP_SEARCH_INPUTS_H
#define CS_APP_SEARCH_INPUTS_H

#include <stdatomic.h>

#include "app/ranks/ranks.h"
#include "base/task.h"
#include "io/provenance.h"

/* Starts as {0}. */
typedef struct {
    cs_pool pool;
    const char **paths;
    int count;
    cs_input_file *files; /* once they are collected */

    int share_start, share_end, threads;
    cs_task task;
    atomic_bool cancelled;
    bool collected;
} cs_search_inputs;

/* From now on the file must not change: it may be hashed before it is read. NULL adds nothing. */
cs_status cs_inputs_add(cs_search_inputs *inputs, const char *path);

cs_status cs_inputs_start_hashing(cs_search_inputs *inputs, const cs_ranks *ranks, int threads);

/* Every rank calls it. Only the first call does anything. */
cs_status cs_inputs_collect(cs_search_inputs *inputs, const cs_ranks *ranks);

/* Safe at any time. */
void cs_inputs_release(cs_search_inputs *inputs);

#endif
