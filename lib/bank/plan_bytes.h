/* A plan as bytes, for other ranks and for checkpoints: four 32-bit integers (a version, and the
 * numbers of members, groups and slices), then those three arrays. */
#ifndef CS_LIB_BANK_PLAN_BYTES_H
#define CS_LIB_BANK_PLAN_BYTES_H

#include "lib/bank/plan.h"

typedef struct {
    const void *bytes; /* aligned for integers */
    size_t size;
} cs_plan_bytes;

cs_status cs_plan_pack(const cs_bank_plan *plan, cs_pool *pool, cs_plan_bytes *packed);

/* Whether the bytes are a whole plan that holds each of so many templates once, and that these
 * settings can search. If so, the plan points into them; if not, it is left without members. */
cs_status cs_plan_unpack(cs_plan_bytes packed, const cs_search_settings *settings,
                         int32_t template_count, cs_bank_plan *plan);

#endif
