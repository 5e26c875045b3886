/* The bank, arranged for the search: templates in groups round roots, and groups in slices.
 * A plan depends on the bank and the settings alone: not on the device, ranks or threads. */
#ifndef CS_LIB_BANK_PLAN_H
#define CS_LIB_BANK_PLAN_H

#include "lib/bank/templates.h"

enum {
    CS_DELAY_PROBES = 16,
    CS_SMALLEST_GROUP = 3 /* below this, a root costs more than it saves */
};

/* A template's group delay at fixed frequencies, in seconds. */
typedef struct {
    float at[CS_DELAY_PROBES];
} cs_delay_curve;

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

/* The part of planning that evaluates waveforms; ranks can each do a share of the bank. */
cs_status cs_plan_measure(const cs_search_settings *settings, const cs_bank *bank, int64_t first,
                          int64_t count, int threads, cs_delay_curve *curves);

/* Aims at slices of about slice_size templates. The caller releases plan->pool, even on failure. */
cs_status cs_plan_build(const cs_search_settings *settings, const cs_delay_curve *curves,
                        int32_t count, int32_t slice_size, cs_bank_plan *plan);

/* A slice size that keeps a GPU busy, yet gives a small job enough units to share out. */
int32_t cs_plan_slice_size(int32_t template_count, int64_t chunk_count);

#endif
