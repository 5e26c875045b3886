/* The bank, arranged for the search: templates in groups round roots, and groups in slices.
 * A plan depends on the bank and the settings alone: not on the device, ranks or threads. */
#ifndef CS_LIB_BANK_PLAN_H
#define CS_LIB_BANK_PLAN_H

#include "lib/bank/delays.h"

enum { CS_SMALLEST_GROUP = 3 }; /* below this, a root costs more than it saves */

typedef struct {
    int32_t templ; /* row of the bank */
    int32_t shift; /* samples by which its series lags its root's */
} cs_member;

typedef struct {
    int32_t root; /* row of the bank whose phase the root takes; -1: members are filtered singly */
    int32_t first_member, member_count;
} cs_group;

typedef struct {
    int32_t first_group, group_count;
    int32_t first_member, member_count;
} cs_slice;

typedef struct {
    cs_pool pool;
    int32_t member_count, group_count, slice_count;
    cs_member *members;
    cs_group *groups;
    cs_slice *slices;
} cs_bank_plan;

/* Runs of slices, each of which a device can keep from chunk to chunk. {0}: one run of them all. */
typedef struct {
    int32_t count;
    const int32_t *ends;
} cs_shelves;

/* The first step: members and groups, of any size. The caller releases plan->pool, even on failure.
 */
cs_status cs_plan_group(const cs_bank_delays *delays, cs_bank_plan *plan);

/* The second: splits large groups, and aims at slices of about slice_size templates. */
cs_status cs_plan_cut(cs_bank_plan *plan, int32_t slice_size);

/* A slice size that keeps a GPU busy, yet gives a small job enough units to share out. */
int32_t cs_plan_slice_size(int32_t template_count, int64_t chunk_count);

#endif
