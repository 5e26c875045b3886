#ifndef CS_LIB_PLACEMENT_COLUMNS_H
#define CS_LIB_PLACEMENT_COLUMNS_H

#include "lib/bank/source.h"
#include "lib/placement/slab.h"

/* The columns of a bank file, in the pool, and in order of chirp mass. */
cs_status cs_columns_of_slabs(const cs_family *family, cs_slab *slabs, int slab_count, int threads,
                              cs_pool *pool, cs_named_columns *table);

#endif
