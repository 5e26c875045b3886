/* Rank 0's part in the work: it hands out the unfinished units, and counts the finished ones. */
#ifndef CS_LIB_PIPELINE_COORDINATOR_H
#define CS_LIB_PIPELINE_COORDINATOR_H

#include "lib/bank/plan.h"
#include "lib/pipeline/schedule.h"
#include "lib/pipeline/unit_store.h"

/* Unit u is chunk u / slice_count with slice u % slice_count. */
typedef struct {
    int32_t chunk_count;
    const double *chunk_seconds; /* analysed in each */
    const cs_bank_plan *plan;
    const cs_bank *bank; /* whose rows the plan has */
    int32_t parts;       /* without a plan: of each chunk, in the slices' stead */
    cs_shelves shelves;
} cs_unit_grid;

static inline int32_t cs_grid_slices(const cs_unit_grid *grid) {
    return grid->plan ? grid->plan->slice_count : grid->parts;
}

static inline int64_t cs_unit_count(const cs_unit_grid *grid) {
    return (int64_t)grid->chunk_count * cs_grid_slices(grid);
}

static inline int64_t cs_unit_of(const cs_unit_grid *grid, const cs_assignment *assignment) {
    return (int64_t)assignment->chunk * cs_grid_slices(grid) + assignment->slice;
}

/* Templates x seconds of data; without a plan, 1. */
static inline double cs_unit_work(const cs_unit_grid *grid, int64_t unit) {
    const cs_bank_plan *plan = grid->plan;
    if (!plan)
        return 1;
    return grid->chunk_seconds[unit / plan->slice_count] *
           plan->slices[unit % plan->slice_count].member_count;
}

enum { CS_UNITS_IN_A_WORD = 63 };

/* A bit for each unit. */
typedef struct {
    int64_t *words;
} cs_unit_set;

static inline void cs_unit_set_add(cs_unit_set set, int64_t unit) {
    set.words[unit / CS_UNITS_IN_A_WORD] |= INT64_C(1) << unit % CS_UNITS_IN_A_WORD;
}

static inline bool cs_unit_set_has(cs_unit_set set, int64_t unit) {
    return set.words[unit / CS_UNITS_IN_A_WORD] >> unit % CS_UNITS_IN_A_WORD & 1;
}

/* All that rank 0 hears of a unit, which the rank that did it stores. */
typedef struct {
    int64_t unit;
    double unit_seconds, read_seconds; /* as for cs_schedule_note_cost */
} cs_unit_report;

typedef struct {
    double total_work, work_done; /* templates x seconds; an earlier run's count too */
    int64_t total_units, units_done;
} cs_progress;

/* Told once before the first unit, and after each. `report` may be NULL. */
typedef struct {
    void (*report)(void *context, const cs_progress *progress);
    void *context;
} cs_progress_listener;

/* The caller fills in the first group, leaves the rest zero, and releases schedule.pool. */
typedef struct {
    const cs_unit_grid *grid;
    cs_progress_listener listener;

    cs_schedule schedule;
    cs_progress progress;
} cs_coordinator;

cs_status cs_coordinator_start(cs_coordinator *coordinator, int rank_count, cs_unit_set finished);

void cs_coordinator_note(cs_coordinator *coordinator, int rank, const cs_unit_report *finished);

cs_assignment cs_coordinator_assign(cs_coordinator *coordinator, int rank);

#endif
